#include "bilinear_grid.hpp"

#include <algorithm>

namespace cseval {

AxisBlend axis_blend(std::size_t logits, std::size_t pixels, bool align_corners) {
  const auto ratio = [](std::size_t a, std::size_t b) {
    return b == 0 ? 0.0F : static_cast<float>(a) / static_cast<float>(b);
  };
  const float scale = align_corners ? ratio(logits - 1, pixels - 1) : ratio(logits, pixels);
  AxisBlend axis{std::vector<std::size_t>(pixels), std::vector<float>(pixels)};
  for (std::size_t i = 0; i < pixels; ++i) {
    const auto pixel = static_cast<float>(i);
    const float place =
        align_corners ? scale * pixel : std::max(0.0F, scale * (pixel + 0.5F) - 0.5F);
    const std::size_t before = std::min(static_cast<std::size_t>(place), logits - 1);
    axis.before[i] = before;
    axis.weights[i] = before + 1 < logits ? place - static_cast<float>(before) : 0.0F;
  }
  return axis;
}

std::vector<TileColumn> tile_columns(std::size_t logits, std::size_t pixels, bool align_corners) {
  const AxisBlend axis = axis_blend(logits, pixels, align_corners);
  std::vector<TileColumn> tiles;
  tiles.reserve(pixels / simd::tile_lanes + 2);
  for (std::size_t x = 0; x < pixels;) {
    // A tile ends where a cell does if it can, so that a border touches as few tiles as possible.
    std::size_t end = std::min(x + simd::tile_lanes, pixels);
    if (end < pixels && axis.before[end] != axis.before[x]) {
      while (axis.before[end - 1] == axis.before[end]) {
        --end;
      }
    }
    const std::size_t first = axis.before[x];
    TileColumn tile{x, first, std::min(axis.before[end - 1] + 2, logits) - first, {}};
    for (; x < end; ++x) {
      tile.weights[axis.before[x] - first][x - tile.x] = 1.0F - axis.weights[x];
      tile.weights[axis.before[x] - first + 1][x - tile.x] = axis.weights[x];
    }
    tiles.push_back(tile);
  }
  return tiles;
}

} // namespace cseval
