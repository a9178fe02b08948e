#include "harness.hpp"
#include "label_map.hpp"
#include "plain_png.hpp"

#include <set>

namespace cseval::test {
namespace {

Png parse(const Bytes &file) { return parse_png(file.data(), file.size(), crc32); }

Bytes file_with(const Chunk &header, const std::vector<Chunk> &others = {}) {
  std::vector<Chunk> chunks{header};
  chunks.insert(chunks.end(), others.begin(), others.end());
  chunks.push_back({"IDAT", {0x78, 0x9C, 0, 0, 1, 2, 3, 4}});
  chunks.push_back({"IEND", {}});
  return file_of(chunks);
}

bool is_refused(const char *reason, const Bytes &file) {
  return refuses(reason, [&] { return parse(file); });
}

TEST(the_oracle_knows_the_standard_crc) {
  const Bytes digits{'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  CHECK(crc32(digits.data(), digits.size()) == 0xCBF43926U);
}

TEST(chunks_are_read_and_joined) {
  Bytes file = file_of({header_chunk(5, 3, 8, 3),
                        {"PLTE", {1, 2, 3}},
                        {"tRNS", {9}},
                        {"tEXt", {'a', 0, 'b'}},
                        {"IDAT", {0x78, 0x9C, 7}},
                        {"IDAT", {}},
                        {"IDAT", {8, 1, 2, 3, 4}},
                        {"IEND", {}}});
  file.push_back(0); // what follows the end is ignored
  const Png png = parse(file);
  CHECK(png.width == 5 && png.height == 3 && png.bit_depth == 8);
  CHECK(png.color_type == ColorType::palette && !png.interlaced && !png.animated);
  CHECK(png.palette == Bytes{1, 2, 3} && png.transparency == Bytes{9});
  CHECK(png.stream == Bytes{0x78, 0x9C, 7, 8, 1, 2, 3, 4});
  CHECK(png.has_plain_zlib_header() && png.stated_adler32() == 0x01020304);
}

TEST(every_cut_and_every_flipped_bit_is_refused) {
  const Bytes file = file_with(header_chunk(5, 3, 8, 0), {{"tEXt", {'a', 0, 'b'}}});
  for (std::size_t at = 0; at < file.size(); ++at) {
    in_case("at", {at});
    CHECK(is_refused("is cut short", Bytes(file.data(), file.data() + at)));
    for (unsigned bit = 0; bit < 8; ++bit) {
      Bytes flipped = file;
      flipped[at] ^= 1U << bit;
      CHECK(is_refused("is ", flipped));
    }
  }
}

TEST(only_the_standard_depths_are_accepted) {
  const std::set<std::pair<int, int>> valid{{0, 1}, {0, 2},  {0, 4},  {0, 8}, {0, 16},
                                            {2, 8}, {2, 16}, {3, 1},  {3, 2}, {3, 4},
                                            {3, 8}, {4, 8},  {4, 16}, {6, 8}, {6, 16}};
  for (std::uint8_t type = 0; type < 9; ++type) {
    for (std::uint8_t depth = 0; depth < 34; ++depth) {
      in_case("colour type, depth", {type, depth});
      CHECK(is_refused("header", file_with(header_chunk(2, 2, depth, type))) ==
            (valid.count({type, depth}) == 0));
    }
  }
}

TEST(bad_structure_is_refused) {
  const Chunk header = header_chunk(2, 2, 8, 3);
  const Chunk palette{"PLTE", Bytes(3)};
  CHECK(is_refused("header", file_with(palette)));
  CHECK(is_refused("header", file_with({"IHDR", {}})));
  CHECK(is_refused("header", file_with(header_chunk(2, 2, 8, 0, 2))));
  CHECK(is_refused("unexpected IHDR", file_with(header, {header})));
  CHECK(is_refused("unexpected ABCD", file_with(header, {{"ABCD", {}}})));
  CHECK(is_refused("no valid name", file_with(header, {{"ab1d", {}}})));
  CHECK(is_refused("palette", file_with(header, {{"PLTE", Bytes(4)}})));
  CHECK(is_refused("palette", file_with(header, {{"PLTE", Bytes(771)}})));
  CHECK(is_refused("palette", file_with(header, {palette, palette})));
  CHECK(is_refused("too few rows", file_of({header, {"IEND", {}}})));
}

TEST(false_sizes_are_refused) {
  CHECK(is_refused("no pixels", file_with(header_chunk(0, 1, 8, 0))));
  CHECK(is_refused("no pixels", file_with(header_chunk(1, 0, 8, 0))));
  CHECK(is_refused("limit", file_with(header_chunk(max_side + 1, 1, 8, 0))));
  CHECK(is_refused("limit", file_with(header_chunk(1, max_side + 1, 8, 0))));
  CHECK(is_refused("limit", file_with(header_chunk(8193, 8192, 8, 0))));
  CHECK(is_refused("limit", file_with(header_chunk(65536, 65536, 8, 0))));
  CHECK(is_refused("too few rows", file_with(header_chunk(8192, 8192, 8, 0))));
}

TEST(an_animation_has_several_frames) {
  for (const std::uint8_t frames : {1, 2}) {
    const Chunk control{"acTL", {0, 0, 0, frames, 0, 0, 0, 0}};
    CHECK(parse(file_with(header_chunk(2, 2, 8, 0), {control})).animated == (frames == 2));
  }
}

std::size_t plain_interlaced_bytes(std::size_t width, std::size_t height, std::size_t bits) {
  const std::vector<std::string> passes{"16462646", "77777777", "56565656", "77777777",
                                        "36463646", "77777777", "56565656", "77777777"};
  std::size_t bytes = 0;
  for (char pass = '1'; pass <= '7'; ++pass) {
    for (std::size_t y = 0; y < height; ++y) {
      std::size_t pixels = 0;
      for (std::size_t x = 0; x < width; ++x) {
        pixels += passes[y % 8][x % 8] == pass ? 1 : 0;
      }
      bytes += pixels == 0 ? 0 : 1 + (pixels * bits + 7) / 8;
    }
  }
  return bytes;
}

TEST(scanline_bytes_of_packed_and_interlaced_forms) {
  for (std::uint32_t width = 1; width < 18; ++width) {
    for (std::uint32_t height = 1; height < 11; ++height) {
      for (const std::uint8_t bits : {1, 4, 16}) {
        in_case("width, height, bits", {width, height, bits});
        CHECK(parse(file_with(header_chunk(width, height, bits, 0))).scanline_bytes() ==
              height * (1 + (std::size_t{width} * bits + 7) / 8));
        CHECK(parse(file_with(header_chunk(width, height, bits, 0, 1))).scanline_bytes() ==
              plain_interlaced_bytes(width, height, bits));
      }
    }
  }
}

} // namespace
} // namespace cseval::test
