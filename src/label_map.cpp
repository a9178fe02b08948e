#include "label_map.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace cseval {

void check_size(std::size_t width, std::size_t height) {
  if (width == 0 || height == 0) {
    throw std::invalid_argument("has no pixels");
  }
  if (width > max_side || height > max_side || width > max_pixels / height) {
    throw std::invalid_argument("is " + std::to_string(width) + "x" + std::to_string(height) +
                                ", past the limit of " + std::to_string(max_pixels) +
                                " pixels in all or " + std::to_string(max_side) + " on one side");
  }
}

LabelMap::LabelMap(std::size_t width, std::size_t height)
    : width_(static_cast<std::uint32_t>(width)), height_(static_cast<std::uint32_t>(height)) {
  check_size(width, height);
}

std::uint8_t *LabelMap::append_dense(std::uint32_t start) {
  if (dense_ == nullptr) {
    dense_.reset(new std::uint8_t[area()]);
  }
  if (run_count_ == 0 || runs_[run_count_ - 1].value != dense_value) {
    *reserve_runs(1) = {start, dense_value};
    ++run_count_;
  }
  return dense_.get() + start;
}

void LabelMap::set_palette(const std::uint8_t *colors, std::size_t entries) {
  palette_.resize(256);
  for (std::size_t index = 0; index < palette_.size(); ++index) {
    std::uint32_t packed_color = no_color;
    if (index < entries) {
      const std::uint8_t *color = colors + 3 * index;
      packed_color = color[0] | std::uint32_t{color[1]} << 8 | std::uint32_t{color[2]} << 16;
    }
    palette_[index] = packed_color | static_cast<std::uint32_t>(index) << 24;
  }
}

void LabelMap::expand(std::uint32_t *pixels) const {
  for (const Run *run = runs(); run != runs() + run_count_; ++run) {
    if (is_dense(run->value)) {
      std::copy(dense_.get() + run->start, dense_.get() + run[1].start, pixels + run->start);
    } else {
      std::fill(pixels + run->start, pixels + run[1].start, run->value);
    }
  }
  if (!palette_.empty()) {
    std::transform(pixels, pixels + area(), pixels,
                   [this](std::uint32_t index) { return palette_.at(index); });
  }
}

void LabelMap::reallocate(std::size_t capacity) {
  std::unique_ptr<Run[]> moved(new Run[capacity]);
  std::copy_n(runs_.get(), run_count_, moved.get());
  moved[run_count_] = {area(), 0};
  runs_ = std::move(moved);
  run_capacity_ = capacity;
}

} // namespace cseval
