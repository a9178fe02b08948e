#include "plain_maps.hpp"
#include "renumbering.hpp"
#include "scenes.hpp"
#include "testing.hpp"

namespace cseval::test {
namespace {

TEST_CASE("renumbering joins equal neighbours") {
  Random random(1);
  const Shape shape{200, 30, 1};
  for (const Content content : all_contents) {
    for (const std::uint32_t kinds : {1U, 3U, 256U}) {
      INFO("content ", content, ", kinds ", kinds);
      const Bytes pixels = scene(content, shape, random);
      Values expected = values_of(pixels, 1);
      ValueMap values;
      std::size_t runs = 0;
      for (std::size_t at = 0; at < expected.size(); ++at) {
        expected[at] = values[pixels[at]] = 1000 + pixels[at] % kinds;
        runs += at == 0 || expected[at] != expected[at - 1] ? 1 : 0;
      }
      const LabelMap map = renumbered(decoded(pixels, shape, random), values);
      REQUIRE(map_holds(map, expected));
      REQUIRE(map.run_count() == runs);
    }
  }
}

} // namespace
} // namespace cseval::test
