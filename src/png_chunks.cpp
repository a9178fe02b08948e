#include "png_chunks.hpp"

#include "label_map.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cseval {
namespace {

constexpr std::array<std::uint8_t, 8> signature{0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
constexpr std::size_t chunk_overhead = 12; // length, type and checksum

struct Chunk {
  std::string_view type;
  const std::uint8_t *data;
  std::size_t size;
};

// A broken file usually comes from an interrupted write or copy, whatever the symptom.
[[noreturn]] void refuse_broken_png(const std::string &symptom) {
  throw std::invalid_argument(symptom + "; write or copy it again");
}

std::uint32_t big_endian(const std::uint8_t *bytes) {
  return std::uint32_t{bytes[0]} << 24 | std::uint32_t{bytes[1]} << 16 |
         std::uint32_t{bytes[2]} << 8 | bytes[3];
}

// Reads and checks the chunk at `start`, where `left` bytes of the file remain.
Chunk read_chunk(const std::uint8_t *start, std::size_t left, const Crc32 &crc32) {
  if (left < chunk_overhead || big_endian(start) > left - chunk_overhead) {
    refuse_broken_png("is cut short: it ends before its last chunk");
  }
  const Chunk chunk{{reinterpret_cast<const char *>(start + 4), 4}, start + 8, big_endian(start)};
  const auto is_letter = [](char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); };
  if (!std::all_of(chunk.type.begin(), chunk.type.end(), is_letter)) {
    refuse_damaged_png("a chunk has no valid name");
  }
  if (crc32(start + 4, chunk.size + 4) != big_endian(chunk.data + chunk.size)) {
    refuse_damaged_png("the checksum of its " + std::string(chunk.type) + " chunk is wrong");
  }
  return chunk;
}

bool is_valid_depth(std::uint8_t color_type, std::uint8_t depth) {
  const bool packed = depth == 1 || depth == 2 || depth == 4;
  switch (static_cast<ColorType>(color_type)) {
  case ColorType::grey:
    return packed || depth == 8 || depth == 16;
  case ColorType::palette:
    return packed || depth == 8;
  case ColorType::rgb:
  case ColorType::grey_alpha:
  case ColorType::rgba:
    return depth == 8 || depth == 16;
  }
  return false;
}

Png read_header(const Chunk &chunk) {
  // The fields are the width and the height, of four bytes each, and then one byte each for the bit
  // depth, the colour type, and the methods of compression, filtering and interlacing.
  const std::uint8_t *field = chunk.data;
  if (chunk.type != "IHDR" || chunk.size != 13 || !is_valid_depth(field[9], field[8]) ||
      field[10] != 0 || field[11] != 0 || field[12] > 1) {
    refuse_damaged_png("its header is not valid");
  }
  Png png;
  png.width = big_endian(field);
  png.height = big_endian(field + 4);
  png.bit_depth = field[8];
  png.color_type = static_cast<ColorType>(field[9]);
  png.interlaced = field[12] == 1;
  check_size(png.width, png.height);
  return png;
}

// Stores in `png` what a chunk after the header says.
void apply_chunk(Png &png, const Chunk &chunk) {
  const std::uint8_t *end = chunk.data + chunk.size;
  if (chunk.type == "IDAT") {
    png.stream.insert(png.stream.end(), chunk.data, end);
  } else if (chunk.type == "PLTE") {
    if (chunk.size % 3 != 0 || chunk.size > std::size_t{3} * 256 || !png.palette.empty()) {
      refuse_damaged_png("its palette is not valid");
    }
    png.palette.assign(chunk.data, end);
  } else if (chunk.type == "tRNS") {
    png.transparency.assign(chunk.data, end);
  } else if (chunk.type == "acTL") {
    png.animated = chunk.size >= 4 && big_endian(chunk.data) > 1;
  } else if (chunk.type[0] <= 'Z') { // A capital first letter means that readers may not skip it.
    refuse_damaged_png("it has an unexpected " + std::string(chunk.type) + " chunk");
  }
}

} // namespace

void refuse_damaged_png(const std::string &reason) { refuse_broken_png("is damaged: " + reason); }

std::size_t Png::pixel_bits() const {
  // The index is the colour type; 1 and 5 do not exist.
  constexpr std::array<std::size_t, 7> channels{1, 0, 3, 1, 2, 0, 4};
  return channels[static_cast<std::size_t>(color_type)] * bit_depth;
}

std::size_t Png::scanline_bytes() const {
  // A pass holds the pixels from (x, y) on, at the given steps. An interlaced image has seven.
  const auto pass = [this](std::size_t x, std::size_t y, std::size_t x_step, std::size_t y_step) {
    const std::size_t columns = (width + x_step - 1 - x) / x_step;
    const std::size_t rows = (height + y_step - 1 - y) / y_step;
    return columns == 0 ? 0 : rows * (1 + (columns * pixel_bits() + 7) / 8);
  };
  if (!interlaced) {
    return pass(0, 0, 1, 1);
  }
  return pass(0, 0, 8, 8) + pass(4, 0, 8, 8) + pass(0, 4, 4, 8) + pass(2, 0, 4, 4) +
         pass(0, 2, 2, 4) + pass(1, 0, 2, 2) + pass(0, 1, 1, 2);
}

bool Png::has_plain_zlib_header() const {
  // The header must state deflate with a window of at most 32 kB and no preset dictionary, and its
  // check bits must make it a multiple of 31.
  const unsigned header = stream[0] << 8 | stream[1];
  return (header & 0x8F20) == 0x0800 && header % 31 == 0;
}

std::uint32_t Png::stated_adler32() const { return big_endian(&stream[stream.size() - 4]); }

Png parse_png(const std::uint8_t *file, std::size_t size, const Crc32 &crc32) {
  if (!std::equal(file, file + std::min(size, signature.size()), signature.begin())) {
    refuse_damaged_png("it does not start as a PNG file does");
  }
  std::size_t offset = std::min(size, signature.size());
  const auto next_chunk = [&] {
    const Chunk chunk = read_chunk(file + offset, size - offset, crc32);
    offset += chunk.size + chunk_overhead;
    return chunk;
  };
  Png png = read_header(next_chunk());
  png.stream.reserve(size);
  for (Chunk chunk = next_chunk(); chunk.type != "IEND"; chunk = next_chunk()) {
    apply_chunk(png, chunk);
  }
  // Deflate cannot compress by more than this ratio. A file that claims a larger image is refused
  // here, before any memory is set aside for it.
  constexpr std::size_t best_deflate_ratio = 1032;
  constexpr std::size_t shortest_zlib_stream = 8;
  if (png.stream.size() < shortest_zlib_stream ||
      png.scanline_bytes() > best_deflate_ratio * png.stream.size()) {
    refuse_broken_png("is cut short: it has too few rows");
  }
  return png;
}

} // namespace cseval
