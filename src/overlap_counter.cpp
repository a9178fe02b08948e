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
// Where a layer has dense pixels, its value changes within an interval. DenseHistograms counts
// those.
#include "overlap_counter.hpp"

#include "hints.hpp"
#include "truth_layers.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace cseval {
namespace {

void check_row_count(std::size_t rows) {
  if (rows > max_table_rows) {
    throw std::invalid_argument("has too many distinct values to be a label image");
  }
}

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
  unsigned dense_layers = 0;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (layers[i] != nullptr && layers[i]->is_dense(values[i])) {
      dense_layers |= 1U << i;
    }
  }
  if (dense_layers == 0) {
    add_pixels(values, end - begin);
  } else if (!histograms_.add(layers, values, dense_layers, begin, end)) {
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

// Moves all counts to `rows_`.
void OverlapCounter::flush() {
  flush_slots();
  histograms_.flush(rows_);
}

OverlapTable OverlapCounter::finish(const Layers &layers) {
  flush();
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

OverlapTable OverlapCounter::count(const Layers &layers) {
  check_layers(layers);
  if (layers[2] == nullptr || !labels_follow_instances(*layers[0], *layers[2])) {
    add(layers);
    return finish(layers);
  }
  add({layers[2], layers[1], nullptr});
  flush();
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
  flush();
  const auto is_outside = [](const Overlap &row) { return row.pred == 0; };
  rows_.erase(std::remove_if(rows_.begin(), rows_.end(), is_outside), rows_.end());
  return finish(layers);
}

OverlapTable count_overlaps(const Layers &layers) { return OverlapCounter().count(layers); }

} // namespace cseval
