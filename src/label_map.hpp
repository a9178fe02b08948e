// A label image kept as runs of equal pixels.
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

// Throws std::invalid_argument for an empty image or one past the limits.
void check_size(std::size_t width, std::size_t height);

// A run lasts until the next one starts. Offsets count pixels row by row from the top left.
struct Run {
  std::uint32_t start;
  std::uint32_t value;
};

// In a map that has dense pixels, a run with this value stands for the bytes stored there.
// Noise would otherwise cost one run a pixel.
constexpr std::uint32_t dense_value = 0x80000000U;

// What an index past the end of its palette shows; no label table or usual palette has this colour.
constexpr std::uint32_t no_color = 0x01FE02U;

class LabelMap {
public:
  // Has no runs yet. Throws as check_size does.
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

  // Makes room for `count` more runs and returns where they go. Earlier pointers become invalid.
  Run *reserve_runs(std::size_t count) {
    if (run_count_ + count >= run_capacity_) {
      reallocate(2 * (run_count_ + count) + 1);
    }
    return runs_.get() + run_count_;
  }
  void commit_runs(const Run *end) { run_count_ = static_cast<std::size_t>(end - runs_.get()); }

  // Appends a dense run and returns where its bytes go.
  std::uint8_t *append_dense(std::uint32_t start);

  void finish() { *reserve_runs(0) = {area(), 0}; }

  // Returns spare room, for maps that are kept.
  void shrink() { reallocate(run_count_ + 1); }

  // Writes area() values.
  void expand(std::uint32_t *pixels) const;

  // The nearest neighbour of each new pixel's centre.
  [[nodiscard]] LabelMap resized(std::size_t width, std::size_t height) const;

  // With a palette, runs hold indices, while tables and expand() report both the index and what it
  // shows: R + 256 G + 65536 B + 2^24 index. `colors` has three bytes an entry.
  void set_palette(const std::uint8_t *colors, std::size_t entries);
  [[nodiscard]] const std::vector<std::uint32_t> &palette() const { return palette_; }

  // In a map from combine_truth, each run's value is an index into these labels and instances.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> truth_pairs;

private:
  void expand_stored(std::uint32_t *pixels) const;
  void reallocate(std::size_t capacity);

  std::uint32_t width_;
  std::uint32_t height_;
  // Not vectors: these are filled through pointers, and zeroing them first would cost time.
  std::unique_ptr<Run[]> runs_;
  std::size_t run_count_ = 0;
  std::size_t run_capacity_ = 0;
  std::unique_ptr<std::uint8_t[]> dense_;
  std::vector<std::uint32_t> palette_;
};

} // namespace cseval
