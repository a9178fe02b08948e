#include "plain_maps.hpp"
#include "resizing.hpp"
#include "scenes.hpp"
#include "testing.hpp"

namespace cseval::test {
namespace {

// Returns the old pixel that covers the centre of the new pixel `index`. If the centre lies on a
// border, that is the later of the two.
std::size_t nearest(std::size_t index, std::size_t new_size, std::size_t old_size) {
  std::size_t old = 0;
  while (2 * (old + 1) * new_size <= (2 * index + 1) * old_size) {
    ++old;
  }
  return old;
}

TEST_CASE("resized takes the nearest pixel") {
  Random random(1);
  const Shape shape{60, 14, 1};
  const Bytes colors = scene(Content::noise, {200, 1, 3}, random);
  for (const Content content : all_contents) {
    const Bytes pixels = scene(content, shape, random);
    LabelMap map = decoded(pixels, shape, random);
    Values values = values_of(pixels, 1);
    if (content == Content::half_noise) {
      map.set_palette(colors.data(), 200);
      values = through_palette(values, colors);
    }
    for (const std::size_t width : {1, 30, 59, 60, 133}) {
      for (const std::size_t height : {1, 7, 14, 29}) {
        INFO("content ", content, ", width ", width, ", height ", height);
        Values expected(width * height);
        for (std::size_t at = 0; at < expected.size(); ++at) {
          expected[at] = values[nearest(at / width, height, shape.height) * shape.width +
                                nearest(at % width, width, shape.width)];
        }
        REQUIRE(map_holds(resized(map, width, height), expected));
      }
    }
    REQUIRE_REFUSED(resized(map, 0, 1), "no pixels");
    REQUIRE_REFUSED(resized(map, max_side, max_side), "limit");
  }
}

TEST_CASE("shrink keeps the pixels") {
  Random random(2);
  const Shape shape{200, 30, 1};
  for (const Content content : all_contents) {
    const Bytes pixels = scene(content, shape, random);
    LabelMap map = decoded(pixels, shape, random);
    map.shrink();
    REQUIRE(map_holds(map, values_of(pixels, 1)));
  }
}

} // namespace
} // namespace cseval::test
