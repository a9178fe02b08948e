// Converts logits, which are a score for each class at each pixel, to runs of the best class.
#pragma once

#include "array_runs.hpp"

namespace cseval {

// The argmax of 2-byte floats keeps the class in a signed 16-bit integer.
constexpr std::size_t max_classes = 32767;

// `plane` holds the logits of class 0, and those of each further class lie `class_stride` bytes on.
struct LogitsView {
  ArrayView plane;
  std::size_t classes;
  std::ptrdiff_t class_stride;
  // The format of the floats, given as the bits of its positive infinity: 0x7C00 for float16 and
  // 0x7F80 for bfloat16, for example. The kernels need nothing else to recognise a NaN.
  std::int64_t float_format;
};

// Throws std::invalid_argument if the number of classes or the size of the floats is not supported.
void check_logits(const LogitsView &logits);

// Writes the best class of up to `most` pixels from offset `first` on, and returns how many it
// wrote. The logits must have passed check_logits. Throws std::invalid_argument if one is NaN.
std::size_t best_classes(const LogitsView &logits, std::size_t first, std::size_t most,
                         std::uint16_t *best, std::vector<std::uint8_t> &scratch);

// Fills the empty `band` with the best class of each pixel from offset `first` on. The lowest class
// wins a tie. Throws as check_logits and best_classes do.
void logits_to_runs(const LogitsView &logits, std::size_t first, LabelMap &band);

} // namespace cseval
