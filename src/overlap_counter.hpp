// The one pass over the runs of up to three images.
#pragma once

#include "label_map.hpp"
#include "overlap_table.hpp"

#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace cseval {

// Truth, prediction and instances. Trailing ones may be null.
using Layers = std::array<const LabelMap *, 3>;

// Palette indices are replaced by their entries. Throws std::invalid_argument if the sizes differ,
// a layer follows a null one, or the table would have more than max_table_rows rows.
OverlapTable count_overlaps(const Layers &layers);

// One map that gives the same tables, as the truth, as the two would as truth and instances.
// Nothing if either has dense pixels.
std::optional<LabelMap> combine_truth(const LabelMap &labels, const LabelMap &instances);

// For an image in bands. It serves one set of layers only: slots left by others could be taken for
// a dense run, or for a key with fewer layers.
class OverlapCounter {
public:
  OverlapCounter();
  void add(const Layers &layers);
  OverlapTable finish(const Layers &layers);

private:
  using LayerValues = std::array<std::uint32_t, 3>;
  // The values of the other layers, a bit for each dense layer, and the bits of a bin that the
  // second dense layer takes.
  using HistogramKey = std::tuple<LayerValues, unsigned, unsigned>;
  struct Slot {
    std::uint64_t gt_and_pred;
    std::uint32_t instance;
    std::uint32_t pixels;
  };
  static constexpr unsigned slot_bits = 12;

  static Slot key_of(const LayerValues &values);
  static std::size_t home_slot(const Slot &key);

  template <std::size_t LayerCount> void count_runs(const Layers &layers);
  void add_pixels(const LayerValues &values, std::uint32_t pixels);
  void flush_slots();
  void add_interval(const Layers &layers, std::uint64_t gt_and_pred, std::uint32_t instance,
                    std::uint32_t begin, std::uint32_t end);
  std::uint32_t *histogram_for(const HistogramKey &key, std::size_t bins);
  void flush_histograms();

  // Open addressing at a fixed size; when it fills up, it is emptied into `rows_`. An empty slot
  // has the key (0, 0, 0), whose own slot, the first, is never given to another key; so finding a
  // key at home needs no test for emptiness.
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> used_slots_;
  std::vector<Overlap> rows_;
  std::size_t compaction_threshold_ = std::size_t{1} << 16;

  std::map<HistogramKey, std::vector<std::uint32_t>> histograms_; // of dense bytes
  std::size_t total_bins_ = 0;
};

} // namespace cseval
