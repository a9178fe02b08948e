#include "plain_png.hpp"

#include <cstdlib>

namespace cseval::test {
namespace {

int plain_paeth(int left, int above, int corner) {
  const int estimate = left + above - corner;
  const int to_left = std::abs(estimate - left);
  const int to_above = std::abs(estimate - above);
  const int to_corner = std::abs(estimate - corner);
  if (to_left <= to_above && to_left <= to_corner) {
    return left;
  }
  return to_above <= to_corner ? above : corner;
}

// Returns what `filter` predicts for byte `x` of row `y`.
int prediction(int filter, const Bytes &pixels, const Shape &shape, std::size_t x, std::size_t y) {
  const std::size_t at = y * shape.row_bytes() + x;
  const bool has_left = x >= shape.pixel_bytes;
  const int left = has_left ? pixels[at - shape.pixel_bytes] : 0;
  const int above = y > 0 ? pixels[at - shape.row_bytes()] : 0;
  const int corner = has_left && y > 0 ? pixels[at - shape.row_bytes() - shape.pixel_bytes] : 0;
  switch (filter) {
  case 1:
    return left;
  case 2:
    return above;
  case 3:
    return (left + above) / 2;
  case 4:
    return plain_paeth(left, above, corner);
  default:
    return 0;
  }
}

std::uint32_t adler32(const Bytes &bytes) {
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const std::uint8_t byte : bytes) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

void append_word(Bytes &bytes, std::size_t word) {
  for (const int shift : {24, 16, 8, 0}) {
    bytes.push_back(static_cast<std::uint8_t>(word >> shift));
  }
}

} // namespace

Bytes filtered(const Bytes &pixels, const Shape &shape, const Bytes &filters) {
  Bytes scanlines(shape.height * shape.stride());
  for (std::size_t y = 0; y < shape.height; ++y) {
    scanlines[y * shape.stride()] = filters[y];
    for (std::size_t x = 0; x < shape.row_bytes(); ++x) {
      scanlines[y * shape.stride() + 1 + x] = static_cast<std::uint8_t>(
          pixels[y * shape.row_bytes() + x] - prediction(filters[y], pixels, shape, x, y));
    }
  }
  return scanlines;
}

Bytes unfiltered(const Bytes &scanlines, const Shape &shape) {
  Bytes pixels(shape.height * shape.row_bytes());
  for (std::size_t y = 0; y < shape.height; ++y) {
    const std::uint8_t *line = &scanlines[y * shape.stride()];
    for (std::size_t x = 0; x < shape.row_bytes(); ++x) {
      pixels[y * shape.row_bytes() + x] =
          static_cast<std::uint8_t>(line[1 + x] + prediction(line[0], pixels, shape, x, y));
    }
  }
  return pixels;
}

Values values_of(const Bytes &pixels, std::size_t pixel_bytes) {
  Values values(pixels.size() / pixel_bytes);
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t byte = 0; byte < pixel_bytes; ++byte) {
      const std::size_t place = pixel_bytes == 2 ? 1 - byte : byte;
      values[i] |= std::uint32_t{pixels[i * pixel_bytes + byte]} << 8 * place;
    }
  }
  return values;
}

Png png_for(const Bytes &scanlines, const Shape &shape) {
  Png png;
  png.width = static_cast<std::uint32_t>(shape.width);
  png.height = static_cast<std::uint32_t>(shape.height);
  png.bit_depth = shape.pixel_bytes == 2 ? 16 : 8;
  if (shape.pixel_bytes > 2) {
    png.color_type = shape.pixel_bytes == 3 ? ColorType::rgb : ColorType::rgba;
  }
  png.stream = {0x78, 0x9C};
  append_word(png.stream, adler32(scanlines));
  return png;
}

std::uint32_t crc32(const std::uint8_t *bytes, std::size_t size) {
  std::uint32_t crc = 0xFFFFFFFFU;
  for (std::size_t i = 0; i < size; ++i) {
    crc ^= bytes[i];
    for (int bit = 0; bit < 8; ++bit) {
      crc = crc >> 1 ^ (crc & 1) * 0xEDB88320U;
    }
  }
  return ~crc;
}

PlainChunk header_chunk(std::uint32_t width, std::uint32_t height, std::uint8_t bit_depth,
                        std::uint8_t color_type, std::uint8_t interlace) {
  Bytes data;
  append_word(data, width);
  append_word(data, height);
  data.insert(data.end(), {bit_depth, color_type, 0, 0, interlace});
  return {"IHDR", data};
}

Bytes file_of(const std::vector<PlainChunk> &chunks) {
  Bytes file{137, 80, 78, 71, 13, 10, 26, 10};
  for (const PlainChunk &chunk : chunks) {
    append_word(file, chunk.data.size());
    const std::size_t checked_from = file.size();
    file.insert(file.end(), chunk.type.begin(), chunk.type.end());
    file.insert(file.end(), chunk.data.begin(), chunk.data.end());
    append_word(file, crc32(&file[checked_from], file.size() - checked_from));
  }
  return file;
}

} // namespace cseval::test
