#include "run_lengths.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <string>

namespace cseval {
namespace {

using Offsets = std::vector<std::uint32_t>;

// Returns the sorted positions at which the ones of each column begin and end. A position is column
// * (height + 1) + row. The extra row keeps the end of one column apart from the start of the next.
Offsets column_edges(const RunLengths &lengths, std::uint32_t height, std::uint32_t area) {
  const auto wrong_total = [area] {
    return std::invalid_argument("has counts that do not add up to its " + std::to_string(area) +
                                 " pixels");
  };
  Offsets edges;
  std::uint32_t at = 0;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    if (lengths[i] < 0 || lengths[i] > std::int64_t{area - at}) {
      throw wrong_total();
    }
    const std::uint32_t end = at + static_cast<std::uint32_t>(lengths[i]);
    while (i % 2 == 1 && at < end) {
      const std::uint32_t column = at / height;
      edges.push_back(at + column);
      at = std::min(end, (column + 1) * height);
      edges.push_back(at + column);
    }
    at = end;
  }
  if (at != area) {
    throw wrong_total();
  }
  return edges;
}

// Returns the sorted pixel offsets at which the mask switches between zero and one along the rows.
//
// A row switches wherever a column differs from the one to its left. The edges of those differences
// are the edges that only one of the two columns has. If one column has ones in the rows [2, 6) and
// the next in [3, 6), that leaves the edges 2 and 3: only row 2 switches. The work thus grows with
// the outline of the mask, not with its area.
//
// Each row is taken to begin and end with zero. If one row ends with a one and the next begins with
// a one, the offset between them therefore appears twice.
Offsets row_edges(const Offsets &edges, std::uint32_t width, std::uint32_t height) {
  const std::uint32_t step = height + 1;
  Offsets of_left_column(edges.size());
  std::transform(edges.begin(), edges.end(), of_left_column.begin(),
                 [step](std::uint32_t edge) { return edge + step; });
  Offsets differences;
  std::set_symmetric_difference(edges.begin(), edges.end(), of_left_column.begin(),
                                of_left_column.end(), std::back_inserter(differences));
  Offsets offsets;
  for (std::size_t i = 0; i < differences.size(); i += 2) {
    const std::uint32_t column = differences[i] / step;
    for (std::uint32_t at = differences[i]; at < differences[i + 1]; ++at) {
      offsets.push_back((at - column * step) * width + column);
    }
  }
  std::sort(offsets.begin(), offsets.end());
  return offsets;
}

} // namespace

// Each character, less '0', holds five bits of a signed number, lowest bits first. Its sixth bit is
// set if the number continues in the next character. The first three numbers are lengths, and each
// later one is the difference from the length two places before it.
RunLengths parse_run_lengths(std::string_view text) {
  constexpr int most_bits = 35;
  const auto damaged_counts = [] {
    return std::invalid_argument("has damaged counts; expected COCO's compressed run lengths");
  };
  RunLengths lengths;
  std::int64_t number = 0;
  int bits = 0;
  for (const char character : text) {
    const int code = character - '0';
    if (code < 0 || code >= 64 || bits == most_bits) {
      throw damaged_counts();
    }
    number += std::int64_t{code % 32} << bits;
    bits += 5;
    if (code < 32) {
      // The top bit of the last five is the sign, in two's complement.
      number -= code >= 16 ? std::int64_t{1} << bits : 0;
      number += lengths.size() > 2 ? lengths[lengths.size() - 2] : 0;
      if (number < 0 || number > static_cast<std::int64_t>(max_pixels)) {
        throw damaged_counts();
      }
      lengths.push_back(std::exchange(number, 0));
      bits = 0;
    }
  }
  if (bits != 0) {
    throw damaged_counts();
  }
  return lengths;
}

LabelMap run_lengths_to_runs(const RunLengths &lengths, std::size_t width, std::size_t height) {
  LabelMap map(width, height);
  const Offsets offsets =
      row_edges(column_edges(lengths, map.height(), map.area()), map.width(), map.height());
  Run *const first = map.reserve_runs(offsets.size() + 1);
  Run *next = first;
  *next++ = {0, 0};
  for (const std::uint32_t offset : offsets) {
    if (offset == map.area()) {
      break;
    }
    if (offset == 0) {
      first->value = 1;
    } else if (offset == next[-1].start) {
      --next; // Two switches at the same offset cancel each other.
    } else {
      *next = {offset, 1 - next[-1].value};
      ++next;
    }
  }
  map.commit_runs(next);
  map.finish();
  return map;
}

} // namespace cseval
