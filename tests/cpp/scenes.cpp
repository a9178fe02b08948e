#include "scenes.hpp"

#include "array_runs.hpp"
#include "png_runs.hpp"

#include <algorithm>
#include <stdexcept>

namespace cseval::test {
namespace {

// Draws mostly from a few close values. That often gives ties in the Paeth filter, and pixels that
// differ in only one byte.
std::uint8_t awkward_byte(Random &random) {
  constexpr std::array<std::uint8_t, 8> bytes{0, 0, 1, 2, 3, 127, 128, 255};
  return random.below(4) == 0 ? random.byte() : bytes[random.below(bytes.size())];
}

// Makes each row a copy of the one above, and paints over it about one stroke of up to `longest`
// pixels for every `spacing` pixels.
void paint_strokes(Bytes &pixels, const Shape &shape, std::size_t spacing, std::size_t longest,
                   Random &random) {
  for (std::size_t y = 0; y < shape.height; ++y) {
    std::uint8_t *row = pixels.data() + y * shape.row_bytes();
    if (y > 0) {
      std::copy_n(row - shape.row_bytes(), shape.row_bytes(), row);
    }
    for (std::size_t x = random.below(spacing); x < shape.width; x += random.below(2 * spacing)) {
      const std::size_t end = std::min(shape.width, x + 1 + random.below(longest));
      for (std::size_t byte = 0; byte < shape.pixel_bytes; ++byte) {
        const std::uint8_t value = awkward_byte(random);
        for (std::size_t i = x; i < end; ++i) {
          row[i * shape.pixel_bytes + byte] = value;
        }
      }
    }
  }
}

// Overwrites about half of the image with noise, in parts from a few pixels to a few rows long.
void add_noise(Bytes &pixels, const Shape &shape, Random &random) {
  const std::size_t longest = 4 * shape.row_bytes();
  for (std::size_t at = random.below(longest); at < pixels.size(); at += random.below(longest)) {
    for (const std::size_t end = std::min(pixels.size(), at + random.below(longest)); at < end;) {
      pixels[at++] = random.byte();
    }
  }
}

} // namespace

Bytes scene(Content content, const Shape &shape, Random &random) {
  Bytes pixels(shape.height * shape.row_bytes(), content == Content::full ? 255 : 0);
  if (content == Content::regions || content == Content::half_noise) {
    paint_strokes(pixels, shape, 150, 120, random);
  }
  if (content == Content::specks) {
    paint_strokes(pixels, shape, 40, 3, random);
  } else if (content == Content::half_noise) {
    add_noise(pixels, shape, random);
  } else if (content == Content::noise) {
    std::generate(pixels.begin(), pixels.end(), [&] { return random.byte(); });
  }
  return pixels;
}

Bytes row_filters(std::size_t mix, std::size_t rows, Random &random) {
  Bytes filters(rows, static_cast<std::uint8_t>(mix));
  for (std::uint8_t &filter : filters) {
    if (mix == any_filters) {
      filter = static_cast<std::uint8_t>(random.below(5));
    } else if (mix == usual_filters) {
      filter = static_cast<std::uint8_t>(1U << random.below(3));
    }
  }
  return filters;
}

LabelMap decoded(const Bytes &pixels, const Shape &shape, Random &random) {
  const Bytes lines = filtered(pixels, shape, row_filters(any_filters, shape.height, random));
  auto map = decode_scanlines(png_for(lines, shape), lines.data(), lines.size());
  if (!map) {
    throw std::runtime_error("valid scanlines were not decoded");
  }
  return std::move(*map);
}

LabelMap map_of(const Values &values, std::size_t width) {
  return array_to_runs({reinterpret_cast<const std::uint8_t *>(values.data()), width,
                        values.size() / width, static_cast<std::ptrdiff_t>(4 * width), 4, 4, true});
}

} // namespace cseval::test
