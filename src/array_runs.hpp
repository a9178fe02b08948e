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

// Arrays are taken in pieces that stay in the first-level cache between the scan and the look-ups.
constexpr std::size_t piece_pixels = 2048;

// Up to `most` pixels that lie a column stride apart, from `offset` in reading order.
struct StridedPixels {
  const std::uint8_t *pixels;
  std::size_t count;
};
StridedPixels pixels_at(const ArrayView &array, std::size_t offset, std::size_t most);

// Appends at most one piece.
void append_classes(LabelMap &map, std::uint32_t start, const std::uint16_t *classes,
                    std::size_t count);

// Negative values become 2^32 + value. Throws std::invalid_argument for a value that has no place
// in 32 bits: it is never wrapped.
LabelMap array_to_runs(const ArrayView &array);

// The same for the pixels from `first` on, as many as the empty `band` has room for.
void array_to_runs(const ArrayView &array, std::size_t first, LabelMap &band);

// Packed RGB or RGBA bytes, with the values that a PNG file of them would give.
LabelMap colors_to_runs(const std::uint8_t *pixels, std::size_t size, std::size_t width,
                        std::size_t height);

} // namespace cseval
