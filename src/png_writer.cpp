#include "png_writer.hpp"

#include "png_filters.hpp"
#include "spans.hpp"

#include <array>
#include <stdexcept>
#include <string>

namespace cseval {
namespace {

// The filter is chosen so that a span becomes a repeated byte, which run-length coding needs. With
// one byte for each pixel it is that already, so those rows have no filter, and a row of zeros is
// all zeros. Wider pixels get the Sub filter, under which a span is one difference and then zeros.
template <std::size_t PixelBytes>
void write_rows(const LabelMap &map, const ValueMap &values, std::uint8_t *scanlines) {
  static_assert(static_cast<int>(Filter::none) == 0, "clearing the buffer sets this filter");
  const std::size_t stride = 1 + map.width() * PixelBytes;
  std::fill_n(scanlines, stride * map.height(), 0);
  [[maybe_unused]] std::uint32_t left = 0;
  for_each_span(map, [&](const Span &span) {
    const auto found = values.find(span.value);
    if (found == values.end()) {
      throw std::invalid_argument("holds the unexpected value " + std::to_string(span.value));
    }
    std::uint8_t *const line = scanlines + span.y * stride;
    if constexpr (PixelBytes == 1) {
      if (found->second != 0) {
        std::fill(line + 1 + span.begin, line + 1 + span.end,
                  static_cast<std::uint8_t>(found->second));
      }
    } else {
      if (span.begin == 0) {
        *line = static_cast<std::uint8_t>(Filter::sub);
        left = 0;
      }
      for (std::size_t byte = 0; byte < PixelBytes; ++byte) {
        const unsigned shift = PngPixel<PixelBytes>::shift(byte);
        line[1 + span.begin * PixelBytes + byte] =
            static_cast<std::uint8_t>((found->second >> shift) - (left >> shift));
      }
      left = found->second;
    }
  });
}

} // namespace

std::size_t scanline_size(const LabelMap &map, std::size_t pixel_bytes) {
  if (pixel_bytes < 1 || pixel_bytes > 3) {
    throw std::invalid_argument("pixel_bytes must be 1, 2 or 3");
  }
  return (1 + map.width() * pixel_bytes) * map.height();
}

void write_scanlines(const LabelMap &map, const ValueMap &values, std::size_t pixel_bytes,
                     std::uint8_t *scanlines) {
  constexpr std::array writers{write_rows<1>, write_rows<2>, write_rows<3>};
  writers.at(pixel_bytes - 1)(map, values, scanlines);
}

} // namespace cseval
