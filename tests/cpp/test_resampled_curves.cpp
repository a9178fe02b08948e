#include "resampled_curves.hpp"
#include "scenes.hpp"
#include "testing.hpp"

#include <algorithm>
#include <functional>

namespace cseval {
namespace {

struct Positives {
  std::vector<double> scores;
  std::vector<std::uint32_t> frames;
  std::vector<std::uint8_t> is_true;

  [[nodiscard]] RankedPositives view() const {
    return {scores.data(), frames.data(), is_true.data(), scores.size()};
  }
};

Positives random_positives(test::Random &random, std::size_t frames, std::size_t levels) {
  Positives positives;
  for (std::size_t left = random.below(40); left > 0; --left) {
    positives.scores.push_back(static_cast<double>(random.below(levels)));
    positives.frames.push_back(static_cast<std::uint32_t>(random.below(frames)));
    positives.is_true.push_back(random.below(3) == 0 ? 1 : 0);
  }
  std::sort(positives.scores.begin(), positives.scores.end(), std::greater<>());
  return positives;
}

// Each true positive adds the mean precision of those that reach its score and those above it.
double plain_area(const Positives &positives, const std::int32_t *weights) {
  const auto precision_from = [&](double score) {
    double hits = 0;
    double all = 0;
    for (std::size_t i = 0; i < positives.scores.size() && positives.scores[i] >= score; ++i) {
      hits += weights[positives.frames[i]] * positives.is_true[i];
      all += weights[positives.frames[i]];
    }
    return all > 0 ? hits / all : 1;
  };
  double area = 0;
  for (std::size_t i = 0; i < positives.scores.size(); ++i) {
    const double score = positives.scores[i];
    area += weights[positives.frames[i]] * positives.is_true[i] *
            (precision_from(score) + precision_from(score + 0.5)) / 2;
  }
  return area;
}

TEST_CASE("resampled areas equal the plain sums, whatever other samples are scored with them") {
  constexpr std::size_t lanes = ResampledCurves::lanes;
  constexpr std::size_t frames = 5;
  test::Random random(1);
  for (const std::size_t samples : {std::size_t{0}, lanes - 1, lanes, 2 * lanes + 1}) {
    ResampledCurves curves(frames);
    std::vector<Positives> added;
    for (const std::size_t levels : {1, 2, 5, 5, 30, 30, 1000, 1000}) {
      added.push_back(random_positives(random, frames, levels));
      curves.add(added.back().view());
    }
    std::vector<std::int32_t> weights(samples * frames);
    std::generate(weights.begin(), weights.end(), [&] { return random.below(3); });
    const std::vector<double> areas = curves.areas(weights.data(), samples);
    REQUIRE(areas.size() == samples * added.size());
    for (std::size_t sample = 0; sample < samples; ++sample) {
      const std::vector<double> alone = curves.areas(&weights[sample * frames], 1);
      for (std::size_t curve = 0; curve < added.size(); ++curve) {
        INFO("sample ", sample, " of ", samples, ", curve ", curve);
        const double expected = plain_area(added[curve], &weights[sample * frames]);
        REQUIRE(alone[curve] == doctest::Approx(expected).epsilon(1e-13));
        REQUIRE(alone[curve] == areas[sample * added.size() + curve]);
      }
    }
  }
}

TEST_CASE("a curve has exactly no area without true positives, and a whole one without false") {
  ResampledCurves curves(2);
  curves.add(Positives{}.view());
  curves.add(Positives{{2, 1}, {0, 1}, {0, 0}}.view());
  curves.add(Positives{{3, 2, 1}, {0, 1, 0}, {1, 1, 1}}.view());
  const std::vector<std::int32_t> weights{0, 0, 3, 1};
  REQUIRE(curves.areas(weights.data(), 2) == std::vector<double>{0, 0, 0, 0, 0, 7});
}

TEST_CASE("positives out of order, or from an unknown frame, are refused") {
  ResampledCurves curves(2);
  const Positives rising{{1, 2}, {0, 0}, {1, 1}};
  const Positives stranger{{2, 1}, {0, 2}, {1, 1}};
  REQUIRE_REFUSED(curves.add(rising.view()), "highest score down");
  REQUIRE_REFUSED(curves.add(stranger.view()), "out of range");
}

} // namespace
} // namespace cseval
