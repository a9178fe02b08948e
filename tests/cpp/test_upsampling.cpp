// The oracle enlarges every class at every pixel. The logits are small integers, so that ties are
// common.
#include "bilinear_grid.hpp"
#include "plain_maps.hpp"
#include "scenes.hpp"
#include "testing.hpp"
#include "upsampling.hpp"

#include <algorithm>
#include <limits>

namespace cseval::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

struct Planes {
  std::size_t classes;
  std::size_t width;
  std::size_t height;
  std::vector<float> values;

  // Reads past the last row or column as that row or column, and infinity as a huge number.
  [[nodiscard]] double at(std::size_t index, std::size_t x, std::size_t y) const {
    const std::size_t row = index * height + std::min(y, height - 1);
    return std::clamp<double>(values[row * width + std::min(x, width - 1)], -0x1p30, 0x1p30);
  }
  [[nodiscard]] LogitsView view() const {
    const auto row_bytes = static_cast<std::ptrdiff_t>(width * sizeof(float));
    const ArrayView plane{reinterpret_cast<const std::uint8_t *>(values.data()),
                          width,
                          height,
                          row_bytes,
                          sizeof(float),
                          sizeof(float),
                          true};
    return {plane, classes, row_bytes * static_cast<std::ptrdiff_t>(height), 0x7F800000};
  }
};

// One class leads on the left, and the right is noise.
Planes random_planes(std::size_t classes, std::size_t width, std::size_t height, Random &random) {
  Planes planes{classes, width, height, std::vector<float>(classes * width * height)};
  const std::size_t leader = random.below(classes);
  for (std::size_t i = 0; i < planes.values.size(); ++i) {
    const bool leads = i / (width * height) == leader && i % width < width / 2;
    planes.values[i] = static_cast<float>(random.below(7) + (leads ? 6 : 0)) - 3;
  }
  return planes;
}

Values plain_labels(const Planes &planes, std::size_t width, std::size_t height, bool align) {
  const AxisBlend columns = axis_blend(planes.width, width, align);
  const AxisBlend rows = axis_blend(planes.height, height, align);
  Values labels;
  std::vector<double> scores(planes.classes);
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      for (std::size_t index = 0; index < planes.classes; ++index) {
        const auto along = [&](std::size_t row) {
          return planes.at(index, columns.before[x], row) * (1 - columns.weights[x]) +
                 planes.at(index, columns.before[x] + 1, row) * columns.weights[x];
        };
        scores[index] = along(rows.before[y]) * (1 - rows.weights[y]) +
                        along(rows.before[y] + 1) * rows.weights[y];
      }
      const auto best = std::max_element(scores.begin(), scores.end());
      labels.push_back(static_cast<std::uint32_t>(best - scores.begin()));
    }
  }
  return labels;
}

TEST_CASE("an axis is blended by either corner rule") {
  const AxisBlend centres = axis_blend(2, 4, false);
  REQUIRE(centres.before == std::vector<std::size_t>{0, 0, 0, 1});
  REQUIRE(centres.weights == std::vector<float>{0, 0.25F, 0.75F, 0});
  const AxisBlend corners = axis_blend(2, 5, true);
  REQUIRE(corners.before == std::vector<std::size_t>{0, 0, 0, 0, 1});
  REQUIRE(corners.weights == std::vector<float>{0, 0.25F, 0.5F, 0.75F, 0});
}

TEST_CASE("tiles stay within the logits and their own weights") {
  for (const std::size_t pixels : {std::size_t{1}, std::size_t{9}, std::size_t{257}, max_side}) {
    for (const std::size_t logits :
         {std::size_t{1}, pixels / 3 + 1, pixels - pixels / 200, pixels}) {
      for (const bool align : {false, true}) {
        INFO(logits, " to ", pixels);
        const std::vector<TileColumn> tiles = tile_columns(logits, pixels, align);
        REQUIRE(std::all_of(tiles.begin(), tiles.end(), [&](const TileColumn &tile) {
          return tile.columns <= simd::max_tile_columns &&
                 tile.first_column + tile.columns <= logits;
        }));
      }
    }
  }
}

TEST_CASE("upsampled runs hold the first best class") {
  Random random(1);
  for (int turn = 0; turn < 200; ++turn) {
    const std::size_t classes = 1 + random.below(20);
    const std::size_t small_width = 1 + random.below(14);
    Planes planes = random_planes(classes, small_width, 1 + random.below(4), random);
    for (float &value : planes.values) {
      if (turn % 3 == 0 && random.below(4) == 0) {
        value = random.below(4) == 0 ? infinity : -infinity;
      }
    }
    // Growing by a power of two leaves nothing to round, so the labels must be equal.
    const bool align = turn % 2 == 0;
    const auto grown = [&](std::size_t side) {
      const std::size_t doublings = random.below(6);
      return align ? ((side - 1) << doublings) + 1 : side << doublings;
    };
    const std::size_t width = grown(planes.width);
    const std::size_t height = grown(planes.height);
    INFO("turn ", turn);
    REQUIRE(map_holds(upsampled_runs(planes.view(), width, height, align, 1),
                      plain_labels(planes, width, height, align)));
  }
}

TEST_CASE("upsampling refuses NaN and shrinking") {
  Random random(2);
  Planes planes = random_planes(3, 5, 4, random);
  REQUIRE_REFUSED(upsampled_runs(planes.view(), 4, 9, false, 1), "is larger");
  planes.values.back() = std::numeric_limits<float>::quiet_NaN();
  REQUIRE_REFUSED(upsampled_runs(planes.view(), 20, 16, false, 1), "holds NaN");
}

TEST_CASE("threads upsample bands of rows" * doctest::test_suite("threads")) {
  Random random(3);
  Planes planes = random_planes(19, 300, 141, random);
  for (const std::size_t growth : {1, 2}) {
    const LabelMap alone = upsampled_runs(planes.view(), 300 * growth, 141 * growth, false, 1);
    Values expected(alone.area());
    alone.expand(expected.data());
    REQUIRE(
        map_holds(upsampled_runs(planes.view(), 300 * growth, 141 * growth, false, 3), expected));
  }
  planes.values.back() = std::numeric_limits<float>::quiet_NaN();
  REQUIRE_REFUSED(upsampled_runs(planes.view(), 600, 282, false, 3), "holds NaN");
}

} // namespace
} // namespace cseval::test
