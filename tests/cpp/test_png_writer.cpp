#include "png_writer.hpp"
#include "scenes.hpp"
#include "testing.hpp"

#include <algorithm>
#include <cstdint>

namespace cseval {
namespace {

using test::Bytes;
using test::Values;

constexpr std::uint8_t untouched = 0xEE;
constexpr std::size_t width = 9;
constexpr std::size_t height = 12;

// Grey rows have no filter, and wider ones have the Sub filter.
Bytes plain_scanlines(const Values &pixels, const ValueMap &values, std::size_t pixel_bytes) {
  Bytes lines;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    if (i % width == 0) {
      lines.push_back(pixel_bytes == 1 ? 0 : 1);
    }
    const std::uint32_t left = pixel_bytes == 1 || i % width == 0 ? 0 : values.at(pixels[i - 1]);
    for (std::size_t byte = 0; byte < pixel_bytes; ++byte) {
      const std::size_t shift = 8 * (pixel_bytes == 2 ? 1 - byte : byte);
      lines.push_back(static_cast<std::uint8_t>((values.at(pixels[i]) >> shift) - (left >> shift)));
    }
  }
  return lines;
}

// Marks the pieces that are all zeros as untouched, and returns the stretches between them.
std::vector<Stretch> leave_out_zeros(Bytes &lines, std::size_t piece) {
  std::vector<Stretch> stretches;
  for (std::size_t begin = 0, end = 0; begin < lines.size(); begin = end) {
    end = begin + std::min(piece, lines.size() - begin);
    if (std::all_of(&lines[begin], lines.data() + end, [](auto byte) { return byte == 0; })) {
      std::fill(&lines[begin], lines.data() + end, untouched);
    } else if (!stretches.empty() && stretches.back().end == begin) {
      stretches.back().end = end;
    } else {
      stretches.push_back({begin, end});
    }
  }
  return stretches;
}

void check_scanlines(const Values &pixels, std::size_t pixel_bytes, std::size_t piece) {
  const ValueMap values{{0, 0}, {1, 0x0301FF}, {2, 7}};
  const LabelMap map = test::map_of(pixels, width);
  Bytes expected = plain_scanlines(pixels, values, pixel_bytes);
  const std::vector<Stretch> wanted = pixel_bytes == 1 ? leave_out_zeros(expected, piece)
                                                       : std::vector<Stretch>{{0, expected.size()}};
  Bytes lines(scanline_size(map, pixel_bytes), untouched);
  const std::vector<Stretch> found = write_scanlines(map, values, pixel_bytes, piece, lines.data());
  REQUIRE(lines == expected);
  REQUIRE(std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(),
                     [](Stretch a, Stretch b) { return a.begin == b.begin && a.end == b.end; }));
}

TEST_CASE("scanlines are written whole, except for the pieces of grey that are all zeros") {
  test::Random random(1);
  for (std::size_t round = 0; round < 60; ++round) {
    Values pixels(width * height);
    for (std::size_t runs = round % 12; runs > 0; --runs) {
      const std::size_t start = random.below(pixels.size());
      std::fill_n(&pixels[start], std::min(random.below(20), pixels.size() - start), 1 + runs % 2);
    }
    for (const std::size_t pixel_bytes : {1, 2, 3}) {
      for (const std::size_t piece : {1, 2, 7, 10, 32, 120, 1000}) {
        INFO("round ", round, ", ", pixel_bytes, " bytes a pixel, pieces of ", piece);
        check_scanlines(pixels, pixel_bytes, piece);
      }
    }
  }
}

TEST_CASE("the scanline writer refuses unknown values, formats and empty pieces") {
  const LabelMap map = test::map_of({0, 5}, 2);
  Bytes lines(3);
  REQUIRE_REFUSED(write_scanlines(map, {{0, 0}}, 1, 8, lines.data()), "unexpected value 5");
  REQUIRE_REFUSED(write_scanlines(map, {{0, 0}, {5, 1}}, 4, 8, lines.data()), "1, 2 or 3");
  REQUIRE_REFUSED(write_scanlines(map, {{0, 0}, {5, 1}}, 1, 0, lines.data()), "positive");
}

} // namespace
} // namespace cseval
