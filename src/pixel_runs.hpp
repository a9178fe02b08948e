// Turns pixels in memory into runs. Arrays and PNG rows that are decoded whole share this step.
#pragma once

#include "label_map.hpp"
#include "simd/simd.hpp"

#include <limits>

namespace cseval {

constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

// Guesses from the first few pixels whether the rest is noise. That saves marking pixels that will
// be stored as dense pixels anyway. A wrong guess costs only time.
template <std::size_t PixelBytes>
bool starts_with_noise(const std::uint8_t *pixels, std::size_t count) {
  constexpr std::size_t sample_pixels = 32;
  if (count <= sample_pixels) {
    return false;
  }
  std::uint8_t changes = 0;
  for (std::size_t x = 0; x < sample_pixels; ++x, pixels += PixelBytes) {
    changes += pixels[0] != pixels[PixelBytes] ? 1 : 0;
  }
  return changes > sample_pixels / 3;
}

// Appends the runs of `count` pixels, the first of which has the offset `start` in the map, and
// returns true. If the value changes more than `limit` times, it appends nothing and returns false.
//
// `Pixel::bytes` is the size of a pixel, and `Pixel::load` reads its value. `marks` is scratch
// space, of the size that simd::ChangeMarker asks for.
template <class Pixel>
bool append_runs(LabelMap &map, std::uint32_t start, const std::uint8_t *pixels, std::size_t count,
                 std::size_t limit, std::uint32_t *marks) {
  const std::size_t changes =
      simd::active().mark_changes[Pixel::bytes](pixels, count, limit, marks);
  if (changes > limit) {
    return false;
  }
  Run *next = map.reserve_runs(changes + 1);
  *next++ = {start, Pixel::load(pixels)};
  for (std::size_t i = 0; i < changes; ++i) {
    const std::uint32_t x = marks[i];
    *next++ = {start + x, Pixel::load(pixels + std::size_t{x} * Pixel::bytes)};
  }
  map.commit_runs(next);
  return true;
}

} // namespace cseval
