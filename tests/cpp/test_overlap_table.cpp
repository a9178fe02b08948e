#include "overlap_table.hpp"
#include "testing.hpp"

namespace cseval::test {
namespace {

using Rows = std::vector<Overlap>;

TEST_CASE("rows are sorted merged and never empty") {
  const OverlapTable table({{1, 1, 9, 1},
                            {2, 0, 0, 2},
                            {0, 0, 0, 0},
                            {1, 5, 0, 0},
                            {1, 5, 0, 3},
                            {1, 4, 0, 4},
                            {2, 0, 0, 5}});
  REQUIRE(table.rows() == Rows{{1, 4, 0, 4}, {1, 5, 0, 3}, {2, 0, 0, 7}, {1, 1, 9, 1}});
  REQUIRE(OverlapTable(Rows{}).rows().empty());
}

TEST_CASE("relabelling maps each column once and merges") {
  const OverlapTable table({{1, 1, 1, 10}, {2, 2, 1, 20}, {2, 3, 1, 30}, {7, 7, 7, 40}});
  REQUIRE(table.relabelled({{1, 2}, {2, 1}}, {{3, 2}}, {{1, 8}}).rows() ==
          Rows{{7, 7, 7, 40}, {1, 2, 8, 50}, {2, 1, 8, 10}});
  REQUIRE(table.relabelled({}, {}, {}).rows() == table.rows());
}

TEST_CASE("sums over frames may exceed 32 bits") {
  constexpr std::uint32_t top = 0xFFFFFFFF;
  const OverlapTable table({{top, 1, 0, 1U << 25}, {top, 1, 5, 1U << 25}, {1, top, 5, 3}});
  const std::vector<const OverlapTable *> frames(100, &table);
  const std::uint64_t half = std::uint64_t{100} << 25;
  const std::vector<PairCount> pairs = sum_pairs(frames);
  REQUIRE(pairs.size() == 2);
  REQUIRE(pairs[0].gt == 1);
  REQUIRE(pairs[0].pred == top);
  REQUIRE(pairs[0].pixels == 300);
  REQUIRE(pairs[1].gt == top);
  REQUIRE(pairs[1].pred == 1);
  REQUIRE(pairs[1].pixels == 2 * half);
  using Sums = std::unordered_map<std::uint32_t, std::uint64_t>;
  REQUIRE(sum_values(frames, overlap_columns[0]) == Sums{{top, 2 * half}, {1, 300}});
  REQUIRE(sum_values(frames, overlap_columns[1]) == Sums{{1, 2 * half}, {top, 300}});
  REQUIRE(sum_values(frames, overlap_columns[2]) == Sums{{0, half}, {5, half + 300}});
  REQUIRE(sum_pairs({}).empty());
  REQUIRE(sum_values({}, &Overlap::gt).empty());
}

} // namespace
} // namespace cseval::test
