// Says which logits each pixel of an enlarged image blends, and with what weights.
//
// A cell is the square between four neighbouring logits, which are its corners. A tile is a block
// of pixels, at most simd::tile_lanes wide, that lies within one row of cells.
#pragma once

#include "simd/simd.hpp"

#include <vector>

namespace cseval {

// Along one axis, pixel i blends the logit at `before[i]` with the next one, which has the weight
// `weights[i]`. If there is no next one, that weight is zero.
struct AxisBlend {
  std::vector<std::size_t> before;
  std::vector<float> weights;
};

// Follows torch's float32 arithmetic for an axis that grows from `logits` to `pixels`.
AxisBlend axis_blend(std::size_t logits, std::size_t pixels, bool align_corners);

// What all the tiles that start at pixel column `x` share. They blend `columns` columns of logits,
// from `first_column` on.
struct TileColumn {
  std::size_t x;
  std::size_t first_column;
  std::size_t columns;
  float weights[simd::max_tile_columns][simd::tile_lanes];
};

// Cuts a row of `pixels` into tiles, from left to right. `pixels` must be at least `logits`.
std::vector<TileColumn> tile_columns(std::size_t logits, std::size_t pixels, bool align_corners);

} // namespace cseval
