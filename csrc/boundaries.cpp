// The bindings for the kernels of the boundary measures.
#include "bands.hpp"
#include "bindings.hpp"

#include <pybind11/stl.h>

namespace cseval::bindings {
namespace {

LabelMap bands_of(const LabelMap &map, std::uint32_t distance, bool is_closed,
                  std::optional<std::uint32_t> kept_whole) {
  const py::gil_scoped_release released;
  return bands(map, {distance, is_closed, kept_whole});
}

} // namespace

void register_boundaries(py::module_ &module) {
  module.attr("INTERIOR") = interior_value;
  module.def("bands", bands_of, py::arg("runs"), py::arg("distance"), py::arg("closed"),
             py::arg("kept_whole") = py::none());
}

} // namespace cseval::bindings
