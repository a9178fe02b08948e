// A LabelMap, or "map" for short, is a label image that is stored as runs of equal pixels.
//
// Noise would cost one run for each pixel, so noisy parts are stored as one byte per pixel instead.
// Those are the map's dense pixels. One dense run stands for any number of consecutive ones.
//
// To build a map, call reserve_runs(), write runs through the pointer that it returns, and pass
// their end to commit_runs(). Repeat that as often as needed, and then call finish().
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace cseval {

// With at most this many pixels in an image, offsets and per-frame counts fit in 32 bits.
constexpr std::size_t max_pixels = std::size_t{1} << 26;
constexpr std::size_t max_side = std::size_t{1} << 18;

// Throws std::invalid_argument if an image of this size is empty or exceeds the limits above.
void check_size(std::size_t width, std::size_t height);

// A run lasts until the next one starts, which may be in a later row. `start` is an offset, which
// counts pixels row by row from the top left. Neighbouring runs may have the same value.
struct Run {
  std::uint32_t start;
  std::uint32_t value;
};

// The value of a dense run, whose pixels are at the same offsets in dense_pixels(). In a map
// without dense pixels it is an ordinary value, such as an RGBA colour, so test with is_dense().
constexpr std::uint32_t dense_value = 0x80000000U;

// The colour of an index past the end of its palette. No label table or usual palette has it.
constexpr std::uint32_t no_color = 0x01FE02U;

class LabelMap {
public:
  // Creates a map that has no runs yet. Throws as check_size does.
  LabelMap(std::size_t width, std::size_t height);

  // Drops the runs but keeps their memory, for the next band of an image.
  void clear() { run_count_ = 0; }

  [[nodiscard]] std::uint32_t width() const { return width_; }
  [[nodiscard]] std::uint32_t height() const { return height_; }
  [[nodiscard]] std::uint32_t area() const { return width_ * height_; }

  // After finish(), runs()[run_count()] is a sentinel that starts at area().
  [[nodiscard]] const Run *runs() const { return runs_.get(); }
  [[nodiscard]] std::size_t run_count() const { return run_count_; }
  [[nodiscard]] bool is_dense(std::uint32_t value) const {
    return dense_ != nullptr && value == dense_value;
  }
  [[nodiscard]] const std::uint8_t *dense_pixels() const { return dense_.get(); }

  // Returns the bytes that the runs and the dense pixels take.
  [[nodiscard]] std::size_t memory() const {
    return run_capacity_ * sizeof(Run) + (dense_ != nullptr ? area() : 0);
  }

  // Makes room for `count` more runs and the sentinel, and returns where the next run goes. Earlier
  // pointers to runs become invalid.
  Run *reserve_runs(std::size_t count) {
    if (run_count_ + count >= run_capacity_) {
      reallocate(2 * (run_count_ + count) + 1);
    }
    return runs_.get() + run_count_;
  }
  // Makes the runs that were written before `end` part of the map.
  void commit_runs(const Run *end) { run_count_ = static_cast<std::size_t>(end - runs_.get()); }

  // Makes the pixels from offset `start` on dense, and returns where the caller must write their
  // bytes. If the last run is already dense, it is extended.
  std::uint8_t *append_dense(std::uint32_t start);

  // Writes the sentinel. A map must be finished before it is read.
  void finish() { *reserve_runs(0) = {area(), 0}; }

  // Frees the unused room for runs, which is worthwhile for a map that is kept. Also finishes it.
  void shrink() { reallocate(run_count_ + 1); }

  // Writes the value of every pixel. `pixels` must have room for area() values.
  void expand(std::uint32_t *pixels) const;

  // Gives the map a palette; `colors` holds R, G and B for each entry. The runs keep their indices,
  // but tables and expand() report R + 256 G + 65536 B + 2^24 index. The caller can then decide
  // later whether the index or the colour is the label.
  void set_palette(const std::uint8_t *colors, std::size_t entries);
  void copy_palette(const LabelMap &other) { palette_ = other.palette_; }
  [[nodiscard]] const std::vector<std::uint32_t> &palette() const { return palette_; }

  // This is empty unless the map comes from combine_truth. The value of each run is then an index
  // into these pairs of a label and an instance.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> truth_pairs;

private:
  void reallocate(std::size_t capacity);

  std::uint32_t width_;
  std::uint32_t height_;
  // The runs and the dense pixels are not in vectors, because a vector would spend time on zeroing
  // memory that is about to be overwritten.
  std::unique_ptr<Run[]> runs_;
  std::size_t run_count_ = 0;
  std::size_t run_capacity_ = 0;
  std::unique_ptr<std::uint8_t[]> dense_;
  std::vector<std::uint32_t> palette_;
};

} // namespace cseval
