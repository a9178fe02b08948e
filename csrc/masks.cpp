// The bindings that decode COCO's run-length masks and renumber maps.
#include "bindings.hpp"
#include "renumbering.hpp"
#include "run_lengths.hpp"

#include <pybind11/stl.h>

#include <optional>
#include <string>
#include <variant>

namespace cseval::bindings {
namespace {

LabelMap decode_run_lengths(const std::variant<std::string, RunLengths> &counts, std::size_t width,
                            std::size_t height) {
  // Most masks are decoded sooner than another thread could wake up and take the GIL.
  constexpr std::size_t long_counts = 4000;
  std::optional<ReleasedGil> released;
  if (std::visit([](const auto &each) { return each.size(); }, counts) > long_counts) {
    released.emplace();
  }
  if (const auto *text = std::get_if<std::string>(&counts)) {
    return run_lengths_to_runs(parse_run_lengths(*text), width, height);
  }
  return run_lengths_to_runs(std::get<RunLengths>(counts), width, height);
}

} // namespace

void register_masks(py::module_ &module) {
  module.def("decode_run_lengths", decode_run_lengths, py::arg("counts"), py::arg("width"),
             py::arg("height"));
  module.def("renumbered", renumbered, py::arg("runs"), py::arg("values"),
             py::call_guard<ReleasedGil>());
}

} // namespace cseval::bindings
