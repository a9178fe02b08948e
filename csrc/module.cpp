#include "bindings.hpp"
#include "simd/simd.hpp"

namespace py = pybind11;

PYBIND11_MODULE(_core, module) {
  module.doc() = "The C++ kernels of cseval_fast. Private: names may change.";
  cseval::bindings::register_images(module);
  cseval::bindings::register_tables(module);
  cseval::bindings::register_batches(module);
  cseval::bindings::register_arrays(module);
  cseval::bindings::register_masks(module);
  cseval::bindings::register_boundaries(module);
  cseval::bindings::register_curves(module);

  module.def("backend", [] { return cseval::simd::active().name; });
  module.def("select_backend", cseval::simd::select, py::arg("name").none(false));
  module.def("backends", [] {
    py::list names;
    for (const auto *backend = cseval::simd::available(); *backend != nullptr; ++backend) {
      names.append((*backend)->name);
    }
    return names;
  });
}
