#include "overlap_table.hpp"

#include <algorithm>
#include <numeric>

namespace cseval {
namespace {

// Sums the pixels of all rows by key_of(row). The same few keys recur in every table, so they are
// summed in a small array, and go to the slower hash map only when another key needs their place.
template <class KeyOf> auto sum_by(const std::vector<const OverlapTable *> &tables, KeyOf key_of) {
  using Key = decltype(key_of(Overlap{}));
  std::unordered_map<Key, std::uint64_t> sums;
  std::array<std::pair<Key, std::uint64_t>, sizeof(Key) == 4 ? 128 : 512> cache{};
  const auto flush = [&sums](const auto &entry) {
    if (entry.second != 0) {
      sums[entry.first] += entry.second;
    }
  };
  for (const OverlapTable *table : tables) {
    for (const Overlap &row : table->rows()) {
      const std::uint64_t key = key_of(row);
      auto &entry = cache[(key + (key >> 24) + (key >> 32) * 41) % cache.size()];
      if (entry.first != key) {
        flush(entry);
        entry = {static_cast<Key>(key), 0};
      }
      entry.second += row.pixels;
    }
  }
  std::for_each(cache.begin(), cache.end(), flush);
  return sums;
}

// Sorts by Overlap::key(), one byte at a time from the least significant on, and skips the bytes
// that are equal in all rows. That leaves two to four passes, which are several times as quick as
// std::sort, because they have no comparisons to mispredict.
void sort_rows(std::vector<Overlap> &rows) {
  std::vector<Overlap> moved(rows.size());
  for (const auto column : {&Overlap::pred, &Overlap::gt, &Overlap::instance}) {
    std::uint32_t varying_bits = 0;
    for (const Overlap &row : rows) {
      varying_bits |= row.*column ^ rows[0].*column;
    }
    for (unsigned shift = 0; shift < 32; shift += 8) {
      const std::uint32_t mask = varying_bits >> shift & 255;
      if (mask == 0) {
        continue;
      }
      std::array<std::uint32_t, 257> places{};
      for (const Overlap &row : rows) {
        ++places[(row.*column >> shift & mask) + 1];
      }
      std::partial_sum(places.begin(), places.begin() + mask + 1, places.begin());
      for (const Overlap &row : rows) {
        moved[places[row.*column >> shift & mask]++] = row;
      }
      rows.swap(moved);
    }
  }
}

} // namespace

OverlapTable::OverlapTable(std::vector<Overlap> rows) : rows_(std::move(rows)) {
  const auto is_before = [](const Overlap &a, const Overlap &b) { return a.key() < b.key(); };
  if (!std::is_sorted(rows_.begin(), rows_.end(), is_before)) {
    sort_rows(rows_);
  }
  std::size_t kept = 0;
  for (const Overlap &row : rows_) {
    if (kept > 0 && rows_[kept - 1].key() == row.key()) {
      rows_[kept - 1].pixels += row.pixels;
    } else if (row.pixels > 0) {
      rows_[kept++] = row;
    }
  }
  rows_.resize(kept);
  rows_.shrink_to_fit();
}

OverlapTable OverlapTable::relabelled(const ValueMap &gt, const ValueMap &pred,
                                      const ValueMap &instance) const {
  const auto mapped = [](const ValueMap &map, std::uint32_t value) {
    const auto found = map.find(value);
    return found == map.end() ? value : found->second;
  };
  std::vector<Overlap> rows = rows_;
  for (Overlap &row : rows) {
    row = {mapped(gt, row.gt), mapped(pred, row.pred), mapped(instance, row.instance), row.pixels};
  }
  return OverlapTable(std::move(rows));
}

std::vector<PairCount> sum_pairs(const std::vector<const OverlapTable *> &tables) {
  const auto sums =
      sum_by(tables, [](const Overlap &row) { return std::uint64_t{row.gt} << 32 | row.pred; });
  std::vector<PairCount> pairs;
  pairs.reserve(sums.size());
  for (const auto &[key, pixels] : sums) {
    pairs.push_back(
        {static_cast<std::uint32_t>(key >> 32), static_cast<std::uint32_t>(key), pixels});
  }
  std::sort(pairs.begin(), pairs.end(), [](const PairCount &a, const PairCount &b) {
    return std::tie(a.gt, a.pred) < std::tie(b.gt, b.pred);
  });
  return pairs;
}

std::unordered_map<std::uint32_t, std::uint64_t>
sum_values(const std::vector<const OverlapTable *> &tables, std::uint32_t Overlap::*column) {
  return sum_by(tables, [column](const Overlap &row) { return row.*column; });
}

} // namespace cseval
