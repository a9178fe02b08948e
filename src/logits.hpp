// Scores for each class to the best class.
#pragma once

#include "array_runs.hpp"

namespace cseval {

constexpr std::size_t max_classes = 32767;

// The scores of the first class are `plane`; each further class lies `class_stride` bytes on.
struct LogitsView {
  ArrayView plane;
  std::size_t classes;
  std::ptrdiff_t class_stride;
  std::int64_t float_format; // the bits of that float; greater magnitudes are NaN
};

// Fills `band` with the best classes from pixel `first` on; the first class wins a tie. Throws
// std::invalid_argument for NaN.
void logits_to_runs(const LogitsView &logits, std::size_t first, LabelMap &band);

} // namespace cseval
