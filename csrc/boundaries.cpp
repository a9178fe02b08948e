// The bindings for the kernels of the boundary measures.
#include "bands.hpp"
#include "bindings.hpp"
#include "class_frame.hpp"

#include <pybind11/stl.h>

namespace cseval::bindings {
namespace {

LabelMap bands_of(const LabelMap &map, std::uint32_t distance, bool is_closed,
                  std::optional<std::uint32_t> kept_whole) {
  const ReleasedGil released;
  return bands(map, {distance, is_closed, kept_whole});
}

// Calls a method of a ClassFrame without the GIL, and packs its counts as bytes.
template <class Counts, class... Arguments>
auto packing(Counts (ClassFrame::*method)(Arguments...) const) {
  return [method](const ClassFrame &frame, Arguments... arguments) {
    Counts counts;
    {
      const ReleasedGil released;
      counts = (frame.*method)(arguments...);
    }
    return to_bytes(counts);
  };
}

std::unique_ptr<ClassFrame> class_frame(const LabelMap &gt, const ValueMap &gt_classes,
                                        const LabelMap &pred, const ValueMap &pred_classes,
                                        std::uint32_t classes) {
  const ReleasedGil released;
  return std::make_unique<ClassFrame>(gt, gt_classes, pred, pred_classes, classes);
}

} // namespace

void register_boundaries(py::module_ &module) {
  module.attr("INTERIOR") = interior_value;
  module.def("bands", bands_of, py::arg("runs"), py::arg("distance"), py::arg("closed"),
             py::arg("kept_whole") = py::none());

  // The frame reads the prediction again for some counts, so it keeps that argument alive.
  py::class_<ClassFrame>(module, "ClassFrame")
      .def(py::init(&class_frame), py::arg("gt"), py::arg("gt_classes"), py::arg("pred"),
           py::arg("pred_classes"), py::arg("classes"), py::keep_alive<1, 4>())
      .def_property_readonly("size", &ClassFrame::size)
      .def("band_counts", packing(&ClassFrame::band_counts), py::arg("distance"), py::arg("closed"),
           py::arg("removes_void"))
      .def("zone_counts", packing(&ClassFrame::zone_counts), py::arg("distance"))
      .def("contour_counts", packing(&ClassFrame::contour_counts), py::arg("radii"));
}

} // namespace cseval::bindings
