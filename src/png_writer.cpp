#include "png_writer.hpp"

#include "png_filters.hpp"
#include "spans.hpp"

#include <array>
#include <stdexcept>
#include <string>

namespace cseval {
namespace {

// Scanlines whose pieces are cleared only when something is first written to them.
struct SparseLines {
  std::uint8_t *bytes;
  std::size_t size;
  std::size_t piece;
  std::vector<Stretch> cleared;

  // Returns where to write the bytes [begin, end). Calls must come in the order of their bytes.
  std::uint8_t *claim(std::size_t begin, std::size_t end) {
    if (cleared.empty() || end > cleared.back().end) {
      const std::size_t first = begin / piece * piece;
      if (cleared.empty() || first > cleared.back().end) {
        cleared.push_back({first, first});
      }
      const std::size_t last = (end - 1) / piece * piece;
      const std::size_t new_end = last + std::min(piece, size - last);
      std::fill(bytes + cleared.back().end, bytes + new_end, 0);
      cleared.back().end = new_end;
    }
    return bytes + begin;
  }
};

// The filter is chosen so that a span becomes a repeated byte, which run-length coding needs. With
// one byte for each pixel it is that already, so those rows have no filter, and a row of zeros is
// all zeros. Wider pixels get the Sub filter, under which a span is one difference and then zeros.
template <std::size_t PixelBytes>
void write_rows(const LabelMap &map, const ValueMap &values, SparseLines &lines) {
  static_assert(static_cast<int>(Filter::none) == 0, "a byte that is not written sets this filter");
  const std::size_t stride = 1 + map.width() * PixelBytes;
  [[maybe_unused]] std::uint32_t left = 0;
  [[maybe_unused]] std::uint8_t *line = lines.bytes;
  for_each_span(map, [&](const Span &span) {
    const auto found = values.find(span.value);
    if (found == values.end()) {
      throw std::invalid_argument("holds the unexpected value " + std::to_string(span.value));
    }
    const std::size_t row = span.y * stride;
    if constexpr (PixelBytes == 1) {
      if (const auto grey = static_cast<std::uint8_t>(found->second); grey != 0) {
        std::fill_n(lines.claim(row + 1 + span.begin, row + 1 + span.end), span.end - span.begin,
                    grey);
      }
    } else {
      if (span.begin == 0) {
        line = lines.claim(row, row + stride);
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

std::vector<Stretch> write_scanlines(const LabelMap &map, const ValueMap &values,
                                     std::size_t pixel_bytes, std::size_t piece,
                                     std::uint8_t *scanlines) {
  if (piece == 0) {
    throw std::invalid_argument("piece must be positive");
  }
  SparseLines lines{scanlines, scanline_size(map, pixel_bytes), piece, {}};
  constexpr std::array writers{write_rows<1>, write_rows<2>, write_rows<3>};
  writers.at(pixel_bytes - 1)(map, values, lines);
  return std::move(lines.cleared);
}

} // namespace cseval
