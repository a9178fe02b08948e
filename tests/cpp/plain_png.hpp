// An oracle for PNG that follows the specification one byte at a time. It shares no arithmetic with
// the library, so the two are unlikely to share a mistake.
#pragma once

#include "png_chunks.hpp"

#include <string>

namespace cseval::test {

using Bytes = std::vector<std::uint8_t>;
using Values = std::vector<std::uint32_t>;

struct Shape {
  std::size_t width;
  std::size_t height;
  std::size_t pixel_bytes;

  [[nodiscard]] std::size_t row_bytes() const { return width * pixel_bytes; }
  [[nodiscard]] std::size_t stride() const { return 1 + row_bytes(); }
};

// These turn pixels into scanlines and back. `filters` has an entry for each row.
Bytes filtered(const Bytes &pixels, const Shape &shape, const Bytes &filters);
Bytes unfiltered(const Bytes &scanlines, const Shape &shape);

// Returns the value of each pixel. 16-bit grey is big-endian, and a colour is R + 256 G + 65536 B +
// 2^24 A.
Values values_of(const Bytes &pixels, std::size_t pixel_bytes);

// Describes a grey, RGB or RGBA file with these scanlines. Its stream has a zlib header and their
// checksum but no data between them, since the library never inflates.
Png png_for(const Bytes &scanlines, const Shape &shape);

std::uint32_t crc32(const std::uint8_t *bytes, std::size_t size);

struct PlainChunk {
  std::string type;
  Bytes data;
};

PlainChunk header_chunk(std::uint32_t width, std::uint32_t height, std::uint8_t bit_depth,
                        std::uint8_t color_type, std::uint8_t interlace = 0);
Bytes file_of(const std::vector<PlainChunk> &chunks);

} // namespace cseval::test
