#include "plain_maps.hpp"
#include "png_runs.hpp"
#include "scenes.hpp"
#include "testing.hpp"

#include <algorithm>

namespace cseval::test {
namespace {

std::optional<LabelMap> decode(const Png &png, const Bytes &lines) {
  return decode_scanlines(png, lines.data(), lines.size());
}

void check_decodes(const Bytes &lines, const Shape &shape, const Bytes &pixels) {
  const auto map = decode(png_for(lines, shape), lines);
  REQUIRE(map.has_value());
  REQUIRE(map_holds(*map, values_of(pixels, shape.pixel_bytes)));
}

void check_scene(const Shape &shape, Content content, std::size_t mix, Random &random) {
  INFO("width ", shape.width, ", height ", shape.height, ", bytes ", shape.pixel_bytes,
       ", content ", content, ", filters ", mix);
  const Bytes pixels = scene(content, shape, random);
  check_decodes(filtered(pixels, shape, row_filters(mix, shape.height, random)), shape, pixels);
}

// The rows in the last kilobyte of an image are decoded from a copy. These images have several
// kilobytes, so that they have rows of both kinds.
TEST_CASE("every filter is decoded on every kind of content") {
  Random random(1);
  for (const std::size_t bytes : {1, 2, 3, 4}) {
    for (const std::size_t width : {1, 2, 21, 64, 65, 341, 1025}) {
      for (const Content content : all_contents) {
        for (std::size_t mix = 0; mix <= usual_filters; ++mix) {
          check_scene({width, 4 + 3000 / (width * bytes + 1), bytes}, content, mix, random);
        }
      }
    }
  }
}

TEST_CASE("tiny images are decoded") {
  Random random(2);
  for (const std::size_t bytes : {1, 2, 3, 4}) {
    for (std::size_t width = 1; width <= 9; ++width) {
      for (std::size_t height = 1; height <= 4; ++height) {
        for (std::size_t mix = 0; mix <= usual_filters; ++mix) {
          check_scene({width, height, bytes}, Content::half_noise, mix, random);
        }
      }
    }
  }
}

TEST_CASE("images of several strips are decoded") {
  Random random(3);
  for (std::size_t turn = 0; turn < 48; ++turn) {
    const std::size_t bytes = 1 + turn % 4;
    const std::size_t width = 1 + random.below(std::size_t{2} << random.below(13));
    const Content content = all_contents[2 + turn / 4 % 3];
    check_scene({width, 4 + 50000 / (width * bytes), bytes}, content,
                turn < 12 ? any_filters : usual_filters, random);
  }
}

TEST_CASE("the widest and the tallest images are decoded") {
  Random random(4);
  check_scene({max_side, 4, 1}, Content::half_noise, usual_filters, random);
  check_scene({max_side, 3, 4}, Content::regions, 4, random);
  check_scene({max_side - 1, 3, 3}, Content::specks, 2, random);
  check_scene({1, max_side, 1}, Content::regions, usual_filters, random);
  check_scene({2, max_side, 2}, Content::regions, usual_filters, random);
}

// Random residuals are valid, though no label image looks like them. Three regions often meet in
// them, which is the rare case of the Paeth filter.
TEST_CASE("arbitrary sparse residuals are decoded") {
  Random random(5);
  for (std::size_t turn = 0; turn < 140; ++turn) {
    INFO("turn ", turn);
    const Shape shape{20 + random.below(150), 60, 1 + turn % 4};
    const Bytes filters = row_filters(turn % 7, shape.height, random);
    Bytes lines(shape.height * shape.stride());
    for (std::size_t at = 0; at < lines.size(); at += random.below(40 + 4 * turn)) {
      lines[at] = static_cast<std::uint8_t>(random.below(7) - 3);
    }
    for (std::size_t y = 0; y < shape.height; ++y) {
      lines[y * shape.stride()] = filters[y];
    }
    check_decodes(lines, shape, unfiltered(lines, shape));
  }
}

TEST_CASE("the checksum is right when every residual is 255") {
  for (const Shape shape : {Shape{max_side, 3, 4}, Shape{1, 40000, 1}, Shape{2048, 40, 2}}) {
    INFO("width ", shape.width);
    Bytes lines(shape.height * shape.stride(), 255);
    for (std::size_t y = 0; y < shape.height; ++y) {
      lines[y * shape.stride()] = y % 2 == 0 ? 2 : 4;
    }
    check_decodes(lines, shape, unfiltered(lines, shape));
  }
}

TEST_CASE("any changed byte fails the checksum") {
  Random random(6);
  for (const std::size_t bytes : {1, 2, 3, 4}) {
    const Shape shape{140 / bytes, 14, bytes};
    Bytes lines = filtered(scene(Content::regions, shape, random), shape,
                           row_filters(usual_filters, shape.height, random));
    const Png png = png_for(lines, shape);
    for (std::size_t at = 0; at < lines.size(); ++at) {
      INFO("bytes ", bytes, ", at ", at);
      const std::uint8_t original = lines[at];
      const std::size_t choices = at % shape.stride() == 0 ? 5 : 256;
      lines[at] = static_cast<std::uint8_t>((original + 1 + random.below(choices - 1)) % choices);
      REQUIRE_FALSE(decode(png, lines));
      lines[at] = original;
    }
    REQUIRE(decode(png, lines).has_value());
  }
}

TEST_CASE("an unknown filter is refused in any row") {
  const Shape shape{100, 30, 1};
  for (std::size_t y = 0; y < shape.height; ++y) {
    Bytes filters(shape.height, 2);
    filters[y] = y % 2 == 0 ? 5 : 255;
    const Bytes lines = filtered(Bytes(shape.width * shape.height), shape, filters);
    REQUIRE_REFUSED(decode(png_for(lines, shape), lines), "unknown filter; write or copy it again");
  }
}

TEST_CASE("wrong sizes and rare forms give nothing") {
  const Shape shape{3, 2, 1};
  for (const std::size_t size : {0, 7, 9}) {
    REQUIRE_FALSE(decode(png_for(Bytes(size), shape), Bytes(size)));
  }
  std::vector<Png> rare(6, png_for(Bytes(8), shape));
  rare[0].interlaced = true;
  rare[1].animated = true;
  rare[2].bit_depth = 4;
  rare[3].color_type = ColorType::grey_alpha;
  rare[4].color_type = ColorType::rgb;
  rare[4].bit_depth = 16;
  rare[5].stream[1] = 0xBB; // a preset dictionary
  for (const Png &png : rare) {
    REQUIRE_FALSE(is_common_form(png));
    REQUIRE_FALSE(decode(png, Bytes(png.scanline_bytes())));
  }
}

TEST_CASE("packed indices are taken from the high bits down") {
  for (const unsigned bits : {1, 2, 4}) {
    for (const std::uint32_t width : {1, 7, 33, 700}) {
      INFO("bits ", bits, ", width ", width);
      const std::size_t stride = 1 + (width * bits + 7) / 8;
      Bytes lines(3 * stride);
      for (std::size_t i = 0; i < lines.size(); ++i) {
        // The middle row is noise, and the others alternate between bytes of 0 and of 255.
        const std::size_t byte = i / stride == 1 ? i * 37 : i / 9 % 2 * 255;
        lines[i] = static_cast<std::uint8_t>(i % stride == 0 ? 0 : byte);
      }
      Png png = png_for(lines, {static_cast<std::uint32_t>(stride - 1), 3, 1});
      png.width = width;
      png.bit_depth = static_cast<std::uint8_t>(bits);
      png.color_type = ColorType::palette;
      const std::optional<LabelMap> map = decode(png, lines);
      std::vector<std::uint32_t> pixels(std::size_t{3} * width);
      REQUIRE(map.has_value());
      map->expand(pixels.data());
      for (std::size_t at = 0; at < pixels.size(); ++at) {
        const std::size_t bit = at % width * bits;
        const auto shifted =
            static_cast<std::uint8_t>(lines[at / width * stride + 1 + bit / 8] << bit % 8);
        REQUIRE((pixels[at] >> 24) == static_cast<std::uint32_t>(shifted >> (8 - bits)));
      }
    }
  }
}

TEST_CASE("a palette gives index and color") {
  const Bytes lines{0, 0, 1, 2, 255};
  Png png = png_for(lines, {4, 1, 1});
  png.color_type = ColorType::palette;
  png.palette = {1, 2, 3, 4, 5, 6};
  const auto map = decode(png, lines);
  REQUIRE(map.has_value());
  REQUIRE(map_holds(*map, {0x030201, 0x01060504, 0x02000000 | no_color, 0xFF000000 | no_color}));
}

TEST_CASE("noise is stored as one dense run") {
  Random random(7);
  const Shape shape{300, 40, 1};
  REQUIRE(decoded(scene(Content::noise, shape, random), shape, random).run_count() == 1);
}

TEST_CASE("empty rows may come before and after rows of any kind") {
  Random random(20);
  for (std::size_t turn = 0; turn < 120; ++turn) {
    INFO("turn ", turn);
    const Shape shape{1 + random.below(400), 60, 1 + turn % 4};
    Bytes pixels = scene(all_contents[2 + turn / 4 % 4], shape, random);
    Bytes filters = row_filters(any_filters, shape.height, random);
    bool is_empty = random.below(2) == 0;
    for (std::size_t y = 0; y < shape.height; ++y) {
      is_empty = is_empty != (random.below(4) == 0);
      if (is_empty) {
        std::fill_n(&pixels[y * shape.row_bytes()], shape.row_bytes(), 0);
        filters[y] = 0;
      }
    }
    check_decodes(filtered(pixels, shape, filters), shape, pixels);
  }
}

} // namespace
} // namespace cseval::test
