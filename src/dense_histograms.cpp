#include "dense_histograms.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace cseval {
namespace {

// All histograms together may have this many bins.
constexpr std::size_t max_bins = std::size_t{1} << 20;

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

} // namespace

bool DenseHistograms::add(const Layers &layers, const LayerValues &values, unsigned dense_layers,
                          std::uint32_t begin, std::uint32_t end) {
  std::array<const std::uint8_t *, 3> bytes{};
  std::size_t dense_count = 0;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if ((dense_layers >> i & 1) != 0) {
      bytes[dense_count++] = layers[i]->dense_pixels();
    }
  }
  // With two dense layers, a bin stands for a pair of bytes. Ids are usually small, so the second
  // byte gets only the bits that it needs, which keeps the bins in use within the first-level
  // cache. Three dense layers would need more than max_bins, so they never get a histogram.
  const unsigned low_bits = dense_count == 2 ? bits_needed(bytes[1] + begin, end - begin) : 0;
  const std::size_t bins = std::size_t{256} << (dense_count == 3 ? 16 : low_bits);
  std::uint32_t *counts = histogram_for({values, dense_layers, low_bits}, bins);
  if (counts == nullptr) {
    return false;
  }
  if (dense_count == 1) {
    const std::uint8_t *const pixels = bytes[0];
    CSEVAL_UNROLL
    for (std::size_t at = begin; at < end; ++at) {
      ++counts[pixels[at]];
    }
  } else {
    count_pairs(bytes[0] + begin, bytes[1] + begin, end - begin, low_bits, counts);
  }
  return true;
}

// Returns the histogram for `key`, which is created if it is new. Returns null if that would exceed
// max_bins.
std::uint32_t *DenseHistograms::histogram_for(const Key &key, std::size_t bins) {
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

void DenseHistograms::flush(std::vector<Overlap> &rows) {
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
          rows.push_back({values[0], values[1], values[2], counts[bin]});
        }
      }
    }
  }
  histograms_.clear();
  total_bins_ = 0;
}

} // namespace cseval
