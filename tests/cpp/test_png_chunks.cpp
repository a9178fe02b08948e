#include "label_map.hpp"
#include "plain_png.hpp"
#include "testing.hpp"

#include <set>

namespace cseval::test {
namespace {

Png parse(const Bytes &file) { return parse_png(file.data(), file.size(), crc32); }

Bytes file_with(const PlainChunk &header, const std::vector<PlainChunk> &others = {}) {
  std::vector<PlainChunk> chunks{header};
  chunks.insert(chunks.end(), others.begin(), others.end());
  chunks.push_back({"IDAT", {0x78, 0x9C, 0, 0, 1, 2, 3, 4}});
  chunks.push_back({"IEND", {}});
  return file_of(chunks);
}

TEST_CASE("the oracle knows the standard crc") {
  const Bytes digits{'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  REQUIRE(crc32(digits.data(), digits.size()) == 0xCBF43926U);
}

TEST_CASE("chunks are read and joined") {
  Bytes file = file_of({header_chunk(5, 3, 8, 3),
                        {"PLTE", {1, 2, 3}},
                        {"tRNS", {9}},
                        {"tEXt", {'a', 0, 'b'}},
                        {"IDAT", {0x78, 0x9C, 7}},
                        {"IDAT", {}},
                        {"IDAT", {8, 1, 2, 3, 4}},
                        {"IEND", {}}});
  file.push_back(0); // Bytes after the last chunk must be ignored.
  const Png png = parse(file);
  REQUIRE(png.width == 5);
  REQUIRE(png.height == 3);
  REQUIRE(png.bit_depth == 8);
  REQUIRE(png.color_type == ColorType::palette);
  REQUIRE_FALSE(png.interlaced);
  REQUIRE_FALSE(png.animated);
  REQUIRE(png.palette == Bytes{1, 2, 3});
  REQUIRE(png.transparency == Bytes{9});
  REQUIRE(png.stream == Bytes{0x78, 0x9C, 7, 8, 1, 2, 3, 4});
  REQUIRE(png.has_plain_zlib_header());
  REQUIRE(png.stated_adler32() == 0x01020304);
}

TEST_CASE("a file that is cut anywhere or has any bit flipped is refused") {
  const Bytes file = file_with(header_chunk(5, 3, 8, 0), {{"tEXt", {'a', 0, 'b'}}});
  for (std::size_t at = 0; at < file.size(); ++at) {
    INFO("at ", at);
    REQUIRE_REFUSED(parse(Bytes(file.data(), file.data() + at)), "is cut short");
    for (unsigned bit = 0; bit < 8; ++bit) {
      Bytes flipped = file;
      flipped[at] ^= 1U << bit;
      REQUIRE_REFUSED(parse(flipped), "is ");
    }
  }
}

TEST_CASE("the message for a broken file ends with the remedy") {
  const PlainChunk header = header_chunk(2, 2, 8, 0);
  REQUIRE_THROWS_WITH(parse(file_of({header})),
                      "is cut short: it ends before its last chunk; write or copy it again");
  REQUIRE_THROWS_WITH(parse(file_of({header, {"IEND", {}}})),
                      "is cut short: it has too few rows; write or copy it again");
  REQUIRE_THROWS_WITH(parse(file_with({"IHDR", {}})),
                      "is damaged: its header is not valid; write or copy it again");
  // An image without pixels was written as it was meant to be, so a new copy would not help.
  REQUIRE_THROWS_WITH(parse(file_with(header_chunk(0, 1, 8, 0))), "has no pixels");
}

TEST_CASE("only the standard depths are accepted") {
  const std::set<std::pair<int, int>> valid{{0, 1}, {0, 2},  {0, 4},  {0, 8}, {0, 16},
                                            {2, 8}, {2, 16}, {3, 1},  {3, 2}, {3, 4},
                                            {3, 8}, {4, 8},  {4, 16}, {6, 8}, {6, 16}};
  for (std::uint8_t type = 0; type < 9; ++type) {
    for (std::uint8_t depth = 0; depth < 34; ++depth) {
      INFO("colour type ", type, ", depth ", depth);
      const Bytes file = file_with(header_chunk(2, 2, depth, type));
      if (valid.count({type, depth}) == 0) {
        REQUIRE_REFUSED(parse(file), "header");
      } else {
        REQUIRE_NOTHROW(parse(file));
      }
    }
  }
}

TEST_CASE("bad structure is refused") {
  const PlainChunk header = header_chunk(2, 2, 8, 3);
  const PlainChunk palette{"PLTE", Bytes(3)};
  REQUIRE_REFUSED(parse(file_with(palette)), "header");
  REQUIRE_REFUSED(parse(file_with({"IHDR", {}})), "header");
  REQUIRE_REFUSED(parse(file_with(header_chunk(2, 2, 8, 0, 2))), "header");
  REQUIRE_REFUSED(parse(file_with(header, {header})), "unexpected IHDR");
  REQUIRE_REFUSED(parse(file_with(header, {{"ABCD", {}}})), "unexpected ABCD");
  REQUIRE_REFUSED(parse(file_with(header, {{"ab1d", {}}})), "no valid name");
  REQUIRE_REFUSED(parse(file_with(header, {{"PLTE", Bytes(4)}})), "palette");
  REQUIRE_REFUSED(parse(file_with(header, {{"PLTE", Bytes(771)}})), "palette");
  REQUIRE_REFUSED(parse(file_with(header, {palette, palette})), "palette");
  REQUIRE_REFUSED(parse(file_of({header, {"IEND", {}}})), "too few rows");
}

TEST_CASE("false sizes are refused") {
  REQUIRE_REFUSED(parse(file_with(header_chunk(0, 1, 8, 0))), "no pixels");
  REQUIRE_REFUSED(parse(file_with(header_chunk(1, 0, 8, 0))), "no pixels");
  REQUIRE_REFUSED(parse(file_with(header_chunk(max_side + 1, 1, 8, 0))), "limit");
  REQUIRE_REFUSED(parse(file_with(header_chunk(1, max_side + 1, 8, 0))), "limit");
  REQUIRE_REFUSED(parse(file_with(header_chunk(8193, 8192, 8, 0))), "limit");
  REQUIRE_REFUSED(parse(file_with(header_chunk(65536, 65536, 8, 0))), "limit");
  REQUIRE_REFUSED(parse(file_with(header_chunk(8192, 8192, 8, 0))), "too few rows");
}

TEST_CASE("an animation has several frames") {
  for (const std::uint8_t frames : {1, 2}) {
    const PlainChunk control{"acTL", {0, 0, 0, frames, 0, 0, 0, 0}};
    REQUIRE(parse(file_with(header_chunk(2, 2, 8, 0), {control})).animated == (frames == 2));
  }
}

// Counts the bytes of an interlaced image from the specification's 8x8 pattern, which names the
// pass that each pixel belongs to.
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

TEST_CASE("scanline_bytes is right for packed and interlaced files") {
  for (std::uint32_t width = 1; width < 18; ++width) {
    for (std::uint32_t height = 1; height < 11; ++height) {
      for (const std::uint8_t bits : {1, 4, 16}) {
        INFO("width ", width, ", height ", height, ", bits ", bits);
        REQUIRE(parse(file_with(header_chunk(width, height, bits, 0))).scanline_bytes() ==
                height * (1 + (std::size_t{width} * bits + 7) / 8));
        REQUIRE(parse(file_with(header_chunk(width, height, bits, 0, 1))).scanline_bytes() ==
                plain_interlaced_bytes(width, height, bits));
      }
    }
  }
}

} // namespace
} // namespace cseval::test
