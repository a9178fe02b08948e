// Counts overlaps by merging the runs of the layers, as one would merge sorted lists.
//
// Between one start of a run, in any layer, and the next, no layer changes its value. Such an
// interval adds its whole length to one combination of values, which is called its key:
//
//   offset       0 1 2 3 4 5 6 7
//   truth        7 7 7 7 7 9 9 9
//   prediction   7 7 7 9 9 9 9 9
//   intervals    [0, 3) adds 3 to (7, 7); [3, 5) adds 2 to (7, 9); [5, 8) adds 3 to (9, 9)
//
// The work thus grows with the number of runs rather than of pixels. A frame has few distinct keys,
// so they are counted in a small hash table, and nearly every interval finds its key in the first
// slot that it tries. The hot loop handles only that case, and leaves the rest to add_interval.
//
// Where a layer has dense pixels, its value changes within an interval. Those pixels are counted in
// histograms that their bytes index directly, which is much cheaper than hashing each pixel.
#include "overlap_counter.hpp"

#include "hints.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <stdexcept>

namespace cseval {
namespace {

// All histograms together may have this many bins.
constexpr std::size_t max_bins = std::size_t{1} << 20;

void check_layers(const Layers &layers) {
  if (layers[0] == nullptr || (layers[1] == nullptr && layers[2] != nullptr)) {
    throw std::invalid_argument("instances need a prediction, and a prediction needs the truth");
  }
  for (const LabelMap *layer : layers) {
    if (layer != nullptr &&
        (layer->width() != layers[0]->width() || layer->height() != layers[0]->height())) {
      throw std::invalid_argument("the images differ in size");
    }
  }
}

void check_row_count(std::size_t rows) {
  if (rows > max_table_rows) {
    throw std::invalid_argument("has too many distinct values to be a label image");
  }
}

// Returns a number of bits that is enough for each of the bytes.
unsigned bits_needed(const std::uint8_t *bytes, std::size_t count) {
  std::uint8_t any = 0;
  for (std::size_t i = 0; i < count; ++i) {
    any |= bytes[i];
  }
  // Each result gets histograms of its own, so results below 5 would only make more of them.
  unsigned bits = 5;
  while (any >> bits != 0) {
    ++bits;
  }
  return bits;
}

// Counts each pair of bytes in the bin (high << low_bits) + low. The bins are computed in a loop of
// their own, because that loop can be vectorised and the increments cannot.
void count_pairs(const std::uint8_t *high, const std::uint8_t *low, std::size_t count,
                 unsigned low_bits, std::uint32_t *counts) {
  const auto factor = static_cast<std::uint16_t>(1U << low_bits);
  std::array<std::uint16_t, 1024> bins; // NOLINT(*-member-init)
  for (std::size_t done = 0; done < count; done += bins.size()) {
    const std::size_t size = std::min(bins.size(), count - done);
    for (std::size_t i = 0; i < size; ++i) {
      bins[i] = static_cast<std::uint16_t>(high[done + i] * factor + low[done + i]);
    }
    CSEVAL_UNROLL
    for (std::size_t i = 0; i < size; ++i) {
      ++counts[bins[i]];
    }
  }
}

// Returns the run that covers the pixel at `offset`.
CSEVAL_NOINLINE const Run *run_at(const LabelMap &map, std::uint32_t offset) {
  const auto starts_later = [](std::uint32_t at, const Run &run) { return at < run.start; };
  return std::upper_bound(map.runs(), map.runs() + map.run_count(), offset, starts_later) - 1;
}

// Returns whether every label is the class of the instance at the same pixel. In Cityscapes' own
// truth it is, and the labels can then be left out of the merge.
bool labels_follow_instances(const LabelMap &labels, const LabelMap &instances) {
  for (const LabelMap *map : {&labels, &instances}) {
    if (map->dense_pixels() != nullptr || !map->palette().empty() || !map->truth_pairs.empty()) {
      return false;
    }
  }
  // Each run of the labels must start where a run of the instances does. If one starts elsewhere,
  // `label` never moves past it, and so does not arrive at the last run.
  const Run *label = labels.runs();
  const Run *const end = instances.runs() + instances.run_count();
  for (const Run *run = instances.runs(); run != end; ++run) {
    if (CSEVAL_RARE(label[1].start != run->start)) {
      if (label->value != class_of_instance(run->value)) {
        return false;
      }
    } else if ((++label)->value != class_of_instance(run->value)) {
      return false;
    }
  }
  return label + 1 == labels.runs() + labels.run_count();
}

// A position in the merge: an offset, and the run that covers it in each layer.
template <std::size_t LayerCount> struct Cursor {
  std::array<const Run *, LayerCount> runs{};
  std::uint32_t offset = 0;

  Cursor(const Layers &layers, std::uint32_t start) : offset(start) {
    for (std::size_t i = 0; i < LayerCount; ++i) {
      runs[i] = run_at(*layers[i], start);
    }
  }

  // Moves to the next offset at which any layer starts a run. Which layer that is cannot be
  // predicted, so no branch depends on it. At the end, every layer arrives at its sentinel.
  void advance() {
    if constexpr (LayerCount == 1) {
      offset = (++runs[0])->start;
    } else if constexpr (LayerCount == 2) {
      offset = merge_step(runs[0][1].start, runs[0], runs[1][1].start, runs[1]);
    } else {
      offset = branchless_min(branchless_min(runs[0][1].start, runs[1][1].start), runs[2][1].start);
      runs = {run_at_offset(runs[0]), run_at_offset(runs[1]), run_at_offset(runs[2])};
    }
  }

  // Returns the run after `run` if that one starts at `offset`, and otherwise `run` itself.
  [[nodiscard]] const Run *run_at_offset(const Run *run) const {
    return select_if_equal(run[1].start, offset, run + 1, run);
  }
};

} // namespace

OverlapCounter::OverlapCounter() : slots_(std::size_t{1} << slot_bits), used_slots_{0} {}

OverlapCounter::Slot OverlapCounter::key_of(const LayerValues &values) {
  return {std::uint64_t{values[0]} << 32 | values[1], values[2], 0};
}

// Returns the first slot to try for a key. Multiplying by 2^64 divided by the golden ratio spreads
// similar keys over the top bits. The key (0, 0, 0) gets slot 0, which `slots_` relies on.
std::size_t OverlapCounter::home_slot(const Slot &key) {
  const std::uint64_t mixed = key.gt_and_pred + (std::uint64_t{key.instance} << 13);
  return mixed * 0x9E3779B97F4A7C15U >> (64 - slot_bits);
}

void OverlapCounter::add(const Layers &layers) {
  check_layers(layers);
  const Range whole{0, layers[0]->runs()[layers[0]->run_count() / 2].start, layers[0]->area()};
  if (layers[1] == nullptr) {
    count_runs<1>(layers, whole);
  } else if (layers[2] == nullptr) {
    count_runs<2>(layers, whole);
  } else {
    count_runs<3>(layers, whole);
  }
}

template <std::size_t LayerCount>
void OverlapCounter::count_runs(const Layers &layers, const Range &range) {
  Slot *const slots = slots_.data();
  // Counts the interval that starts at the cursor, and moves the cursor to its end.
  const auto step = [&](Cursor<LayerCount> &cursor) CSEVAL_INLINE_LAMBDA {
    LayerValues values{};
    for (std::size_t i = 0; i < LayerCount; ++i) {
      values[i] = cursor.runs[i]->value;
    }
    const std::uint32_t from = cursor.offset;
    cursor.advance();
    const Slot key = key_of(values);
    Slot &slot = slots[home_slot(key)];
    // The comparison fails for a new key, for a key that a collision has displaced, and for a dense
    // run, whose key is never stored in a slot. So dense runs need no test of their own.
    if (CSEVAL_RARE(slot.gt_and_pred != key.gt_and_pred) ||
        CSEVAL_RARE(LayerCount == 3 && slot.instance != key.instance)) {
      add_interval(layers, key.gt_and_pred, key.instance, from, cursor.offset);
    } else {
      slot.pixels += cursor.offset - from;
    }
  };
  // Each step of a merge needs the result of the one before. Merging the two halves of the range
  // side by side gives the processor two independent chains of work.
  const auto [begin, middle, end] = range;
  Cursor<LayerCount> first_half(layers, begin);
  Cursor<LayerCount> second_half(layers, middle);
  while (first_half.offset != middle && second_half.offset != end) {
    step(first_half);
    step(second_half);
  }
  while (first_half.offset != middle) {
    step(first_half);
  }
  while (second_half.offset != end) {
    step(second_half);
  }
}

// Adds to the slot of a key, or claims the first free slot from its home on. There always is one,
// because the table is emptied as soon as it is more than half full.
void OverlapCounter::add_pixels(const LayerValues &values, std::uint32_t pixels) {
  const Slot key = key_of(values);
  const std::size_t home = home_slot(key);
  for (std::size_t index = home;; index = (index + 1) % (std::size_t{1} << slot_bits)) {
    Slot &slot = slots_[index];
    if (slot.gt_and_pred == key.gt_and_pred && slot.instance == key.instance) {
      slot.pixels += pixels;
      // The key is likely to recur in the next rows, so it takes over its home slot. The other key
      // can still be found, since no slot between the two is free.
      if (home != 0) {
        std::swap(slot, slots_[home]);
      }
      return;
    }
    if (slot.pixels == 0 && index != 0) {
      slot = {key.gt_and_pred, key.instance, pixels};
      used_slots_.push_back(static_cast<std::uint32_t>(index));
      if (used_slots_.size() > slots_.size() / 2) {
        flush_slots();
      }
      return;
    }
  }
}

// Moves the counts from the hash table to `rows_`, and leaves the hash table empty.
void OverlapCounter::flush_slots() {
  for (const std::uint32_t index : used_slots_) {
    const Slot slot = std::exchange(slots_[index], Slot{});
    rows_.push_back({static_cast<std::uint32_t>(slot.gt_and_pred >> 32),
                     static_cast<std::uint32_t>(slot.gt_and_pred), slot.instance, slot.pixels});
  }
  used_slots_.resize(1); // Slot 0 always counts as used.
  // A key can be flushed many times. Adding up its rows now and then bounds the memory, and refuses
  // an image with too many distinct values early.
  if (rows_.size() > compaction_threshold_) {
    rows_ = OverlapTable(std::move(rows_)).rows();
    compaction_threshold_ = std::max(compaction_threshold_, 2 * rows_.size());
    check_row_count(rows_.size());
  }
}

// Counts the pixels in [begin, end) when their key is not in its home slot.
void OverlapCounter::add_interval(const Layers &layers, std::uint64_t gt_and_pred,
                                  std::uint32_t instance, std::uint32_t begin, std::uint32_t end) {
  const LayerValues values{static_cast<std::uint32_t>(gt_and_pred >> 32),
                           static_cast<std::uint32_t>(gt_and_pred), instance};
  std::array<const std::uint8_t *, 3> bytes{};
  std::size_t dense_count = 0;
  unsigned dense_layers = 0;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (layers[i] != nullptr && layers[i]->is_dense(values[i])) {
      bytes[dense_count++] = layers[i]->dense_pixels();
      dense_layers |= 1U << i;
    }
  }
  if (dense_count == 0) {
    add_pixels(values, end - begin);
    return;
  }
  // With two dense layers, a bin stands for a pair of bytes. Ids are usually small, so the second
  // byte gets only the bits that it needs, which keeps the bins in use within the first-level
  // cache. Three dense layers would need more than max_bins, so they never get a histogram.
  const unsigned low_bits = dense_count == 2 ? bits_needed(bytes[1] + begin, end - begin) : 0;
  const std::size_t bins = std::size_t{256} << (dense_count == 3 ? 16 : low_bits);
  std::uint32_t *counts = histogram_for({values, dense_layers, low_bits}, bins);
  if (counts != nullptr && dense_count == 1) {
    const std::uint8_t *const pixels = bytes[0];
    CSEVAL_UNROLL
    for (std::size_t at = begin; at < end; ++at) {
      ++counts[pixels[at]];
    }
  } else if (counts != nullptr) {
    count_pairs(bytes[0] + begin, bytes[1] + begin, end - begin, low_bits, counts);
  } else {
    // There is no room for a histogram, so each pixel goes through the hash table.
    for (std::size_t at = begin; at < end; ++at) {
      LayerValues pixel = values;
      for (std::size_t i = 0; i < layers.size(); ++i) {
        pixel[i] = (dense_layers >> i & 1) != 0 ? layers[i]->dense_pixels()[at] : values[i];
      }
      add_pixels(pixel, 1);
    }
  }
}

// Returns the histogram for `key`, which is created if it is new. Returns null if that would exceed
// max_bins; the caller then counts each pixel in the hash table.
std::uint32_t *OverlapCounter::histogram_for(const HistogramKey &key, std::size_t bins) {
  const auto found = histograms_.find(key);
  if (found != histograms_.end()) {
    return found->second.data();
  }
  if (total_bins_ + bins > max_bins) {
    return nullptr;
  }
  total_bins_ += bins;
  return histograms_.try_emplace(key, bins).first->second.data();
}

// Turns every bin that is not zero into a row of `rows_`, and drops the histograms.
void OverlapCounter::flush_histograms() {
  for (const auto &[key, counts] : histograms_) {
    auto [values, dense_layers, low_bits] = key;
    // These are the indices of the first and the last dense layer, which may be the same.
    const std::size_t first = (dense_layers & 1) != 0 ? 0 : 2 - (dense_layers >> 1 & 1);
    const std::size_t last = (dense_layers & 4) != 0 ? 2 : dense_layers >> 1;
    // Most bins are zero, so many are tested at once and skipped together.
    constexpr std::size_t bins_per_test = 32;
    for (std::size_t start = 0; start < counts.size(); start += bins_per_test) {
      const std::uint32_t *const bins = &counts[start];
      if (std::accumulate(bins, bins + bins_per_test, 0U, std::bit_or<>()) == 0) {
        continue;
      }
      for (auto bin = static_cast<std::uint32_t>(start); bin < start + bins_per_test; ++bin) {
        if (counts[bin] != 0) {
          // With one dense layer, `low_bits` is 0 and the second assignment replaces the first.
          values[last] = bin & ((1U << low_bits) - 1);
          values[first] = bin >> low_bits;
          rows_.push_back({values[0], values[1], values[2], counts[bin]});
        }
      }
    }
  }
  histograms_.clear();
  total_bins_ = 0;
}

OverlapTable OverlapCounter::finish(const Layers &layers) {
  flush_slots();
  flush_histograms();
  // So far the rows hold the values as the runs store them. Indices into `truth_pairs` or a palette
  // are looked up only now, once for each row.
  if (layers[0] != nullptr && !layers[0]->truth_pairs.empty()) {
    for (Overlap &row : rows_) {
      const auto [label, instance] = layers[0]->truth_pairs.at(row.gt);
      row = {label, row.pred, instance, row.pixels};
    }
  }
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (layers[i] != nullptr && !layers[i]->palette().empty()) {
      for (Overlap &row : rows_) {
        row.*overlap_columns[i] = layers[i]->palette().at(row.*overlap_columns[i]);
      }
    }
  }
  OverlapTable table(std::exchange(rows_, {}));
  check_row_count(table.rows().size());
  return table;
}

std::optional<LabelMap> combine_truth(const LabelMap &labels, const LabelMap &instances) {
  const Layers layers{&labels, &instances, nullptr};
  check_layers(layers);
  if (labels.dense_pixels() != nullptr || instances.dense_pixels() != nullptr ||
      !instances.palette().empty()) {
    return std::nullopt;
  }
  LabelMap combined(labels.width(), labels.height());
  std::unordered_map<std::uint64_t, std::uint32_t> index_of;
  Run *next = combined.reserve_runs(labels.run_count() + instances.run_count());
  for (Cursor<2> cursor(layers, 0); cursor.offset != combined.area(); cursor.advance()) {
    const std::uint32_t label = cursor.runs[0]->value;
    const std::uint32_t instance = cursor.runs[1]->value;
    const auto [entry, is_new] =
        index_of.try_emplace(std::uint64_t{label} << 32 | instance,
                             static_cast<std::uint32_t>(combined.truth_pairs.size()));
    if (is_new) {
      combined.truth_pairs.emplace_back(
          labels.palette().empty() ? label : labels.palette().at(label), instance);
    }
    *next++ = {cursor.offset, entry->second};
  }
  combined.commit_runs(next);
  combined.shrink();
  return combined;
}

OverlapTable OverlapCounter::count(const Layers &layers) {
  check_layers(layers);
  if (layers[2] == nullptr || !labels_follow_instances(*layers[0], *layers[2])) {
    add(layers);
    return finish(layers);
  }
  add({layers[2], layers[1], nullptr});
  flush_slots();
  flush_histograms();
  for (Overlap &row : rows_) {
    row = {class_of_instance(row.gt), row.pred, row.gt, row.pixels};
  }
  return finish(layers);
}

OverlapTable OverlapCounter::count_mask(const LabelMap &truth, const LabelMap &mask) {
  const Layers layers{&truth, &mask, nullptr};
  if (!mask.palette().empty()) {
    return count(layers);
  }
  check_layers(layers);
  const auto is_inside = [](const Run &run) { return run.value != 0; };
  const Run *end = mask.runs() + mask.run_count();
  const Run *const first = std::find_if(mask.runs(), end, is_inside);
  if (first == end) {
    return {};
  }
  while (!is_inside(end[-1])) {
    --end;
  }
  count_runs<2>(layers, {first->start, first[(end - first) / 2].start, end->start});
  flush_slots();
  flush_histograms();
  const auto is_outside = [](const Overlap &row) { return row.pred == 0; };
  rows_.erase(std::remove_if(rows_.begin(), rows_.end(), is_outside), rows_.end());
  return finish(layers);
}

OverlapTable count_overlaps(const Layers &layers) { return OverlapCounter().count(layers); }

} // namespace cseval
