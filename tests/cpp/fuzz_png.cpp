// A libFuzzer target for the PNG code. Random bytes would almost never pass a checksum, so the
// input is not used as a file. It is read as a recipe, either for a nearly valid file or for
// scanlines with a correct checksum, and so needs no seed files. The scanlines must decode and
// count exactly as they do in the oracles of plain_png.hpp and plain_maps.hpp.
#include "overlap_counter.hpp"
#include "plain_maps.hpp"
#include "png_runs.hpp"
#include "simd/simd.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace cseval::test {
namespace {

// Hands out the fuzzer's input in order, and zeros once it is used up.
class Recipe {
public:
  Recipe(const std::uint8_t *data, std::size_t size) : next_(data), end_(data + size) {}

  [[nodiscard]] bool empty() const { return next_ == end_; }
  std::uint8_t byte() { return empty() ? 0 : *next_++; }
  // Returns a number of 1 to `bytes` bytes. The length is chosen first, so small numbers are
  // common.
  std::uint32_t number(unsigned bytes) {
    std::uint32_t value = 0;
    for (unsigned left = byte() % bytes + 1; left > 0; --left) {
      value = value << 8 | byte();
    }
    return value;
  }
  Bytes bytes(std::size_t size) {
    Bytes taken(size);
    std::generate(taken.begin(), taken.end(), [this] { return byte(); });
    return taken;
  }

private:
  const std::uint8_t *next_;
  const std::uint8_t *end_;
};

void require(bool is_true, const char *claim) {
  if (!is_true) {
    std::fprintf(stderr, "not true on %s: %s\n", simd::active().name, claim);
    std::abort();
  }
}

// A file may be refused, but one that is accepted must have a size that is safe to decode.
void parse(const Bytes &file, const Crc32 &checksum) {
  Png png;
  try {
    png = parse_png(file.data(), file.size(), checksum);
  } catch (const std::invalid_argument &) {
    return;
  }
  require(png.width > 0 && png.height > 0 && png.width <= max_pixels / png.height, "size is sane");
  require(png.scanline_bytes() <= 1032 * file.size(), "the file could hold its scanlines");
  if (png.scanline_bytes() <= 1U << 16) {
    const Bytes zeros(png.scanline_bytes());
    decode_scanlines(png, zeros.data(), zeros.size());
  }
}

void fuzz_container(Recipe &recipe) {
  constexpr std::array types{"IDAT", "PLTE", "tRNS", "acTL", "IHDR", "IEND", "tEXt", "ABCD"};
  const std::uint32_t width = recipe.number(4);
  const std::uint32_t height = recipe.number(4);
  const Bytes form = recipe.bytes(3);
  std::vector<PlainChunk> chunks{
      header_chunk(width, height, 1U << form[0] % 6, form[1] % 8, form[2] % 3)};
  for (int left = recipe.byte() % 6; left > 0; --left) {
    chunks.push_back({types[recipe.byte() % types.size()], recipe.bytes(recipe.number(2) % 800)});
  }
  chunks.push_back({"IDAT", {0x78, 0x9C, 0, 0, 0, 0, 0, 1}});
  chunks.push_back({"IEND", {}});
  Bytes file = file_of(chunks);
  parse(file, crc32);

  const std::size_t kept = file.size() - recipe.number(2) % file.size();
  while (!recipe.empty()) {
    const std::size_t at = recipe.number(2) % file.size();
    file[at] = recipe.byte();
  }
  // This checksum function returns whatever the chunk states, so that the damage gets past the
  // check and reaches the code behind it.
  parse(Bytes(file.data(), file.data() + kept), [](const std::uint8_t *bytes, std::size_t size) {
    std::uint32_t stated = 0;
    for (std::size_t i = size; i < size + 4; ++i) {
      stated = stated << 8 | bytes[i];
    }
    return stated;
  });
}

// Returns scanlines that are mostly zeros, as those of label files are. Noise alone would never
// reach the code that decodes a row at its marks.
Bytes scanlines_from(Recipe &recipe, const Shape &shape) {
  const Bytes filters = recipe.bytes(1 + recipe.byte() % 8);
  Bytes lines(shape.height * shape.stride());
  std::size_t at = 0;
  for (std::size_t strokes = recipe.byte(); strokes > 0 && !recipe.empty(); --strokes) {
    at += recipe.number(2);
    const std::size_t length = recipe.number(2) % 1024;
    const std::uint8_t first = recipe.byte();
    const std::uint8_t slope = recipe.byte();
    for (std::size_t i = 0; i <= length; ++i) {
      lines[at++ % lines.size()] = static_cast<std::uint8_t>(first + i * slope);
    }
  }
  for (std::size_t y = 0; y < shape.height; ++y) {
    const std::uint8_t filter = filters[y % filters.size()];
    lines[y * shape.stride()] = filter == 255 ? filter : filter % 5;
  }
  return lines;
}

// Returns the map, or nothing if the scanlines were rightly refused for an unknown filter.
std::optional<LabelMap> decode_on_every_back_end(const Bytes &lines, const Shape &shape,
                                                 const Values &expected) {
  bool has_unknown_filter = false;
  for (std::size_t at = 0; at < lines.size(); at += shape.stride()) {
    has_unknown_filter = has_unknown_filter || lines[at] > 4;
  }
  const Png png = png_for(lines, shape);
  std::optional<LabelMap> map;
  for (const auto *backend = simd::available(); *backend != nullptr; ++backend) {
    simd::select((*backend)->name);
    try {
      map = decode_scanlines(png, lines.data(), lines.size());
      require(!has_unknown_filter && map && map_holds(*map, expected),
              "the pixels are the oracle's");
    } catch (const std::invalid_argument &) {
      require(has_unknown_filter, "only an unknown filter is refused");
    }
  }
  return map;
}

void fuzz_scanlines(Recipe &recipe) {
  const std::size_t width = 1 + recipe.number(2) % 1500;
  const std::size_t height = 1 + (1500 / width + recipe.number(2)) % (4 + 6000 / width);
  const std::size_t layer_count = 1 + recipe.byte() % 3;
  std::array<std::optional<LabelMap>, 3> maps;
  Layers layers{};
  std::vector<Values> values;
  for (std::size_t i = 0; i < layer_count; ++i) {
    const Shape shape{width, height, std::size_t{1} + recipe.byte() % 4};
    const Bytes lines = scanlines_from(recipe, shape);
    values.push_back(values_of(unfiltered(lines, shape), shape.pixel_bytes));
    std::optional<LabelMap> &map = maps[i];
    map = decode_on_every_back_end(lines, shape, values.back());
    if (!map) {
      return;
    }
    layers[i] = &*map;
  }
  require(count_overlaps(layers).rows() == plain_overlaps(values), "the counts are the oracle's");
}

} // namespace
} // namespace cseval::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  cseval::test::Recipe recipe(data, size);
  if (recipe.byte() % 2 == 0) {
    cseval::test::fuzz_scanlines(recipe);
  } else {
    cseval::test::fuzz_container(recipe);
  }
  return 0;
}
