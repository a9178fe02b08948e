// The bindings that count overlaps straight from arrays, and that turn logits into runs.
#include "array_overlap.hpp"
#include "bindings.hpp"
#include "upsampling.hpp"

#include <pybind11/stl.h>

#include <string_view>

namespace cseval::bindings {
namespace {

LogitsView logits_of(const py::buffer_info &buffer, std::int64_t float_format) {
  if (buffer.ndim != 3) {
    throw py::type_error("expected logits with three axes: classes, rows and columns");
  }
  const auto extent = [&](std::size_t axis) {
    return static_cast<std::size_t>(buffer.shape[axis]);
  };
  const ArrayView plane{static_cast<const std::uint8_t *>(buffer.ptr),
                        extent(2),
                        extent(1),
                        buffer.strides[1],
                        buffer.strides[2],
                        static_cast<std::size_t>(buffer.itemsize),
                        true};
  return {plane, extent(0), buffer.strides[0], float_format};
}

// `float_format` is zero if `pred` holds ids. Otherwise `pred` holds logits, in the format that
// LogitsView::float_format describes. The buffer cannot tell, since it has no code for bfloat16.
OverlapTable overlap_arrays(const py::buffer &gt, const py::buffer &pred,
                            const std::optional<py::buffer> &instances, std::int64_t float_format,
                            std::size_t threads) {
  const py::buffer_info gt_buffer = gt.request();
  const py::buffer_info pred_buffer = pred.request();
  const py::buffer_info instance_buffer = instances ? instances->request() : py::buffer_info();
  using Prediction = decltype(FrameArrays::pred);
  const FrameArrays arrays{view_of(gt_buffer),
                           float_format != 0 ? Prediction(logits_of(pred_buffer, float_format))
                                             : Prediction(view_of(pred_buffer)),
                           instances ? std::optional(view_of(instance_buffer)) : std::nullopt};
  const ReleasedGil released;
  return count_array_overlaps(arrays, threads);
}

LabelMap upsample_logits(const py::buffer &planes, std::int64_t float_format, std::size_t width,
                         std::size_t height, bool align_corners, std::size_t threads) {
  const py::buffer_info buffer = planes.request();
  const LogitsView logits = logits_of(buffer, float_format);
  const ReleasedGil released;
  return upsampled_runs(logits, width, height, align_corners, threads);
}

} // namespace

ArrayView view_of(const py::buffer_info &buffer) {
  // The format is that of Python's struct module: an optional byte order, and then a letter for the
  // type, which is lower case for signed integers.
  const std::string_view format = buffer.format;
  const bool native = format.size() == 1 || format[0] == '@' || format[0] == '=' ||
                      format[0] == (PY_LITTLE_ENDIAN != 0 ? '<' : '>');
  const char code = format.back();
  if (buffer.ndim != 2 || !native || format.size() > 2 ||
      std::string_view("?bBhHiIlLqQ").find(code) == std::string_view::npos) {
    throw py::type_error("expected a two-dimensional array of native integers");
  }
  return {static_cast<const std::uint8_t *>(buffer.ptr),
          static_cast<std::size_t>(buffer.shape[1]),
          static_cast<std::size_t>(buffer.shape[0]),
          buffer.strides[0],
          buffer.strides[1],
          static_cast<std::size_t>(buffer.itemsize),
          code >= 'a'};
}

void register_arrays(py::module_ &module) {
  module.def("overlap_arrays", overlap_arrays, py::arg("gt"), py::arg("pred"), py::arg("instances"),
             py::arg("float_format"), py::arg("threads"));
  module.def("upsampled_runs", upsample_logits, py::arg("planes"), py::arg("float_format"),
             py::arg("width"), py::arg("height"), py::arg("align_corners"), py::arg("threads"));
}

} // namespace cseval::bindings
