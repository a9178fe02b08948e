#include "array_runs.hpp"
#include "overlap_counter.hpp"
#include "plain_maps.hpp"
#include "scenes.hpp"
#include "simd/simd.hpp"
#include "testing.hpp"
#include "truth_layers.hpp"

#include <algorithm>
#include <numeric>

namespace cseval::test {
namespace {

// Compares the tables of the first layer, the first two and all three with the oracle's. Returns
// the number of rows in the last table.
std::size_t check_counts(const std::vector<LabelMap> &maps, const std::vector<Values> &values) {
  Layers layers{};
  std::vector<Values> plain_layers;
  std::vector<Overlap> expected;
  for (std::size_t i = 0; i < maps.size(); ++i) {
    layers[i] = &maps[i];
    plain_layers.push_back(values[i]);
    expected = plain_overlaps(plain_layers);
    REQUIRE(count_overlaps(layers).rows() == expected);
  }
  return expected.size();
}

std::vector<LabelMap> maps_of(const std::vector<Values> &values, std::size_t width) {
  std::vector<LabelMap> maps;
  maps.reserve(values.size());
  for (const Values &layer : values) {
    maps.push_back(map_of(layer, width));
  }
  return maps;
}

// Returns runs of up to `longest` pixels, whose values are among the first `variety` multiples of
// `step`.
Values random_runs(std::size_t size, std::size_t longest, std::size_t variety, std::size_t step,
                   Random &random) {
  Values values;
  while (values.size() < size) {
    const auto value = static_cast<std::uint32_t>(random.below(variety) * step);
    values.insert(values.end(), 1 + random.below(longest), value);
  }
  values.resize(size);
  return values;
}

TEST_CASE("every mix of flat and dense layers is counted") {
  Random random(1);
  constexpr std::array contents{Content::zeros, Content::regions, Content::half_noise,
                                Content::noise};
  for (std::size_t mix = 0; mix < 64; ++mix) {
    INFO("mix ", mix);
    const Shape shape{50 + random.below(100), 12, 1};
    std::vector<LabelMap> maps;
    std::vector<Values> values;
    for (const std::size_t choice : {mix % 4, mix / 4 % 4, mix / 16}) {
      const Bytes pixels = scene(contents[choice], shape, random);
      maps.push_back(decoded(pixels, shape, random));
      values.push_back(values_of(pixels, 1));
      if (random.below(3) == 0) {
        const Bytes colors = scene(Content::specks, {random.below(257), 1, 3}, random);
        maps.back().set_palette(colors.data(), colors.size() / 3);
        values.back() = through_palette(values.back(), colors);
      }
    }
    check_counts(maps, values);
  }
}

TEST_CASE("tiny maps are counted also where every layer is zero") {
  Random random(2);
  for (std::size_t turn = 0; turn < 200; ++turn) {
    INFO("turn ", turn);
    const std::size_t size = 1 + turn % 20;
    const auto layer = [&] { return random_runs(size, 4, 2, 1000, random); };
    const std::vector<Values> values{layer(), layer(), layer()};
    check_counts(maps_of(values, size), values);
  }
}

// With this many keys, some collide, also with the key (0, 0, 0), and some differ only in their
// instance.
TEST_CASE("a table may have more rows than the hash table has slots") {
  Random random(3);
  for (const std::size_t classes : {1, 3, 70}) {
    INFO("classes ", classes);
    const std::vector<Values> values{random_runs(30000, 3, classes, 257, random),
                                     random_runs(30000, 3, classes, 0x01000001, random),
                                     random_runs(30000, 3, 5000, 1001, random)};
    REQUIRE(check_counts(maps_of(values, 300), values) > 4096);
  }
}

TEST_CASE("a key that returns after a compaction is added to its row") {
  Random random(4);
  const std::vector<Values> values{random_runs(150000, 1, 20000, 7, random)};
  check_counts(maps_of(values, 500), values);
}

TEST_CASE("dense pixels are counted when there is no room for more histograms") {
  Random random(5);
  const std::vector<Values> values{random_runs(20000, 3, 50000, 3, random),
                                   random_runs(20000, 1, 19, 1, random),
                                   random_runs(20000, 1, 3, 1, random)};
  const std::vector<LabelMap> maps = maps_of(values, 200);
  REQUIRE_FALSE(has_dense_run(maps[0]));
  REQUIRE(has_dense_run(maps[1]));
  REQUIRE(has_dense_run(maps[2]));
  check_counts(maps, values);
}

TEST_CASE("a color equal to the dense value is a color") {
  Random random(6);
  Bytes colors(std::size_t{4} * 6000);
  for (std::size_t at = 3; at < colors.size(); at += 4) {
    colors[at] = at % 400 < 300 ? 0x80 : 0;
  }
  Values half_dense = random_runs(3000, 1, 19, 1, random);
  half_dense.resize(6000);
  std::vector<LabelMap> maps;
  maps.push_back(colors_to_runs(colors.data(), colors.size(), 100, 60));
  maps.push_back(map_of(half_dense, 100));
  maps.push_back(colors_to_runs(colors.data(), colors.size(), 100, 60));
  REQUIRE(maps[0].runs()[0].value == dense_value);
  REQUIRE(has_dense_run(maps[1]));
  check_counts(maps, {values_of(colors, 4), half_dense, values_of(colors, 4)});
}

TEST_CASE("the largest image is counted whole") {
  LabelMap map(8192, max_pixels / 8192);
  Run *run = map.reserve_runs(1);
  *run = {0, 7};
  map.commit_runs(run + 1);
  map.finish();
  REQUIRE(count_overlaps({&map, &map, &map}).rows() == std::vector<Overlap>{{7, 7, 7, max_pixels}});
}

TEST_CASE("one row past the limit is refused") {
  if (&simd::active() != &simd::scalar) {
    return; // This test is slow, and the limit does not depend on the back end.
  }
  Values values(max_table_rows + 1024, 0);
  std::iota(values.begin(), values.begin() + max_table_rows + 1, 0);
  const LabelMap map = map_of(values, 1024);
  REQUIRE_REFUSED(count_overlaps({&map}), "too many distinct values");
}

TEST_CASE("layers that do not fit are refused") {
  const LabelMap wide = map_of(Values(6), 3);
  const LabelMap tall = map_of(Values(6), 2);
  const LabelMap taller = map_of(Values(8), 2);
  REQUIRE_REFUSED(count_overlaps({&wide, &tall}), "differ in size");
  REQUIRE_REFUSED(count_overlaps({&tall, &tall, &taller}), "differ in size");
  REQUIRE_REFUSED(count_overlaps({&wide, nullptr, &wide}), "need a prediction");
  REQUIRE_REFUSED(count_overlaps({nullptr, &wide}), "needs the truth");
}

TEST_CASE("a combined truth gives the same table") {
  const auto striped = [](std::uint32_t run, std::uint32_t values) {
    LabelMap map(61, 7);
    Run *next = map.reserve_runs(map.area());
    for (std::uint32_t start = 0; start < map.area(); start += run) {
      *next++ = {start, start % values};
    }
    map.commit_runs(next);
    map.finish();
    return map;
  };
  LabelMap labels = striped(9, 4);
  const std::array<std::uint8_t, 6> colors{1, 2, 3, 4, 5, 6};
  labels.set_palette(colors.data(), 2);
  const LabelMap pred = striped(5, 3);
  const LabelMap instances = striped(6, 7);
  const std::optional<LabelMap> both = combine_truth(labels, instances);
  REQUIRE(both.has_value());
  REQUIRE(count_overlaps({&*both, &pred, nullptr}).rows() ==
          count_overlaps({&labels, &pred, &instances}).rows());
}

TEST_CASE("labels are counted rightly whether or not they follow the instances") {
  Random random(20);
  for (std::size_t turn = 0; turn < 300; ++turn) {
    INFO("turn ", turn);
    const Values instances = random_runs(900, 60, 9, 500, random);
    Values labels = instances;
    for (std::uint32_t &value : labels) {
      value = value < 1000 ? value : value / 1000;
    }
    // Two turns in three change a few labels: in a run, at its border, or at an end of the image.
    const std::size_t at = turn % 5 == 0 ? 899 * (turn % 2) : random.below(900);
    const std::size_t changed = turn % 3 == 0 ? 0 : std::min(900 - at, 1 + random.below(3));
    const std::uint32_t other = turn % 3 == 1 ? 77 : labels[at == 0 ? 899 : at - 1];
    std::fill_n(&labels[at], changed, other);
    const Values pred = random_runs(900, turn % 4 == 0 ? 1 : 40, 5, 1, random);
    const std::vector<Values> values{labels, pred, instances};
    check_counts(maps_of(values, 90), values);
  }
}

TEST_CASE("a mask is counted without its background, and one counter serves many") {
  Random random(21);
  OverlapCounter counter;
  for (std::size_t turn = 0; turn < 200; ++turn) {
    INFO("turn ", turn);
    const Values truth = random_runs(6000, turn % 3 == 0 ? 1 : 50, 6, 1, random);
    Values mask = random_runs(6000, turn % 4 == 0 ? 1 : 80, 3, 100, random);
    std::fill_n(mask.begin(), random.below(3) * random.below(3001), 0);
    std::fill_n(mask.rbegin(), random.below(3) * random.below(3001), 0);
    std::vector<Overlap> expected = plain_overlaps({truth, mask});
    const auto is_outside = [](const Overlap &row) { return row.pred == 0; };
    expected.erase(std::remove_if(expected.begin(), expected.end(), is_outside), expected.end());
    REQUIRE(counter.count_mask(map_of(truth, 100), map_of(mask, 100)).rows() == expected);
  }
}

TEST_CASE("a mask with a palette keeps its background") {
  const LabelMap truth = map_of({7, 7}, 2);
  LabelMap mask = map_of({0, 1}, 2);
  const Bytes colors{9, 0, 0, 0, 0, 0};
  mask.set_palette(colors.data(), 2);
  REQUIRE(OverlapCounter().count_mask(truth, mask).rows() ==
          std::vector<Overlap>{{7, 9, 0, 1}, {7, 1U << 24, 0, 1}});
}

} // namespace
} // namespace cseval::test
