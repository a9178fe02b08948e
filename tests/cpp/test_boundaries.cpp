#include "bands.hpp"
#include "class_frame.hpp"
#include "plain_maps.hpp"
#include "scenes.hpp"
#include "testing.hpp"

namespace cseval::test {
namespace {

constexpr std::array<Shape, 4> shapes{{{1, 1, 1}, {3, 40, 1}, {64, 16, 1}, {97, 35, 1}}};

// The pixels of an image, for oracles that look at one at a time.
struct Picture {
  Values values;
  int width;
  int height;

  Picture(Values pixels, const Shape &shape)
      : values(std::move(pixels)), width(static_cast<int>(shape.width)),
        height(static_cast<int>(shape.height)) {}

  [[nodiscard]] int area() const { return width * height; }

  // Returns whether `test` holds for a pixel of the image at most `reach` across and down from
  // `at`.
  template <class Test> [[nodiscard]] bool any_near(int at, int reach, Test test) const {
    const int x = at % width;
    const int y = at / width;
    for (int v = std::max(0, y - reach); v <= std::min(height - 1, y + reach); ++v) {
      for (int u = std::max(0, x - reach); u <= std::min(width - 1, x + reach); ++u) {
        if (test(v * width + u, u - x, v - y)) {
          return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] bool is_in_band(int at, int distance, bool is_closed) const {
    const int to_edge =
        std::min({at % width, at / width, width - 1 - at % width, height - 1 - at / width});
    return (is_closed && to_edge < distance) ||
           any_near(at, distance, [&](int other, int, int) { return values[other] != values[at]; });
  }

  [[nodiscard]] bool is_on_contour(int at, std::uint32_t value) const {
    return any_near(at, 1, [&](int other, int dx, int dy) {
      return dx >= 0 && dy >= 0 && (values[other] == value) != (values[at] == value);
    });
  }
};

Values plain_bands(const Picture &picture, int distance, bool is_closed) {
  Values result = picture.values;
  for (int at = 0; at < picture.area(); ++at) {
    result[at] = picture.is_in_band(at, distance, is_closed) ? result[at] : interior_value;
  }
  return result;
}

void append_plain_matches(const Picture &own, const Picture &other, std::uint32_t value,
                          const Values &radii, Values &counts) {
  Bytes is_target(other.values.size());
  for (int at = 0; at < other.area(); ++at) {
    is_target[at] = other.is_on_contour(at, value) ? 1 : 0;
  }
  Values sums(1 + radii.size());
  for (int at = 0; at < own.area(); ++at) {
    if (!own.is_on_contour(at, value)) {
      continue;
    }
    ++sums[0];
    for (std::size_t i = 0; i < radii.size(); ++i) {
      const auto radius = static_cast<int>(radii[i]);
      const auto matches = [&](int target, int dx, int dy) {
        return is_target[target] != 0 && dx * dx + dy * dy <= radius * radius;
      };
      sums[1 + i] += own.any_near(at, radius, matches) ? 1 : 0;
    }
  }
  counts.insert(counts.end(), sums.begin(), sums.end());
}

// A frame in which the remainder of a byte by four is its class, and 3 is void.
struct Frame {
  static constexpr std::uint32_t classes = 3;
  Picture truth;
  Picture prediction;
  LabelMap gt;
  LabelMap pred;
  ValueMap class_of;

  Frame(const Bytes &true_bytes, const Bytes &predicted_bytes, const Shape &shape, Random &random)
      : truth(values_of(true_bytes, 1), shape), prediction(values_of(predicted_bytes, 1), shape),
        gt(decoded(true_bytes, shape, random)), pred(decoded(predicted_bytes, shape, random)) {
    for (int at = 0; at < truth.area(); ++at) {
      truth.values[at] %= 4;
      prediction.values[at] = truth.values[at] == classes ? classes : prediction.values[at] % 4;
    }
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      if (byte % 4 != classes) {
        class_of[byte] = byte % 4;
      }
    }
  }
};

// Returns the fields of one class's BandCounts, and then those of its ZoneCounts.
Values plain_counts(const Frame &frame, std::uint32_t each, int distance) {
  const Values true_bands = plain_bands(frame.truth, distance, true);
  const Values predicted_bands = plain_bands(frame.prediction, distance, true);
  const Values &truth = frame.truth.values;
  Values expected(5);
  for (int at = 0; at < frame.truth.area(); ++at) {
    const bool is_true = truth[at] == each;
    const bool is_error = is_true != (frame.prediction.values[at] == each);
    const bool is_in_zone = frame.truth.any_near(
        at, distance, [&](int other, int, int) { return (truth[other] == each) != is_true; });
    expected[0] += true_bands[at] == each && predicted_bands[at] == each ? 1 : 0;
    expected[1] += true_bands[at] == each || predicted_bands[at] == each ? 1 : 0;
    expected[2] += is_in_zone && is_true && !is_error ? 1 : 0;
    expected[3] += is_in_zone && is_error ? 1 : 0;
    expected[4] += is_error ? 1 : 0;
  }
  return expected;
}

template <class Check> void for_each_frame(Check check) {
  Random random(2);
  for (const Shape &shape : shapes) {
    for (const Content content : all_contents) {
      INFO("content ", content, ", width ", shape.width);
      const Bytes truth = scene(Content::regions, shape, random);
      const Bytes prediction = scene(content, shape, random);
      const Frame frame(truth, prediction, shape, random);
      check(frame,
            ClassFrame(frame.gt, frame.class_of, frame.pred, frame.class_of, Frame::classes));
    }
  }
}

TEST_CASE("bands keep the pixels that are near another value") {
  Random random(1);
  for (const Shape &shape : shapes) {
    for (const Content content : all_contents) {
      const Bytes pixels = scene(content, shape, random);
      const Picture picture(values_of(pixels, 1), shape);
      const LabelMap map = decoded(pixels, shape, random);
      for (const int distance : {0, 1, 2, 7, 20}) {
        for (const bool is_closed : {false, true}) {
          INFO("content ", content, ", width ", shape.width, ", distance ", distance);
          const BandShape band{static_cast<std::uint32_t>(distance), is_closed, std::nullopt};
          REQUIRE(map_holds(bands(map, band), plain_bands(picture, distance, is_closed)));
        }
      }
    }
  }
}

TEST_CASE("a value that is kept whole has no interior") {
  const LabelMap map = map_of({0, 0, 0, 5, 5, 5}, 6);
  REQUIRE(map_holds(bands(map, {1, false, 0}), {0, 0, 0, 5, interior_value, interior_value}));
}

TEST_CASE("the counts of bands and zones equal those of single pixels") {
  constexpr int distance = 2;
  for_each_frame([&](const Frame &frame, const ClassFrame &counted) {
    for (std::uint32_t each = 0; each < Frame::classes; ++each) {
      const Values expected = plain_counts(frame, each, distance);
      const BandCounts band = counted.band_counts(distance, true, true)[each];
      const ZoneCounts zone = counted.zone_counts(distance)[each];
      REQUIRE(expected == Values{band.intersection, band.union_size, zone.hits_in_zone,
                                 zone.errors_in_zone, zone.errors});
    }
  });
}

TEST_CASE("contours are matched within a disc") {
  const Values radii{0, 1, 3, 12, 16};
  for_each_frame([&](const Frame &frame, const ClassFrame &counted) {
    Values expected;
    for (std::uint32_t each = 0; each < Frame::classes; ++each) {
      append_plain_matches(frame.truth, frame.prediction, each, radii, expected);
      append_plain_matches(frame.prediction, frame.truth, each, radii, expected);
    }
    REQUIRE(counted.contour_counts(radii) == expected);
  });
}

TEST_CASE("a frame refuses what it cannot count") {
  const LabelMap map = map_of({1, 2}, 2);
  const ValueMap classes{{1, 0}};
  REQUIRE_THROWS_AS(ClassFrame(map, classes, map_of({1, 2}, 1), classes, 1), std::invalid_argument);
  REQUIRE_THROWS_AS(ClassFrame(map, {{1, 1}}, map, classes, 1), std::invalid_argument);
  const ClassFrame frame(map, classes, map, classes, 1);
  REQUIRE_THROWS_AS(static_cast<void>(frame.contour_counts({17})), std::invalid_argument);
  REQUIRE_THROWS_AS(static_cast<void>(frame.contour_counts({5, 3})), std::invalid_argument);
}

} // namespace
} // namespace cseval::test
