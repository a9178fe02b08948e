// Counts what the semantic boundary measures are made of, for one frame.
#pragma once

#include "label_map.hpp"
#include "overlap_table.hpp"
#include "rows.hpp"

namespace cseval {

// The pixels in both bands of a class, and in either.
struct BandCounts {
  std::uint32_t intersection;
  std::uint32_t union_size;
};

// A class's zone is the pixels whose square holds both a true pixel of the class and another one.
struct ZoneCounts {
  std::uint32_t hits_in_zone;
  std::uint32_t errors_in_zone; // the false positives and the false negatives
  std::uint32_t errors;         // the same in the whole frame
};

// A truth and a prediction whose values are replaced by classes, which count from zero. No count
// includes a pixel that is void in the truth.
class ClassFrame {
public:
  // The ValueMaps give the class of each value as an overlap table reports it. Any other value is
  // void. `pred` must outlive the frame. Throws std::invalid_argument if the sizes differ, or if a
  // class is not below `classes`.
  ClassFrame(const LabelMap &gt, const ValueMap &gt_classes, const LabelMap &pred,
             ValueMap pred_classes, std::uint32_t classes);

  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> size() const {
    return {pred_->width(), pred_->height()};
  }

  // With `removes_void`, the truth's void is cut out of the prediction before its bands are found.
  [[nodiscard]] std::vector<BandCounts> band_counts(std::uint32_t distance, bool is_closed,
                                                    bool removes_void) const;

  [[nodiscard]] std::vector<ZoneCounts> zone_counts(std::uint32_t distance) const;

  // For each class, returns the length of its true contour and the matched part of it at each
  // radius, and then the same for its predicted contour. Contours::match says which radii it takes.
  [[nodiscard]] std::vector<std::uint32_t>
  contour_counts(const std::vector<std::uint32_t> &radii) const;

private:
  std::uint32_t classes_; // This is also the value of void in the rows.
  const LabelMap *pred_;
  ValueMap pred_classes_;
  Rows<Run> truth_;
  Rows<Run> prediction_; // It is void wherever the truth is.
};

} // namespace cseval
