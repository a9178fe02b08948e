// The container of a PNG file: its header, palette and compressed stream.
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

  // What `stream` must inflate to.
  [[nodiscard]] std::size_t scanline_bytes() const;

  // A zlib stream (RFC 1950) is a header, deflate data, and the checksum of what they inflate to.
  static constexpr std::size_t zlib_header_bytes = 2;
  [[nodiscard]] bool has_plain_zlib_header() const;
  [[nodiscard]] std::uint32_t stated_adler32() const;
};

// Throws std::invalid_argument for a damaged file. The message gives `reason` and the remedy.
[[noreturn]] void refuse_damaged_png(const std::string &reason);

using Crc32 = std::function<std::uint32_t(const std::uint8_t *bytes, std::size_t size)>;

// Checks the structure and every chunk's checksum. Throws std::invalid_argument with a text that
// reads on from the file's name.
Png parse_png(const std::uint8_t *file, std::size_t size, const Crc32 &crc32);

} // namespace cseval
