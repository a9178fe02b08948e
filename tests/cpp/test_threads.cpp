// A sweep counts many predictions against one truth at once. This test does the same, mainly so
// that the thread sanitizer can look for data races.
#include "overlap_counter.hpp"
#include "plain_maps.hpp"
#include "resizing.hpp"
#include "scenes.hpp"
#include "simd/simd.hpp"
#include "testing.hpp"

#include <future>

namespace cseval::test {
namespace {

TEST_CASE("threads decode and count against shared maps" * doctest::test_suite("threads")) {
  Random random(1);
  const Shape shape{300, 70, 1};
  const Shape shape_16_bit{300, 70, 2};
  const Bytes gt_pixels = scene(Content::half_noise, shape, random);
  const Bytes pred_pixels = scene(Content::half_noise, shape, random);
  const Bytes instance_pixels = scene(Content::regions, shape_16_bit, random);
  const LabelMap gt = decoded(gt_pixels, shape, random);
  const LabelMap instances = decoded(instance_pixels, shape_16_bit, random);
  const Values pred_values = values_of(pred_pixels, 1);
  const std::vector<Overlap> expected =
      plain_overlaps({values_of(gt_pixels, 1), pred_values, values_of(instance_pixels, 2)});

  const auto work = [&](std::uint64_t seed) {
    Random own_random(seed);
    for (int turn = 0; turn < 4; ++turn) {
      simd::select(simd::active().name);
      const LabelMap pred = turn % 2 == 0 ? decoded(pred_pixels, shape, own_random)
                                          : map_of(pred_values, shape.width);
      // doctest allows only CHECK, not REQUIRE, outside the main thread.
      CHECK(count_overlaps({&gt, &pred, &instances}).rows() == expected);
      CHECK(resized(gt, 30, 7).area() == 210);
    }
  };
  std::array<std::future<void>, 4> workers;
  for (std::size_t i = 0; i < workers.size(); ++i) {
    workers[i] = std::async(std::launch::async, work, i);
  }
  for (std::future<void> &worker : workers) {
    worker.get();
  }
}

} // namespace
} // namespace cseval::test
