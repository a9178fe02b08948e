// Each sample has one lane. The loops over lanes have a fixed length and no branch, so the compiler
// vectorises them. A lane is never added to another, so no sample's result depends on the others.
#include "resampled_curves.hpp"

#include "hints.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <stdexcept>

namespace cseval {
namespace {

constexpr std::size_t lanes = ResampledCurves::lanes;

// One number for each sample. It starts a cache line, so that no load of a vector spans two.
template <class Number> struct alignas(64) Lanes : std::array<Number, lanes> {};
using Role = CurveStep::Role;
using Counts = Lanes<std::int32_t>;

constexpr Counts none{};

CSEVAL_INLINE void add_to(Counts &sums, const Counts &more) {
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    sums[lane] += more[lane];
  }
}

// The counts and the area so far, on the way down a curve from its highest score.
struct Walk {
  Counts false_positives{};
  Lanes<double> true_positives{};
  Lanes<double> doubled_area{};

  // Above the highest positive, precision is 1. A trace of a true positive makes it so without a
  // branch, and is lost in rounding once a whole one is added.
  Walk() { true_positives.fill(1e-100); }

  // Moves on to the next point. Its true positives each add the mean of the precisions before and
  // after. The two fractions are brought to one denominator, since a division is slow.
  CSEVAL_INLINE void add_point(const Counts &more_true, const Counts &more_false) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const double found = more_true[lane];
      const double true_before = true_positives[lane];
      const double all_before = true_before + false_positives[lane];
      false_positives[lane] += more_false[lane];
      const double true_after = true_before + found;
      const double all_after = true_after + false_positives[lane];
      true_positives[lane] = true_after;
      doubled_area[lane] +=
          found * (true_before * all_after + true_after * all_before) / (all_before * all_after);
    }
  }
};

// `drawn` says how often each frame is drawn.
Lanes<double> doubled_area(const std::vector<CurveStep> &curve, const std::vector<Counts> &drawn) {
  Walk walk;
  Counts tied_true{};
  Counts tied_false{};
  for (const CurveStep &step : curve) {
    const Counts &times = drawn[step.frame];
    if (step.role == Role::lone_false) {
      add_to(walk.false_positives, times);
    } else if (step.role == Role::lone_true) {
      walk.add_point(times, none);
    } else {
      add_to(step.role == Role::tied_true ? tied_true : tied_false, times);
      if (step.ends_tie) {
        walk.add_point(tied_true, tied_false);
        tied_true = tied_false = none;
      }
    }
  }
  return walk.doubled_area;
}

} // namespace

void ResampledCurves::add(const RankedPositives &positives) {
  const auto &[scores, frames, is_true, count] = positives;
  if (!std::is_sorted(scores, scores + count, std::greater<>())) {
    throw std::invalid_argument("the positives must be ranked from the highest score down");
  }
  if (std::any_of(frames, frames + count, [&](std::uint32_t frame) { return frame >= frames_; })) {
    throw std::invalid_argument("the frame of a positive is out of range");
  }
  std::vector<CurveStep> curve;
  std::size_t needed = 0;
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    bool has_true = false;
    do {
      has_true = has_true || is_true[end] != 0;
      ++end;
    } while (end < count && scores[end] == scores[first]);
    const bool is_tie = has_true && end - first > 1;
    const Role if_true = is_tie ? Role::tied_true : Role::lone_true;
    const Role if_false = is_tie ? Role::tied_false : Role::lone_false;
    for (std::size_t i = first; i < end; ++i) {
      curve.push_back({frames[i], is_true[i] != 0 ? if_true : if_false, is_tie && i + 1 == end});
    }
    needed = has_true ? end : needed;
  }
  // Recall does not rise below the lowest true positive, so the rest adds no area.
  curves_.emplace_back(curve.data(), curve.data() + needed);
}

std::vector<double> ResampledCurves::areas(const std::int32_t *weights, std::size_t samples) const {
  std::vector<double> areas(samples * curves_.size());
  std::vector<Counts> drawn(frames_);
  for (std::size_t first = 0; first < samples; first += lanes) {
    const std::size_t used = std::min(lanes, samples - first);
    for (std::size_t frame = 0; frame < frames_; ++frame) {
      for (std::size_t lane = 0; lane < used; ++lane) {
        drawn[frame][lane] = weights[(first + lane) * frames_ + frame];
      }
    }
    for (std::size_t index = 0; index < curves_.size(); ++index) {
      const Lanes<double> doubled = doubled_area(curves_[index], drawn);
      for (std::size_t lane = 0; lane < used; ++lane) {
        areas[(first + lane) * curves_.size() + index] = doubled[lane] / 2;
      }
    }
  }
  return areas;
}

} // namespace cseval
