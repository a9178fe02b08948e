#include "tallies.hpp"
#include "testing.hpp"

namespace cseval::test {
namespace {

using Sums = std::vector<std::array<double, 3>>;

// Label 0 is ignored, label 1 is a group of its own, and labels 2 and 3 share a group.
Sums tallied(const OverlapTable &table, std::vector<double> average_sizes) {
  std::vector<Tally> tallies(2);
  add_tallies(table, {{Grouping::no_group, 0, 1, 1}, {0, 1, 1, 1}, std::move(average_sizes)},
              tallies);
  Sums sums;
  for (const Tally &each : tallies) {
    sums.push_back({each.true_positives, each.false_positives, each.false_negatives});
  }
  return sums;
}

TEST_CASE("pixels and instances are tallied by group") {
  const OverlapTable table({{0, 2, 0, 500},      // A prediction on void counts nowhere.
                            {2, 2, 2, 64},       // A crowd is no instance.
                            {1, 1, 1000, 32},    // This is the first instance of class 1.
                            {2, 2, 2001, 1},     // This is predicted as its class.
                            {2, 3, 2001, 3},     // This is predicted as another class of its group.
                            {2, 1, 2001, 4},     // This is predicted as a class of another group.
                            {2, 0, 2001, 8},     // This is predicted as void.
                            {3, 3, 3000, 128}}); // The instances of class 3 are left out.
  REQUIRE(tallied(table, {}) == Sums{{32, 4, 0}, {196, 0, 12}});
  REQUIRE(tallied(table, {0, 8, 32, 0}) == Sums{{8, 4, 0}, {8, 0, 24}});
  REQUIRE(tallied(table, {0, 0, Grouping::unweighted, 0}) == Sums{{0, 4, 0}, {4, 0, 12}});
}

TEST_CASE("a predicted void is a miss unless it is dropped") {
  const OverlapTable table({{1, 1, 0, 8}, {1, 0, 0, 4}, {1, 2, 0, 2}});
  for (const bool drops : {false, true}) {
    std::vector<Tally> tallies(2);
    add_tallies(table, {{Grouping::no_group, 0, 1}, {0, 1, 1}, {}, drops}, tallies);
    REQUIRE(tallies[0].true_positives == 8);
    REQUIRE(tallies[0].false_negatives == (drops ? 2 : 6));
    REQUIRE(tallies[1].false_positives == 2);
  }
}

TEST_CASE("values that are no label are refused") {
  REQUIRE_REFUSED(tallied(OverlapTable({{1, 4, 0, 1}}), {}), "no label id");
  REQUIRE_REFUSED(tallied(OverlapTable({{4, 1, 0, 1}}), {}), "no label id");
}

} // namespace
} // namespace cseval::test
