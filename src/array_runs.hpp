// Integer arrays in memory to runs.
#pragma once

#include "label_map.hpp"

namespace cseval {

// A two-dimensional array of integers in native byte order. Strides are in bytes, and may be zero
// or negative.
struct ArrayView {
  const std::uint8_t *data;
  std::size_t width;
  std::size_t height;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride;
  std::size_t item_bytes;
  bool is_signed;
};

// Negative values become 2^32 + value. Throws std::invalid_argument for a value that has no place
// in 32 bits: it is never wrapped.
LabelMap array_to_runs(const ArrayView &array);

// Packed RGB or RGBA bytes, with the values that a PNG file of them would give.
LabelMap colors_to_runs(const std::uint8_t *pixels, std::size_t size, std::size_t width,
                        std::size_t height);

} // namespace cseval
