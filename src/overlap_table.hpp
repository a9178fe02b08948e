// How many pixels hold each combination of values in up to three images.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace cseval {

// An image that was not given counts as all zero.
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

// Photographs and random ids go past this; label images stay thousands of times below it.
constexpr std::size_t max_table_rows = std::size_t{1} << 20;

inline constexpr std::array<std::uint32_t Overlap::*, 3> overlap_columns{
    &Overlap::gt, &Overlap::pred, &Overlap::instance};

using ValueMap = std::unordered_map<std::uint32_t, std::uint32_t>;

class OverlapTable {
public:
  OverlapTable() = default;

  // Sorts the rows by instance, truth and prediction, and adds up the ones that repeat.
  explicit OverlapTable(std::vector<Overlap> rows);

  [[nodiscard]] const std::vector<Overlap> &rows() const { return rows_; }

  // Values that are not in their map stay as they are.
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

// The confusion counts of many frames, sorted by truth and prediction.
std::vector<PairCount> sum_pairs(const std::vector<const OverlapTable *> &tables);

// The pixels of each value in one of the three images, over many frames.
std::unordered_map<std::uint32_t, std::uint64_t>
sum_values(const std::vector<const OverlapTable *> &tables, std::uint32_t Overlap::*column);

struct InstanceCount {
  std::uint32_t instance;
  std::uint32_t pixels;
  std::uint32_t class_hits;
  std::uint32_t group_hits;
};

// Counts each instance above `ids_per_class`, in rising order. Its class is its value divided by
// `ids_per_class`; a group hit is a predicted class with the same entry in `group_of_class`.
std::vector<InstanceCount> count_instances(const OverlapTable &table, std::uint32_t ids_per_class,
                                           const std::vector<std::int32_t> &group_of_class);

} // namespace cseval
