#include "array_overlap.hpp"
#include "testing.hpp"

#include <algorithm>
#include <random>

namespace cseval::test {
namespace {

// The bits of a float, and its rank among the floats of the test. Equal floats have equal ranks.
template <class Int> struct RankedFloat {
  Int bits;
  int rank;
};

// Scores random logits against their own best classes, so that every pixel must agree. Then puts a
// NaN among them, which must be refused.
template <class Int>
void check_argmax(Int infinity, std::size_t classes, bool is_packed, std::size_t width,
                  std::size_t threads) {
  INFO("float bytes ", sizeof(Int), ", classes ", classes, ", packed ", is_packed, ", width ",
       width);
  constexpr auto sign = std::numeric_limits<Int>::min();
  const auto negative = [](Int bits) { return static_cast<Int>(bits | sign); };
  const Int finite = infinity / 2;
  // These are the floats most likely to be misordered: both infinities, an ordinary number of each
  // sign, the numbers nearest to zero, and both zeros.
  const std::vector<RankedFloat<Int>> floats{{negative(infinity), 0},
                                             {negative(finite), 1},
                                             {negative(1), 2},
                                             {sign, 3},
                                             {0, 3},
                                             {1, 4},
                                             {finite, 5},
                                             {infinity, 6}};
  const std::size_t pixel_step = is_packed ? classes : 1;
  const std::size_t class_step = is_packed ? 1 : width;
  std::minstd_rand random(classes);
  std::vector<Int> logits(classes * width);
  std::vector<std::uint16_t> best(width);
  for (std::size_t x = 0; x < width; ++x) {
    int best_rank = -1;
    for (std::size_t index = 0; index < classes; ++index) {
      const RankedFloat<Int> value = floats[random() % (1 + x % floats.size())];
      logits[x * pixel_step + index * class_step] = value.bits;
      best[x] = value.rank > best_rank ? static_cast<std::uint16_t>(index) : best[x];
      best_rank = std::max(best_rank, value.rank);
    }
  }
  const auto row_of = [width](const auto &items, std::size_t step) {
    const std::size_t bytes = sizeof items[0];
    const auto stride = static_cast<std::ptrdiff_t>(step * bytes);
    return ArrayView{reinterpret_cast<const std::uint8_t *>(items.data()),
                     width,
                     1,
                     stride * static_cast<std::ptrdiff_t>(width),
                     stride,
                     bytes,
                     false};
  };
  const LogitsView view{row_of(logits, pixel_step), classes,
                        static_cast<std::ptrdiff_t>(class_step * sizeof(Int)), infinity};
  const auto count = [&] {
    return count_array_overlaps({row_of(best, 1), view, std::nullopt}, threads);
  };
  const OverlapTable table = count();
  std::size_t agreed = 0;
  for (const Overlap &row : table.rows()) {
    agreed += row.gt == row.pred ? row.pixels : 0;
  }
  REQUIRE(agreed == width);
  logits[random() % logits.size()] = negative(infinity + 1);
  REQUIRE_REFUSED(count(), "pred holds NaN");
}

TEST_CASE("argmax takes the first best class") {
  for (const std::size_t classes : {1, 3, 8, 9, 16, 19, 24, 33, 34, 70, 300}) {
    for (const bool is_packed : {false, true}) {
      for (const std::size_t width : {1, 37, 2051}) {
        check_argmax<std::int16_t>(0x7C00, classes, is_packed, width, 1);
        check_argmax<std::int32_t>(0x7F800000, classes, is_packed, width, 1);
        check_argmax<std::int64_t>(0x7FF0000000000000, classes, is_packed, width, 1);
      }
    }
  }
}

TEST_CASE("threads share the bands of one array" * doctest::test_suite("threads")) {
  check_argmax<std::int32_t>(0x7F800000, 5, false, 200001, 3);
}

} // namespace
} // namespace cseval::test
