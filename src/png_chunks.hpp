// Reads the chunks of a PNG file: its header, its palette and its compressed image data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace cseval {

enum class ColorType : std::uint8_t { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

struct Png {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint8_t bit_depth = 0;
  ColorType color_type = ColorType::grey;
  bool interlaced = false;
  bool animated = false;
  std::vector<std::uint8_t> palette;      // R, G, B for each entry
  std::vector<std::uint8_t> transparency; // the tRNS chunk
  std::vector<std::uint8_t> stream;       // the IDAT chunks, joined

  [[nodiscard]] std::size_t pixel_bits() const;

  // Returns the size that `stream` must inflate to.
  [[nodiscard]] std::size_t scanline_bytes() const;

  // A zlib stream (RFC 1950) consists of a header, deflate data, and the Adler-32 checksum of the
  // inflated bytes.
  static constexpr std::size_t zlib_header_bytes = 2;
  [[nodiscard]] bool has_plain_zlib_header() const;
  [[nodiscard]] std::uint32_t stated_adler32() const;
};

// Throws std::invalid_argument for a damaged file. The message gives `reason` and the remedy.
[[noreturn]] void refuse_damaged_png(const std::string &reason);

// The caller supplies the CRC-32, so that this library needs no compression library of its own.
using Crc32 = std::function<std::uint32_t(const std::uint8_t *bytes, std::size_t size)>;

// Checks the structure of the file and the checksum of every chunk, but inflates nothing. Throws
// std::invalid_argument with a message that is meant to follow the file's name, such as "is
// damaged: its header is not valid; write or copy it again".
Png parse_png(const std::uint8_t *file, std::size_t size, const Crc32 &crc32);

} // namespace cseval
