#include "harness.hpp"
#include "plain_maps.hpp"
#include "renumbering.hpp"
#include "scenes.hpp"

namespace cseval::test {
namespace {

TEST(renumbering_joins_equal_neighbours) {
  Random random(1);
  const Shape shape{200, 30, 1};
  for (const Content content : all_contents) {
    for (const std::uint32_t kinds : {1U, 3U, 256U}) {
      in_case("content, kinds", {static_cast<std::size_t>(content), kinds});
      const Bytes pixels = scene(content, shape, random);
      Values expected = values_of(pixels, 1);
      ValueMap values;
      std::size_t runs = 0;
      for (std::size_t at = 0; at < expected.size(); ++at) {
        expected[at] = values[pixels[at]] = 1000 + pixels[at] % kinds;
        runs += at == 0 || expected[at] != expected[at - 1] ? 1 : 0;
      }
      const LabelMap map = renumbered(decoded(pixels, shape, random), values);
      CHECK(holds(map, expected));
      CHECK(map.run_count() == runs);
    }
  }
}

} // namespace
} // namespace cseval::test
