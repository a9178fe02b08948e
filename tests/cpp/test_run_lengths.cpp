#include "plain_maps.hpp"
#include "run_lengths.hpp"
#include "scenes.hpp"
#include "testing.hpp"

#include <algorithm>

namespace cseval::test {
namespace {

// Returns random lengths from 0 to `longest`, and the pixels of the mask that they describe.
std::pair<RunLengths, Values> random_mask(std::size_t width, std::size_t height,
                                          std::size_t longest, Random &random) {
  RunLengths lengths;
  Values values(width * height);
  for (std::size_t at = 0; at < values.size();) {
    const std::size_t length = std::min(random.below(longest + 1), values.size() - at);
    for (const std::size_t end = at + length; at < end; ++at) {
      values[at % height * width + at / height] = lengths.size() % 2;
    }
    lengths.push_back(static_cast<std::int64_t>(length));
  }
  return {lengths, values};
}

TEST_CASE("run lengths go down the columns") {
  Random random(1);
  for (const std::size_t width : {1, 2, 7, 40}) {
    for (const std::size_t height : {1, 2, 9, 33}) {
      for (const std::size_t longest : {1, 3, 20, 200, 5000}) {
        for (std::size_t round = 0; round < 10; ++round) {
          INFO("width ", width, ", height ", height, ", longest ", longest, ", round ", round);
          const auto [lengths, values] = random_mask(width, height, longest, random);
          REQUIRE(map_holds(run_lengths_to_runs(lengths, width, height), values));
        }
      }
    }
  }
  REQUIRE(map_holds(run_lengths_to_runs({0, 6}, 3, 2), Values(6, 1)));
}

TEST_CASE("run lengths must cover the mask") {
  for (const RunLengths &lengths :
       {RunLengths{}, RunLengths{5}, RunLengths{3, 4}, RunLengths{4, -1, 3},
        RunLengths{(std::int64_t{1} << 32) + 6}}) {
    REQUIRE_REFUSED(run_lengths_to_runs(lengths, 3, 2), "add up");
  }
  REQUIRE_REFUSED(run_lengths_to_runs({}, 0, 2), "no pixels");
}

TEST_CASE("compressed run lengths are signed differences") {
  REQUIRE(parse_run_lengths("").empty());
  REQUIRE(parse_run_lengths("532O1") == RunLengths{5, 3, 2, 2, 3});
  REQUIRE(parse_run_lengths("`0PPPP2") == RunLengths{16, 2097152});
  for (const char *text : {"5 3", "5p", "5P", "O", "PPPPPPPP1", "PPPPPP1", "\xc3\xa9"}) {
    REQUIRE_REFUSED(parse_run_lengths(text), "damaged");
  }
}

} // namespace
} // namespace cseval::test
