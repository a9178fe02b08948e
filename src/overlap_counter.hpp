// Builds the overlap table of up to three images in one pass over their runs.
#pragma once

#include "dense_histograms.hpp"
#include "layers.hpp"
#include "overlap_table.hpp"

#include <vector>

namespace cseval {

// For a layer with a palette, the table holds the palette's entries rather than the bare indices.
// Throws std::invalid_argument if the sizes differ, if a layer follows a null one, or if the table
// would have more than max_table_rows rows.
OverlapTable count_overlaps(const Layers &layers);

// Counts one frame after the other. For a whole frame, call count(). For one that arrives in bands,
// call add() for each band, and then finish().
//
// Do not add other layers before finish(), and do not use a counter again after it has thrown. A
// key that was left in a slot could be mistaken for a dense run, or for a key of fewer layers.
class OverlapCounter {
public:
  OverlapCounter();
  // Works like count_overlaps.
  OverlapTable count(const Layers &layers);
  // Works like count(), but leaves out the pixels where `mask` is zero, and so skips most of the
  // truth. A mask with a palette is counted whole, because its index 0 may have any colour.
  OverlapTable count_mask(const LabelMap &truth, const LabelMap &mask);
  void add(const Layers &layers);
  // Returns the table. `layers` is needed only for its palettes and truth pairs, and may be all
  // null.
  OverlapTable finish(const Layers &layers);

private:
  struct Slot {
    std::uint64_t gt_and_pred;
    std::uint32_t instance;
    std::uint32_t pixels;
  };
  // The pixels from `begin` to `end`, in two halves. A cursor must land on `middle` and on `end`
  // exactly, so each of them is the start of a run in some layer.
  struct Range {
    std::uint32_t begin;
    std::uint32_t middle;
    std::uint32_t end;
  };
  static constexpr unsigned slot_bits = 12;

  static Slot key_of(const LayerValues &values);
  static std::size_t home_slot(const Slot &key);

  template <std::size_t LayerCount> void count_runs(const Layers &layers, const Range &range);
  void add_pixels(const LayerValues &values, std::uint32_t pixels);
  void flush_slots();
  void add_interval(const Layers &layers, std::uint64_t gt_and_pred, std::uint32_t instance,
                    std::uint32_t begin, std::uint32_t end);
  void flush();

  // A hash table of fixed size, with linear probing. An empty slot is all zeros, and so looks as if
  // it held the key (0, 0, 0). That key's home is slot 0, which is never given to another key. A
  // key that matches its home slot has therefore found the right place, and the hot loop needs no
  // test for an empty slot.
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> used_slots_; // the indices of the slots that a flush must visit
  std::vector<Overlap> rows_;             // the flushed counts, in which a key may repeat
  std::size_t compaction_threshold_ = std::size_t{1} << 16;

  DenseHistograms histograms_;
};

} // namespace cseval
