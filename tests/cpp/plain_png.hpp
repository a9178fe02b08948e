// PNG as its specification words it, a byte at a time. Shares no arithmetic with the library.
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

// `filters` has an entry for each row.
Bytes filtered(const Bytes &pixels, const Shape &shape, const Bytes &filters);
Bytes unfiltered(const Bytes &scanlines, const Shape &shape);

// 16-bit grey is big-endian; colours are R + 256 G + 65536 B + 2^24 A.
Values values_of(const Bytes &pixels, std::size_t pixel_bytes);

// Grey, RGB or RGBA. Its stream has a header and the checksum of `scanlines`, but no data: the
// library never inflates.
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
