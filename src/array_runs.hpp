// Converts integer arrays in memory to runs.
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

// An array is converted in pieces of at most this many pixels. A piece is read twice, to find the
// marks and to fetch the values there, and is small enough to stay in the first-level cache.
constexpr std::size_t piece_pixels = 2048;

// `count` pixels that lie one column stride apart.
struct StridedPixels {
  const std::uint8_t *pixels;
  std::size_t count;
};
// Returns up to `most` pixels from `offset` on, in reading order. It stops at the end of the row,
// unless the next row follows at the same stride.
StridedPixels pixels_at(const ArrayView &array, std::size_t offset, std::size_t most);

// Appends `count` classes, at most piece_pixels, the first of which has the offset `start`.
void append_classes(LabelMap &map, std::uint32_t start, const std::uint16_t *classes,
                    std::size_t count);

// A negative value becomes 2^32 + value. Throws std::invalid_argument for a value whose magnitude
// is 2^31 or more, rather than let it wrap around to another id.
LabelMap array_to_runs(const ArrayView &array);

// Does the same for a band of the array: the band.area() pixels from offset `first` on. `band` must
// have no runs yet.
void array_to_runs(const ArrayView &array, std::size_t first, LabelMap &band);

// Converts `size` bytes of RGB or RGBA pixels. The values are those that a PNG file of the same
// pixels would give.
LabelMap colors_to_runs(const std::uint8_t *pixels, std::size_t size, std::size_t width,
                        std::size_t height);

} // namespace cseval
