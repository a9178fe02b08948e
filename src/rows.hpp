// Holds an image as one list for each row, for kernels that compare a row with its neighbours.
#pragma once

#include "hints.hpp"
#include "label_map.hpp"

#include <algorithm>
#include <limits>

namespace cseval {

// Lists of items, which are appended one after the other and lie in one block of memory. To append
// a list, write its items through the pointer that reserve() returns, and pass their end to
// commit().
template <class Item> class Rows {
public:
  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t item_count() const { return starts_.back(); }
  [[nodiscard]] std::size_t length(std::size_t y) const { return starts_[y + 1] - starts_[y]; }
  [[nodiscard]] const Item *operator[](std::size_t y) const { return items_.get() + starts_[y]; }

  // Makes room for `count` more items. Earlier pointers to items become invalid.
  Item *reserve(std::size_t count) {
    if (item_count() + count >= capacity_) {
      capacity_ = 2 * item_count() + count + 1;
      std::unique_ptr<Item[]> moved(new Item[capacity_]);
      std::copy_n(items_.get(), item_count(), moved.get());
      items_ = std::move(moved);
    }
    return items_.get() + item_count();
  }
  void commit(const Item *end) { starts_.push_back(static_cast<std::size_t>(end - items_.get())); }

  // Drops the lists but keeps their memory.
  void clear() { starts_.resize(1); }

private:
  std::unique_ptr<Item[]> items_; // A vector would zero memory that is about to be overwritten.
  std::size_t capacity_ = 0;
  std::vector<std::size_t> starts_{0};
};

// The columns [begin, end) of a row, which hold one value. A list of intervals is sorted, has no
// overlaps, and ends with `last_interval`.
struct Interval {
  std::int32_t begin;
  std::int32_t end;
  std::uint32_t value;
};

constexpr std::int32_t past_all_columns = std::numeric_limits<std::int32_t>::max();
constexpr Interval last_interval{past_all_columns, past_all_columns, 0};

// Reads a map from the top, one row at a time. In the runs of a row, `start` is a column,
// neighbours differ in value, and a sentinel that starts at the width comes last.
class RowReader {
public:
  explicit RowReader(const LabelMap &map) : map_(&map), run_(map.runs()) {}

  // Writes the next row to `out`, which needs room for the width plus one, and returns the end of
  // what it wrote. `translate` is given each value as it is stored, without the palette.
  template <class Translate> Run *read(Run *out, Translate translate) {
    const std::uint32_t begin = offset_;
    const std::uint32_t end = offset_ += map_->width();
    std::uint64_t previous = std::numeric_limits<std::uint64_t>::max();
    // A run that repeats the value is written too, and then overwritten, which needs no branch.
    const auto append = [&](std::uint32_t at, std::uint32_t stored) {
      const std::uint32_t value = translate(stored);
      *out = {at - begin, value};
      out += value != previous ? 1 : 0;
      previous = value;
    };
    const std::uint8_t *const dense = map_->dense_pixels();
    const Run *run = run_;
    for (std::uint32_t at = begin; at < end; ++run) {
      const std::uint32_t next = run[1].start;
      if (dense != nullptr && run->value == dense_value) {
        for (const std::uint32_t stop = std::min(next, end); at < stop; ++at) {
          append(at, dense[at]);
        }
      } else {
        append(at, run->value);
      }
      at = next;
    }
    run_ = run->start > end ? run - 1 : run;
    *out = {end - begin, 0};
    return out + 1;
  }

private:
  const LabelMap *map_;
  const Run *run_; // the run that covers the pixel at `offset_`
  std::uint32_t offset_ = 0;
};

// Returns a number of runs that is enough for all rows that a RowReader writes, and one row more.
inline std::size_t room_for_rows(const LabelMap &map) {
  std::size_t room = map.run_count() + std::size_t{2} * map.height() + map.width() + 1;
  for (std::size_t i = 0; map.dense_pixels() != nullptr && i < map.run_count(); ++i) {
    const Run *const run = map.runs() + i;
    room += map.is_dense(run->value) ? run[1].start - run->start : 0;
  }
  return room;
}

template <class Translate> Rows<Run> rows_of(const LabelMap &map, Translate translate) {
  Rows<Run> rows;
  rows.reserve(room_for_rows(map));
  RowReader reader(map);
  for (std::uint32_t y = 0; y < map.height(); ++y) {
    rows.commit(reader.read(rows.reserve(map.width() + 1), translate));
  }
  return rows;
}

inline std::uint32_t width_of(const Rows<Run> &rows) { return rows[0][rows.length(0) - 1].start; }

// Calls visit(begin, end, a's value, b's value) for each range of columns in which neither of two
// rows changes its value, from left to right.
template <class Visit>
void for_each_overlap(const Run *a, const Run *b, std::uint32_t width, Visit visit) {
  for (std::uint32_t begin = 0; begin != width;) {
    const std::uint32_t a_value = a->value;
    const std::uint32_t b_value = b->value;
    const std::uint32_t end = merge_step(a[1].start, a, b[1].start, b);
    visit(begin, end, a_value, b_value);
    begin = end;
  }
}

} // namespace cseval
