#include "array_runs.hpp"
#include "plain_maps.hpp"
#include "scenes.hpp"
#include "testing.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace cseval::test {
namespace {

using Numbers = std::vector<std::int64_t>;

struct ItemType {
  std::size_t bytes;
  bool is_signed;

  [[nodiscard]] std::int64_t highest() const {
    return (std::int64_t{1} << std::min<std::size_t>(31, 8 * bytes - (is_signed ? 1 : 0))) - 1;
  }
  [[nodiscard]] std::int64_t lowest() const {
    return is_signed ? -highest() - (bytes < 4 ? 1 : 0) : 0;
  }
};
constexpr std::array<ItemType, 8> item_types{
    {{1, false}, {1, true}, {2, false}, {2, true}, {4, false}, {4, true}, {8, false}, {8, true}}};

// Lays the numbers out with the given steps, which count items, and checks the map of that array.
// The array starts at an odd address and ends where its buffer does, so that the sanitizers catch
// an aligned load or a read past the end.
void check_layout(const Numbers &numbers, std::ptrdiff_t width, ItemType type,
                  std::ptrdiff_t row_step, std::ptrdiff_t column_step) {
  const auto height = static_cast<std::ptrdiff_t>(numbers.size()) / width;
  const auto item = static_cast<std::ptrdiff_t>(type.bytes);
  const std::ptrdiff_t down = (height - 1) * row_step;
  const std::ptrdiff_t across = (width - 1) * column_step;
  const std::ptrdiff_t span = std::abs(down) + std::abs(across);
  Bytes buffer(1 + (span + 1) * item, 0xEE);
  std::uint8_t *origin = &buffer[1 + (span - down - across) / 2 * item];
  const auto place = [&](std::ptrdiff_t at) {
    return origin + (at / width * row_step + at % width * column_step) * item;
  };
  for (std::ptrdiff_t at = 0; at < width * height; ++at) {
    std::memcpy(place(at), &numbers[at], type.bytes);
  }
  const LabelMap map =
      array_to_runs({origin, static_cast<std::size_t>(width), static_cast<std::size_t>(height),
                     row_step * item, column_step * item, type.bytes, type.is_signed});
  REQUIRE(map_holds(map, Values(numbers.begin(), numbers.end())));
}

TEST_CASE("arrays of every integer type and memory layout are read") {
  Random random(1);
  for (const ItemType type : item_types) {
    for (const std::size_t width : {1, 67, 2049}) {
      for (const Content content : {Content::regions, Content::half_noise, Content::noise}) {
        INFO("bytes ", type.bytes, ", signed ", type.is_signed, ", width ", width, ", content ",
             content);
        const Shape shape{width, 2 + 4500 / width, 1};
        const Bytes pixels = scene(content, shape, random);
        Numbers numbers(pixels.begin(), pixels.end());
        for (std::int64_t &number : numbers) {
          number &= type.highest();
        }
        // A single value that does not fit in a byte must keep its piece from becoming dense
        // pixels.
        for (const std::int64_t wide : {type.lowest(), type.highest()}) {
          numbers[random.below(numbers.size())] = wide;
        }
        const auto columns = static_cast<std::ptrdiff_t>(width);
        check_layout(numbers, columns, type, columns, 1);
        check_layout(numbers, columns, type, columns + 3, 1);
        check_layout(numbers, columns, type, -columns, 1);
        check_layout(numbers, columns, type, 2 * columns, -2);
        check_layout(numbers, columns, type, 1, static_cast<std::ptrdiff_t>(shape.height));
      }
    }
  }
}

TEST_CASE("arrays with a stride of zero are read") {
  for (const ItemType type : item_types) {
    check_layout({1, 2, 3, 1, 2, 3}, 3, type, 0, 1);
    check_layout({1, 1, 1, 2, 2, 2}, 3, type, 1, 0);
    check_layout(Numbers(5000, 7), 2500, type, 0, 0);
  }
}

TEST_CASE("noisy values that do not fit in a byte are kept whole") {
  for (const std::int64_t value : {255, 256, -1}) {
    Numbers numbers(100);
    for (std::size_t at = 0; at < numbers.size(); at += 2) {
      numbers[at] = value;
    }
    check_layout(numbers, 100, {2, true}, 100, 1);
  }
}

TEST_CASE("values out of range are never wrapped") {
  constexpr std::int64_t limit = std::int64_t{1} << 31;
  const std::vector<std::pair<ItemType, std::int64_t>> cases{
      {{4, false}, limit},
      {{4, false}, 2 * limit - 1},
      {{4, true}, -limit},
      {{8, true}, limit},
      {{8, true}, -limit},
      {{8, true}, 2 * limit + 7},
      {{8, false}, 2 * limit + 7},
      {{8, false}, -1},
      {{8, true}, std::numeric_limits<std::int64_t>::min()}};
  Random random(2);
  for (const auto &entry : cases) {
    // INFO captures its arguments, which C++17 does not allow for structured bindings.
    const ItemType type = entry.first;
    const std::int64_t value = entry.second;
    for (const std::size_t at : {0, 1, 2047, 2048, 2999}) {
      for (const std::size_t variety : {1, 200}) {
        INFO("bytes ", type.bytes, ", at ", at, ", variety ", variety);
        Numbers numbers(3000);
        std::generate(numbers.begin(), numbers.end(), [&] { return 7 + random.below(variety); });
        numbers[at] = value;
        REQUIRE_REFUSED(check_layout(numbers, 3000, type, 3000, 1), "not an id");
      }
    }
  }
}

TEST_CASE("impossible arrays are refused") {
  const Bytes bytes(12);
  const auto convert = [&](std::size_t width, std::size_t height, std::size_t item_bytes) {
    return array_to_runs({bytes.data(), width, height, 0, 0, item_bytes, false});
  };
  REQUIRE_REFUSED(convert(0, 1, 1), "no pixels");
  REQUIRE_REFUSED(convert(max_side, max_side, 1), "limit");
  REQUIRE_REFUSED(convert((std::size_t{1} << 32) + 1, 1, 1), "limit");
  REQUIRE_REFUSED(convert(1, 1, 3), "unknown size");
  for (const std::size_t size : {0, 4, 7, 10}) {
    REQUIRE_REFUSED(colors_to_runs(bytes.data(), size, 2, 1), "three or four");
  }
}

TEST_CASE("colors give the values of a png file") {
  Random random(3);
  for (const std::size_t bytes : {3, 4}) {
    for (const std::size_t width : {1, 16, 22, 345}) {
      for (const Content content : all_contents) {
        INFO("bytes ", bytes, ", width ", width, ", content ", content);
        const Bytes pixels = scene(content, {width, 5, bytes}, random);
        REQUIRE(map_holds(colors_to_runs(pixels.data(), pixels.size(), width, 5),
                          values_of(pixels, bytes)));
      }
    }
  }
}

TEST_CASE("flat regions in column order are transposed as runs") {
  Random random(20);
  for (std::size_t turn = 0; turn < 40; ++turn) {
    INFO("turn ", turn);
    const auto width = static_cast<std::ptrdiff_t>(1 + random.below(90));
    const auto height = static_cast<std::ptrdiff_t>(2 + random.below(150));
    Numbers numbers(width * height);
    for (std::ptrdiff_t at = 0; at < width * height; ++at) {
      numbers[at] = (at / width + at % width * static_cast<std::ptrdiff_t>(turn % 5)) / 40 % 3;
    }
    check_layout(numbers, width, item_types[turn % 8], 1, turn % 3 == 0 ? -height : height);
  }
}

} // namespace
} // namespace cseval::test
