#include "class_frame.hpp"

#include "bands.hpp"
#include "contours.hpp"
#include "overlap_counter.hpp"
#include "spans.hpp"

#include <stdexcept>

namespace cseval {
namespace {

// Gives the class of each value that a map stores. Ids and indices are looked up in an array.
class ClassLookup {
public:
  ClassLookup(const LabelMap &map, const ValueMap &classes, std::uint32_t void_class)
      : classes_(&classes), void_class_(void_class) {
    for (const auto &[value, own_class] : classes) {
      if (own_class >= void_class) {
        throw std::invalid_argument("a value has a class past the last one");
      }
    }
    for (const auto &[label, instance] : map.truth_pairs) {
      by_index_.push_back(class_of(label));
    }
    for (std::uint32_t index = 0; map.truth_pairs.empty() && index < 256; ++index) {
      by_index_.push_back(class_of(map.palette().empty() ? index : map.palette().at(index)));
    }
  }

  // The function holds copies of what it needs, so that they can stay in registers.
  [[nodiscard]] auto function() const {
    return [this, table = by_index_.data(), size = by_index_.size()](std::uint32_t stored) {
      return CSEVAL_RARE(stored >= size) ? class_of(stored) : table[stored];
    };
  }

private:
  [[nodiscard]] std::uint32_t class_of(std::uint32_t value) const {
    const auto found = classes_->find(value);
    return found == classes_->end() ? void_class_ : found->second;
  }

  const ValueMap *classes_;
  std::uint32_t void_class_;
  std::vector<std::uint32_t> by_index_;
};

// Returns the rows of the prediction, with void wherever `truth` has it.
Rows<Run> without_void(const LabelMap &pred, const ClassLookup &lookup, const Rows<Run> &truth,
                       std::uint32_t void_class) {
  const std::uint32_t width = pred.width();
  Rows<Run> rows;
  rows.reserve(room_for_rows(pred) + truth.item_count());
  std::vector<Run> predicted(width + 1);
  RowReader reader(pred);
  for (std::size_t y = 0; y < truth.size(); ++y) {
    Run *out = rows.reserve(width + 1);
    const auto is_void = [&](const Run &run) { return run.value == void_class; };
    if (std::none_of(truth[y], truth[y] + truth.length(y) - 1, is_void)) {
      rows.commit(reader.read(out, lookup.function()));
      continue;
    }
    reader.read(predicted.data(), lookup.function());
    std::uint32_t previous = void_class + 1;
    for_each_overlap(truth[y], predicted.data(), width,
                     [&](std::uint32_t begin, std::uint32_t, std::uint32_t gt, std::uint32_t own) {
                       const std::uint32_t value = select_if_equal(gt, void_class, gt, own);
                       *out = {begin, value};
                       out += value != previous ? 1 : 0;
                       previous = value;
                     });
    *out = {width, 0};
    rows.commit(out + 1);
  }
  return rows;
}

// Tells which pixels are within a distance of one class, across and down. The pixels that are not
// are the interior of all the rest, so the erosion for the bands finds them too.
class Surroundings {
public:
  Surroundings() = default;

  // `spans` are the class's pixels, in reading order. There must be some.
  Surroundings(const std::vector<Span> &spans, std::uint32_t distance, std::uint32_t height)
      : top_(spans.front().y - std::min(spans.front().y, distance)) {
    const auto reach = static_cast<std::int32_t>(distance);
    Rows<Interval> gaps;
    auto span = spans.begin();
    for (std::uint32_t y = top_; y < std::min(height, spans.back().y + distance + 1); ++y) {
      const auto row_end = std::find_if(span, spans.end(), [&](const Span &s) { return s.y != y; });
      Interval *out = gaps.reserve(static_cast<std::size_t>(row_end - span) + 2);
      std::int32_t begin = 0;
      for (; span != row_end; ++span) {
        *out = {begin, static_cast<std::int32_t>(span->begin) - reach, 0};
        out += out->begin < out->end ? 1 : 0;
        begin = static_cast<std::int32_t>(span->end) + reach;
      }
      out[0] = {begin, past_all_columns - 1, 0};
      out[1] = last_interval;
      gaps.commit(out + 2);
    }
    far_ = common_to_neighbours(gaps, distance);
  }

  // Returns how many of the columns [begin, end) of row y are near the class.
  [[nodiscard]] std::uint32_t count(std::uint32_t y, std::uint32_t begin, std::uint32_t end) const {
    return y >= top_ && y - top_ < far_.size() ? count_outside(far_[y - top_], begin, end) : 0;
  }

  // Returns how many of the columns [begin, end) are in no interval of a list.
  static std::uint32_t count_outside(const Interval *list, std::uint32_t begin, std::uint32_t end) {
    const auto left = static_cast<std::int32_t>(begin);
    const auto right = static_cast<std::int32_t>(end);
    std::int32_t outside = right - left;
    for (; list->begin < right; ++list) {
      outside -= std::max(0, std::min(right, list->end) - std::max(left, list->begin));
    }
    return static_cast<std::uint32_t>(outside);
  }

private:
  std::uint32_t top_ = 0;
  Rows<Interval> far_; // These start at row `top_`. All rows that they leave out are far.
};

std::vector<Surroundings> surroundings_by_class(const Rows<Run> &rows, std::uint32_t classes,
                                                std::uint32_t distance) {
  const auto height = static_cast<std::uint32_t>(rows.size());
  std::vector<std::vector<Span>> spans(classes + 1);
  for (std::uint32_t y = 0; y < height; ++y) {
    for (const Run *run = rows[y]; run != rows[y] + rows.length(y) - 1; ++run) {
      spans[run->value].push_back({y, run->start, run[1].start, run->value});
    }
  }
  std::vector<Surroundings> result(classes + 1);
  for (std::uint32_t each = 0; each < classes; ++each) {
    if (!spans[each].empty()) {
      result[each] = Surroundings(spans[each], distance, height);
    }
  }
  return result;
}

} // namespace

ClassFrame::ClassFrame(const LabelMap &gt, const ValueMap &gt_classes, const LabelMap &pred,
                       ValueMap pred_classes, std::uint32_t classes)
    : classes_(classes), pred_(&pred), pred_classes_(std::move(pred_classes)) {
  if (gt.width() != pred.width() || gt.height() != pred.height()) {
    throw std::invalid_argument("the images differ in size");
  }
  if (classes > max_table_rows) {
    throw std::invalid_argument("there are too many classes");
  }
  truth_ = rows_of(gt, ClassLookup(gt, gt_classes, classes).function());
  prediction_ = without_void(pred, ClassLookup(pred, pred_classes_, classes), truth_, classes);
}

std::vector<BandCounts> ClassFrame::band_counts(std::uint32_t distance, bool is_closed,
                                                bool removes_void) const {
  const BandShape shape{distance, is_closed, classes_};
  const LabelMap true_bands = bands(truth_, shape);
  const LabelMap predicted_bands =
      removes_void
          ? bands(prediction_, shape)
          : bands(rows_of(*pred_, ClassLookup(*pred_, pred_classes_, classes_).function()), shape);
  const OverlapTable table = count_overlaps({&true_bands, &predicted_bands, nullptr});
  std::vector<BandCounts> counts(classes_);
  for (const Overlap &row : table.rows()) {
    if (row.gt < classes_) {
      counts[row.gt].intersection += row.gt == row.pred ? row.pixels : 0;
      counts[row.gt].union_size += row.pixels;
    }
    if (row.pred < classes_ && row.gt != row.pred && row.gt != classes_) {
      counts[row.pred].union_size += row.pixels;
    }
  }
  return counts;
}

std::vector<ZoneCounts> ClassFrame::zone_counts(std::uint32_t distance) const {
  distance = std::min(distance, static_cast<std::uint32_t>(max_side));
  // A true pixel is in its class's zone if it is in the open band. Any other pixel is in that zone
  // if the class is near.
  const Rows<Interval> inner = interiors(truth_, {distance, false, classes_});
  const std::vector<Surroundings> near = surroundings_by_class(truth_, classes_, distance);
  std::vector<ZoneCounts> counts(classes_ + 1);
  for (std::uint32_t y = 0; y < truth_.size(); ++y) {
    const Interval *hole = inner[y];
    const auto add = [&](std::uint32_t begin, std::uint32_t end, std::uint32_t gt,
                         std::uint32_t pred) {
      while (hole->end <= static_cast<std::int32_t>(begin)) {
        ++hole;
      }
      const std::uint32_t in_band = Surroundings::count_outside(hole, begin, end);
      if (gt == pred) {
        counts[gt].hits_in_zone += in_band;
        return;
      }
      counts[gt].errors_in_zone += in_band;
      counts[gt].errors += end - begin;
      // In the truth's interior, no other class is near.
      counts[pred].errors_in_zone += in_band == 0 ? 0 : near[pred].count(y, begin, end);
      counts[pred].errors += end - begin;
    };
    for_each_overlap(truth_[y], prediction_[y], pred_->width(), add);
  }
  counts.pop_back(); // Void was counted like a class, which saves a test for it.
  return counts;
}

std::vector<std::uint32_t>
ClassFrame::contour_counts(const std::vector<std::uint32_t> &radii) const {
  const Contours truth(truth_, classes_);
  const Contours prediction(prediction_, classes_);
  std::vector<std::uint32_t> counts;
  for (std::uint32_t each = 0; each < classes_; ++each) {
    for (const auto &side :
         {truth.match(prediction, each, radii), prediction.match(truth, each, radii)}) {
      counts.insert(counts.end(), side.begin(), side.end());
    }
  }
  return counts;
}

} // namespace cseval
