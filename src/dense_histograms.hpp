// Counts dense pixels in histograms that their bytes index directly. That is much cheaper than
// hashing each pixel.
#pragma once

#include "layers.hpp"
#include "overlap_table.hpp"

#include <map>
#include <tuple>
#include <vector>

namespace cseval {

class DenseHistograms {
public:
  // Counts the pixels in [begin, end), where the layers' runs have `values`. `dense_layers` has a
  // bit for each layer that is dense there, and is not zero. Returns false, and counts nothing, if
  // there is no room for another histogram.
  bool add(const Layers &layers, const LayerValues &values, unsigned dense_layers,
           std::uint32_t begin, std::uint32_t end);

  // Appends a row for every bin that is not zero, and drops the histograms.
  void flush(std::vector<Overlap> &rows);

private:
  // What the pixels in one histogram share: the values of the layers' runs, a mask with a bit for
  // each dense layer, and the number of low bits of a bin that hold the second dense layer's byte.
  using Key = std::tuple<LayerValues, unsigned, unsigned>;

  std::uint32_t *histogram_for(const Key &key, std::size_t bins);

  std::map<Key, std::vector<std::uint32_t>> histograms_;
  std::size_t total_bins_ = 0;
};

} // namespace cseval
