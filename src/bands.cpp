// Finds the interior by an erosion with a square, which is one erosion across and one down.
//
// Across, each run loses `distance` pixels at both ends. Down, a row is intersected with the
// `distance` rows above it and below it, and only equal values count as overlapping. So all values
// are eroded at once.
//
// The method of van Herk, and of Gil and Werman, needs three intersections for a row, whatever the
// distance. The rows are cut into blocks that are as high as the window. A window then consists of
// a tail of one block and a head of the next, and each tail or head is one row more than another:
//
//   rows      0 1 2 3 4|5 6 7 8 9
//   window        2 3 4|5 6          the tail from row 2, and the head up to row 6
#include "bands.hpp"

#include <stdexcept>

namespace cseval {
namespace {

// Writes the intersection of two lists, and returns its end. `out` needs room for both lists.
Interval *intersect(const Interval *a, const Interval *b, Interval *out) {
  while (a->begin != past_all_columns && b->begin != past_all_columns) {
    const Interval common{std::max(a->begin, b->begin), std::min(a->end, b->end), a->value};
    *out = common;
    out += static_cast<int>(common.begin < common.end) & static_cast<int>(a->value == b->value);
    // An interval is done unless it reaches the other list's next one. Neighbouring rows are alike,
    // so most steps finish both. A branch that expects this lets the next step start early.
    const bool is_a_done = a->end <= b[1].begin;
    const bool is_b_done = b->end <= a[1].begin;
    if (CSEVAL_RARE(!is_a_done)) {
      ++b;
    } else if (CSEVAL_RARE(!is_b_done)) {
      ++a;
    } else {
      ++a;
      ++b;
    }
  }
  *out = last_interval;
  return out + 1;
}

void append_copy(const Rows<Interval> &from, std::size_t y, Rows<Interval> &to) {
  to.commit(std::copy_n(from[y], from.length(y), to.reserve(from.length(y))));
}

// `a` may be the same object as `to`, so its row is looked up only after the room is made.
void append_intersection(const Rows<Interval> &a, std::size_t a_row, const Rows<Interval> &b,
                         std::size_t b_row, Rows<Interval> &to) {
  Interval *const out = to.reserve(a.length(a_row) + b.length(b_row));
  to.commit(intersect(a[a_row], b[b_row], out));
}

// Fills `tails` for the block of rows [begin, end). Its list n is what the last n + 1 rows share.
void find_tails(const Rows<Interval> &rows, std::size_t begin, std::size_t end,
                Rows<Interval> &tails) {
  tails.clear();
  append_copy(rows, end - 1, tails);
  for (std::size_t y = end - 1; y-- > begin;) {
    append_intersection(tails, tails.size() - 1, rows, y, tails);
  }
}

// Erodes each row across.
Rows<Interval> shortened(const Rows<Run> &rows, const BandShape &shape) {
  const auto distance = static_cast<std::int32_t>(std::min<std::size_t>(shape.distance, max_side));
  const std::uint64_t kept_whole = shape.kept_whole ? *shape.kept_whole : std::uint64_t{1} << 32;
  Rows<Interval> result;
  result.reserve(rows.item_count());
  for (std::size_t y = 0; y < rows.size(); ++y) {
    const Run *const runs = rows[y];
    const std::size_t count = rows.length(y) - 1;
    Interval *out = result.reserve(count + 1);
    const auto append = [&](std::size_t i, std::int32_t left, std::int32_t right) {
      const Interval rest{static_cast<std::int32_t>(runs[i].start) + left,
                          static_cast<std::int32_t>(runs[i + 1].start) - right, runs[i].value};
      *out = rest;
      out += static_cast<int>(rest.begin < rest.end) & static_cast<int>(rest.value != kept_whole);
    };
    const std::int32_t at_edge = shape.is_closed ? distance : 0;
    append(0, at_edge, count == 1 ? at_edge : distance);
    for (std::size_t i = 1; i + 1 < count; ++i) {
      append(i, distance, distance);
    }
    if (count > 1) {
      append(count - 1, distance, at_edge);
    }
    *out = last_interval;
    result.commit(out + 1);
  }
  return result;
}

// Erodes down. The first and the last `margin` rows are left empty.
Rows<Interval> eroded_down(const Rows<Interval> &rows, std::size_t distance, std::size_t margin) {
  const std::size_t height = rows.size();
  const std::size_t block = 2 * distance + 1;
  Rows<Interval> result;
  Rows<Interval> heads; // The last list is what the rows [heads_begin, heads_end) share.
  Rows<Interval> tails; // These are of the block that ends at `tails_end`.
  std::size_t heads_begin = 0;
  std::size_t heads_end = 0;
  std::size_t tails_end = 0;
  result.reserve(rows.item_count());
  for (std::size_t y = 0; y < height; ++y) {
    const std::size_t top = y - std::min(y, distance);
    for (; heads_end < std::min(height, y + distance + 1); ++heads_end) {
      if (heads_end == 0 || heads_end == heads_begin + block) {
        heads_begin = heads_end;
        heads.clear();
        append_copy(rows, heads_end, heads);
      } else {
        append_intersection(heads, heads.size() - 1, rows, heads_end, heads);
      }
    }
    if (top == tails_end) {
      tails_end = std::min(height, top + block);
      find_tails(rows, top, tails_end, tails);
    }
    if (y < margin || y + margin >= height) {
      Interval *const out = result.reserve(1);
      *out = last_interval;
      result.commit(out + 1);
    } else if (top == heads_begin) {
      append_copy(heads, heads.size() - 1, result);
    } else if (top > heads_begin) { // The bottom of the image cuts the window short.
      append_copy(tails, tails_end - 1 - top, result);
    } else {
      append_intersection(tails, tails_end - 1 - top, heads, heads.size() - 1, result);
    }
  }
  return result;
}

} // namespace

Rows<Interval> common_to_neighbours(const Rows<Interval> &rows, std::uint32_t distance) {
  return eroded_down(rows, distance, 0);
}

Rows<Interval> interiors(const Rows<Run> &rows, const BandShape &shape) {
  return eroded_down(shortened(rows, shape), shape.distance, shape.is_closed ? shape.distance : 0);
}

LabelMap bands(const Rows<Run> &rows, const BandShape &shape) {
  const Rows<Interval> inner = interiors(rows, shape);
  const std::uint32_t width = width_of(rows);
  const std::size_t height = rows.size();
  LabelMap result(width, height);
  Run *out = result.reserve_runs(rows.item_count() + 2 * (inner.item_count() - height));
  std::uint64_t previous = std::numeric_limits<std::uint64_t>::max();
  const auto append = [&](std::uint32_t begin, std::uint32_t end, std::uint32_t value) {
    if (begin != end && value != previous) {
      *out++ = {begin, value};
      previous = value;
    }
  };
  for (std::uint32_t y = 0; y < height; ++y) {
    const std::uint32_t offset = y * width;
    const Interval *hole = inner[y];
    for (const Run *run = rows[y]; run->start != width; ++run) {
      std::uint32_t at = offset + run->start;
      for (; hole->begin < static_cast<std::int32_t>(run[1].start); ++hole) {
        const std::uint32_t begin = offset + static_cast<std::uint32_t>(hole->begin);
        append(at, begin, run->value);
        at = offset + static_cast<std::uint32_t>(hole->end);
        append(begin, at, interior_value);
      }
      append(at, offset + run[1].start, run->value);
    }
  }
  result.commit_runs(out);
  result.finish();
  return result;
}

LabelMap bands(const LabelMap &map, const BandShape &shape) {
  if (!map.truth_pairs.empty()) {
    throw std::invalid_argument("a map that is combined with its instances has no bands");
  }
  const std::vector<std::uint32_t> &palette = map.palette();
  const auto value_of = [&](std::uint32_t stored) {
    return palette.empty() ? stored : palette.at(stored);
  };
  return bands(rows_of(map, value_of), shape);
}

} // namespace cseval
