// Generates test images from a seed.
#pragma once

#include "label_map.hpp"
#include "plain_png.hpp"

#include <array>

namespace cseval::test {

// The standard distributions differ between libraries. This generator gives the same cases
// everywhere.
class Random {
public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::size_t below(std::size_t bound) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return (state_ >> 32) * bound >> 32;
  }
  std::uint8_t byte() { return static_cast<std::uint8_t>(below(256)); }

private:
  std::uint64_t state_;
};

// What an image shows: all bytes 0, all bytes 255, wide regions, specks of a few pixels, regions
// that are partly covered by noise, or only noise.
enum class Content : std::uint8_t { zeros, full, regions, specks, half_noise, noise };
inline constexpr std::array all_contents{Content::zeros,  Content::full,       Content::regions,
                                         Content::specks, Content::half_noise, Content::noise};

Bytes scene(Content content, const Shape &shape, Random &random);

// A filter mix from 0 to 4 gives every row that PNG filter. These two pick one at random for each
// row, from all five or from those that encoders usually choose.
constexpr std::size_t any_filters = 5;
constexpr std::size_t usual_filters = 6; // Sub, Up and Paeth
Bytes row_filters(std::size_t mix, std::size_t rows, Random &random);

// Builds a map by filtering the pixels at random and passing them to decode_scanlines.
LabelMap decoded(const Bytes &pixels, const Shape &shape, Random &random);

// Builds a map by passing the values to array_to_runs, as signed 32-bit numbers.
LabelMap map_of(const Values &values, std::size_t width);

} // namespace cseval::test
