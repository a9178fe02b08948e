// The images of one frame, and a cursor that walks through their runs together.
#pragma once

#include "hints.hpp"
#include "label_map.hpp"

#include <array>

namespace cseval {

// The images of one frame: the truth, the prediction and the instances. The instances may be null,
// and if they are, so may the prediction.
using Layers = std::array<const LabelMap *, 3>;

// A value of each layer. A null layer has the value zero.
using LayerValues = std::array<std::uint32_t, 3>;

// Throws std::invalid_argument if the sizes differ, or if a layer follows a null one.
void check_layers(const Layers &layers);

// Returns the run that covers the pixel at `offset`.
const Run *run_at(const LabelMap &map, std::uint32_t offset);

// A position in the merge: an offset, and the run that covers it in each layer.
template <std::size_t LayerCount> struct Cursor {
  std::array<const Run *, LayerCount> runs{};
  std::uint32_t offset = 0;

  Cursor(const Layers &layers, std::uint32_t start) : offset(start) {
    for (std::size_t i = 0; i < LayerCount; ++i) {
      runs[i] = run_at(*layers[i], start);
    }
  }

  // Moves to the next offset at which any layer starts a run. Which layer that is cannot be
  // predicted, so no branch depends on it. At the end, every layer arrives at its sentinel.
  void advance() {
    if constexpr (LayerCount == 1) {
      offset = (++runs[0])->start;
    } else if constexpr (LayerCount == 2) {
      offset = merge_step(runs[0][1].start, runs[0], runs[1][1].start, runs[1]);
    } else {
      offset = branchless_min(branchless_min(runs[0][1].start, runs[1][1].start), runs[2][1].start);
      runs = {run_at_offset(runs[0]), run_at_offset(runs[1]), run_at_offset(runs[2])};
    }
  }

  // Returns the run after `run` if that one starts at `offset`, and otherwise `run` itself.
  [[nodiscard]] const Run *run_at_offset(const Run *run) const {
    return select_if_equal(run[1].start, offset, run + 1, run);
  }
};

} // namespace cseval
