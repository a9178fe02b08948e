// The overlap table says how many pixels of a frame hold each combination of values in the truth,
// the prediction and the instance image. Every score is computed from such tables.
#pragma once

#include "hints.hpp"

#include <array>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace cseval {

// One row of a table. An image that was not given counts as zero everywhere.
struct Overlap {
  std::uint32_t gt;
  std::uint32_t pred;
  std::uint32_t instance;
  std::uint32_t pixels;

  [[nodiscard]] auto key() const { return std::tie(instance, gt, pred); }
  bool operator==(const Overlap &other) const {
    return key() == other.key() && pixels == other.pixels;
  }
};

// An instance's value is label id * 1000 + n. A lower value is a label id without an instance.
constexpr std::uint32_t ids_per_class = 1000;

inline std::uint32_t class_of_instance(std::uint32_t value) {
  return select_if_equal(value / ids_per_class, 0, value, value / ids_per_class);
}

// Photographs and random ids exceed this limit. Label images stay thousands of times below it.
constexpr std::size_t max_table_rows = std::size_t{1} << 20;

inline constexpr std::array<std::uint32_t Overlap::*, 3> overlap_columns{
    &Overlap::gt, &Overlap::pred, &Overlap::instance};

using ValueMap = std::unordered_map<std::uint32_t, std::uint32_t>;

class OverlapTable {
public:
  OverlapTable() = default;

  // Sorts the rows by instance, truth and prediction, adds up those with the same values, and drops
  // those without pixels.
  explicit OverlapTable(std::vector<Overlap> rows);

  [[nodiscard]] const std::vector<Overlap> &rows() const { return rows_; }

  // Returns the table with each column's values replaced through that column's ValueMap. A value
  // that is not listed stays as it is.
  [[nodiscard]] OverlapTable relabelled(const ValueMap &gt, const ValueMap &pred,
                                        const ValueMap &instance) const;

private:
  std::vector<Overlap> rows_;
};

struct PairCount {
  std::uint32_t gt;
  std::uint32_t pred;
  std::uint64_t pixels;
};

// Returns the confusion counts of many frames, sorted by truth and prediction.
std::vector<PairCount> sum_pairs(const std::vector<const OverlapTable *> &tables);

// Returns how many pixels hold each value in one of the three images, summed over many frames.
std::unordered_map<std::uint32_t, std::uint64_t>
sum_values(const std::vector<const OverlapTable *> &tables, std::uint32_t Overlap::*column);

} // namespace cseval
