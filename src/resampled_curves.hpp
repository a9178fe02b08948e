// The areas under precision-recall curves, for bootstrap samples of the frames. A sample says how
// often each frame is drawn, and each mask counts as often as its frame.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cseval {

// The true and false positives of one class at one IoU threshold, from the highest score down.
struct RankedPositives {
  const double *scores;
  const std::uint32_t *frames;
  const std::uint8_t *is_true;
  std::size_t count;
};

// One positive, as its curve keeps it. Those that have the score of a true positive make one point
// of the curve together, and the last of them adds its area.
struct CurveStep {
  enum class Role : std::uint8_t { lone_false, lone_true, tied_false, tied_true };

  std::uint32_t frame;
  Role role;
  bool ends_tie;
};

class ResampledCurves {
public:
  // Samples are scored this many at a time, and fewer take just as long.
  static constexpr std::size_t lanes = 64;

  explicit ResampledCurves(std::size_t frames) : frames_(frames) {}

  [[nodiscard]] std::size_t frames() const { return frames_; }

  // Adds a curve. Throws std::invalid_argument if a score rises or a frame is out of range.
  void add(const RankedPositives &positives);

  // Returns each curve's AP times the number of true instances, as samples × curves. `weights` is
  // samples × frames. None may be negative, and a sample must draw fewer than 2^31 positives of a
  // curve. Several threads may call this at once.
  [[nodiscard]] std::vector<double> areas(const std::int32_t *weights, std::size_t samples) const;

private:
  std::size_t frames_;
  std::vector<std::vector<CurveStep>> curves_;
};

} // namespace cseval
