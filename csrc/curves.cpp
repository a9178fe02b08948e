// The bindings that score bootstrap samples of the instance task.
#include "bindings.hpp"
#include "resampled_curves.hpp"

namespace cseval::bindings {
namespace {

// Returns the items of a buffer. Raises ValueError unless it has exactly `count`, properly aligned.
template <class Item> const Item *items_of(const HeldBuffer &buffer, std::size_t count) {
  if (buffer.size() != count * sizeof(Item) ||
      (count != 0 && reinterpret_cast<std::uintptr_t>(buffer.data()) % alignof(Item) != 0)) {
    throw py::value_error("expected " + std::to_string(count) + " aligned items of " +
                          std::to_string(sizeof(Item)) + " bytes each, in a buffer that has " +
                          std::to_string(buffer.size()) + " bytes");
  }
  return reinterpret_cast<const Item *>(buffer.data());
}

void add(ResampledCurves &curves, const py::buffer &scores, const py::buffer &frames,
         const py::buffer &is_true) {
  const HeldBuffer held_scores(scores);
  const HeldBuffer held_frames(frames);
  const HeldBuffer flags(is_true);
  const std::size_t count = flags.size();
  curves.add({items_of<double>(held_scores, count), items_of<std::uint32_t>(held_frames, count),
              flags.data(), count});
}

py::bytes areas(const ResampledCurves &curves, const py::buffer &weights) {
  const std::size_t samples = py::len(weights);
  const HeldBuffer held(weights);
  const auto *const times = items_of<std::int32_t>(held, samples * curves.frames());
  std::vector<double> found;
  {
    const ReleasedGil released;
    found = curves.areas(times, samples);
  }
  return to_bytes(found);
}

} // namespace

void register_curves(py::module_ &module) {
  module.add_object("CURVE_LANES", py::int_(ResampledCurves::lanes));
  py::class_<ResampledCurves>(module, "ResampledCurves")
      .def(py::init<std::size_t>(), py::arg("frames"))
      .def("add", add, py::arg("scores"), py::arg("frames"), py::arg("is_true"))
      .def("areas", areas, py::arg("weights"));
}

} // namespace cseval::bindings
