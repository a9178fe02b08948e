// The bindings for label maps and PNG files.
#include "array_runs.hpp"
#include "bindings.hpp"
#include "libdeflate.hpp"
#include "png_runs.hpp"
#include "png_writer.hpp"
#include "regions.hpp"
#include "resizing.hpp"
#include "truth_layers.hpp"

#include <pybind11/stl.h>

namespace cseval::bindings {
namespace {

Png parse(const py::buffer &file, const py::function &crc32) {
  const HeldBuffer bytes(file);
  return parse_with(crc32, bytes.data(), bytes.size());
}

// Returns (map, colour type, bit depth, tRNS chunk). Returns None for a rare form, and for
// scanlines of the wrong size or checksum; the caller then takes a slower path that finds out which
// it is.
//
// All the steps are in one call, because an image pushes the interpreter out of the processor's
// caches, which makes any Python code between the steps slow.
py::object decode_common_png(const py::buffer &file, const py::function &crc32,
                             const py::function &inflate) {
  const Png png = parse(file, crc32);
  if (!is_common_form(png)) {
    return py::none();
  }
  const HeldBuffer scanlines(inflate_with(inflate, png));
  std::optional<LabelMap> map;
  {
    const ReleasedGil released;
    map = decode_scanlines(png, scanlines.data(), scanlines.size());
  }
  if (!map) {
    return py::none();
  }
  return py::make_tuple(std::move(*map), static_cast<int>(png.color_type), png.bit_depth,
                        to_bytes(png.transparency));
}

LabelMap from_array(const py::buffer &array) {
  const py::buffer_info buffer = array.request();
  const ArrayView view = view_of(buffer);
  const ReleasedGil released;
  return array_to_runs(view);
}

LabelMap from_colors(const py::buffer &pixels, std::size_t width, std::size_t height) {
  const HeldBuffer bytes(pixels);
  const ReleasedGil released;
  return colors_to_runs(bytes.data(), bytes.size(), width, height);
}

void set_palette(LabelMap &map, const py::buffer &colors) {
  const HeldBuffer bytes(colors);
  map.set_palette(bytes.data(), bytes.size() / 3);
}

py::bytearray expand(const LabelMap &map) {
  py::bytearray pixels(nullptr, std::size_t{map.area()} * sizeof(std::uint32_t));
  auto *const values = reinterpret_cast<std::uint32_t *>(PyByteArray_AsString(pixels.ptr()));
  {
    const ReleasedGil released;
    map.expand(values);
  }
  return pixels;
}

py::list regions(const LabelMap &map) {
  std::vector<Region> found;
  {
    const ReleasedGil released;
    found = find_regions(map);
  }
  py::list list;
  for (const Region &each : found) {
    list.append(
        py::make_tuple(each.value, each.pixels, each.left, each.top, each.right, each.bottom));
  }
  return list;
}

py::bytearray scanlines(const LabelMap &map, const ValueMap &values, std::size_t pixel_bytes) {
  const std::size_t size = scanline_size(map, pixel_bytes);
  py::bytearray lines(nullptr, size);
  auto *const bytes = reinterpret_cast<std::uint8_t *>(PyByteArray_AsString(lines.ptr()));
  {
    const ReleasedGil released;
    // The scanlines are one piece, which is written whole or not at all.
    if (write_scanlines(map, values, pixel_bytes, size, bytes).empty()) {
      std::fill_n(bytes, size, 0);
    }
  }
  return lines;
}

// Returns a list of (zeros, bytes): how many zeros were left out, and the scanlines after them.
py::list sparse_scanlines(const LabelMap &map, const ValueMap &values, std::size_t pixel_bytes,
                          std::size_t piece) {
  const std::size_t size = scanline_size(map, pixel_bytes);
  const py::bytearray lines(nullptr, size);
  auto *const bytes = reinterpret_cast<std::uint8_t *>(PyByteArray_AsString(lines.ptr()));
  std::vector<Stretch> stretches;
  {
    // Most masks are written sooner than another thread could wake up and take the GIL.
    constexpr std::size_t small_map_bytes = 1 << 15;
    std::optional<ReleasedGil> released;
    if (pixel_bytes > 1 || map.memory() > small_map_bytes) {
      released.emplace();
    }
    stretches = write_scanlines(map, values, pixel_bytes, piece, bytes);
  }
  if (stretches.empty() || stretches.back().end < size) {
    stretches.push_back({size, size});
  }
  const py::memoryview view(lines);
  py::list parts;
  std::size_t done = 0;
  for (const auto &[begin, end] : stretches) {
    const py::slice slice(static_cast<py::ssize_t>(begin), static_cast<py::ssize_t>(end), 1);
    parts.append(py::make_tuple(begin - done, view[slice]));
    done = end;
  }
  return parts;
}

} // namespace

void register_images(py::module_ &module) {
  module.attr("MAX_PIXELS") = max_pixels;
  module.attr("NO_COLOR") = no_color;

  py::class_<LabelMap>(module, "LabelMap")
      .def(py::init(&from_array), py::arg("array"))
      .def_static("from_colors", from_colors, py::arg("pixels"), py::arg("width"),
                  py::arg("height"))
      .def_property_readonly(
          "size", [](const LabelMap &map) { return std::pair(map.width(), map.height()); })
      .def_property_readonly("run_count", &LabelMap::run_count)
      .def("__sizeof__", &LabelMap::memory)
      .def("set_palette", set_palette, py::arg("colors"))
      .def("resized", resized, py::arg("width"), py::arg("height"), py::call_guard<ReleasedGil>())
      .def("scanlines", scanlines, py::arg("values"), py::arg("pixel_bytes"))
      .def("sparse_scanlines", sparse_scanlines, py::arg("values"), py::arg("pixel_bytes"),
           py::arg("piece"))
      .def("combined_with", combine_truth, py::arg("instances"), py::call_guard<ReleasedGil>())
      .def("regions", regions)
      .def("shrink", &LabelMap::shrink)
      .def("expand", expand);

  py::class_<Png>(module, "Png")
      .def(py::init(&parse), py::arg("file"), py::arg("crc32"))
      .def_readonly("bit_depth", &Png::bit_depth)
      .def_readonly("animated", &Png::animated)
      .def_property_readonly("stream", [](const Png &png) { return to_bytes(png.stream); })
      .def_property_readonly("transparency",
                             [](const Png &png) { return to_bytes(png.transparency); })
      .def_property_readonly("scanline_bytes", &Png::scanline_bytes);

  module.def("decode_common_png", decode_common_png, py::arg("file"), py::arg("crc32"),
             py::arg("inflate"));
}

} // namespace cseval::bindings
