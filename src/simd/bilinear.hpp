// Finds the best class of each pixel in a tile of enlarged logits. simd.hpp describes a tile.
//
// The loops over lanes have a fixed length and no branch, so the compiler vectorises them for each
// back end. A lane is never added to another, and no product is fused with a sum, so all back ends
// round alike.
//
// The rule on linkage in blocks.hpp holds here too.
#pragma once

#include "hints.hpp"
#include "simd/simd.hpp"

#include <cfloat>

namespace cseval::simd {
namespace {

// Lists the classes that may win somewhere in the tile, in rising order, and returns how many there
// are. A class that is below one of the two leaders at every corner is below it everywhere between.
inline std::size_t list_candidates(const Tile &tile, std::uint16_t *candidates) {
  std::size_t count = 0;
  for (std::size_t first = 0; first < tile.classes; first += tile_lanes) {
    std::int32_t reaches[2][tile_lanes] = {};
    for (std::size_t corner = 0; corner < 2 * tile.columns; ++corner) {
      const float *logits = tile.corners + corner * tile.corner_stride;
      const float leads[2] = {logits[tile.leaders[0]], logits[tile.leaders[1]]};
      CSEVAL_KEEP_LOOP
      for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
        reaches[0][lane] |= logits[first + lane] >= leads[0] ? -1 : 0;
        reaches[1][lane] |= logits[first + lane] >= leads[1] ? -1 : 0;
      }
    }
    for (std::size_t lane = 0; lane < tile_lanes && first + lane < tile.classes; ++lane) {
      candidates[count] = static_cast<std::uint16_t>(first + lane);
      count += static_cast<std::size_t>(reaches[0][lane] & reaches[1][lane] & 1);
    }
  }
  return count;
}

// Blends `part` of each candidate's logits along the upper and the lower row of corners. Returns
// false if a blend is not finite.
template <class Part>
bool blend_columns(const Tile &tile, const std::uint16_t *candidates, std::size_t count, Part part,
                   TileEdges *edges) {
  float zeros[tile_lanes] = {};
  for (std::size_t i = 0; i < count; ++i) {
    float upper[tile_lanes] = {};
    float lower[tile_lanes] = {};
    const float *logit = tile.corners + candidates[i];
    for (std::size_t column = 0; column < tile.columns; ++column, logit += 2 * tile.corner_stride) {
      const float above = part(logit[0]);
      const float below = part(logit[tile.corner_stride]);
      CSEVAL_KEEP_LOOP
      for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
        upper[lane] += above * tile.column_weights[column][lane];
        lower[lane] += below * tile.column_weights[column][lane];
      }
    }
    CSEVAL_KEEP_LOOP
    for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
      edges[i].upper[lane] = upper[lane];
      edges[i].lower[lane] = lower[lane];
      zeros[lane] += upper[lane] * 0.0F + lower[lane] * 0.0F;
    }
  }
  // An infinite logit spoils every lane, even one that gives it no weight, so one lane tells.
  return zeros[0] == 0.0F;
}

// Blends between the two rows, and writes the first best candidate of each pixel. With `HasTiers`,
// the first `count` edges decide, and the next `count` only break their ties.
template <bool HasTiers>
void blend_rows(const Tile &tile, const std::uint16_t *candidates, std::size_t count,
                const TileEdges *edges, std::uint16_t *labels) {
  for (std::size_t row = 0; row < tile.rows; ++row, labels += tile.label_stride) {
    const float weight = tile.row_weights[row];
    const auto blend = [=](std::size_t i, std::size_t lane) {
      return edges[i].upper[lane] * (1.0F - weight) + edges[i].lower[lane] * weight;
    };
    float best[tile_lanes];
    float best_tiebreak[tile_lanes];
    std::int32_t best_class[tile_lanes];
    CSEVAL_KEEP_LOOP
    for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
      best[lane] = blend(0, lane);
      best_tiebreak[lane] = HasTiers ? blend(count, lane) : 0.0F;
      best_class[lane] = candidates[0];
    }
    for (std::size_t i = 1; i < count; ++i) {
      const std::int32_t candidate = candidates[i];
      CSEVAL_KEEP_LOOP
      for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
        const float value = blend(i, lane);
        std::int32_t wins = value > best[lane] ? -1 : 0;
        if constexpr (HasTiers) {
          const float tiebreak = blend(count + i, lane);
          wins |= (value == best[lane] ? -1 : 0) & (tiebreak > best_tiebreak[lane] ? -1 : 0);
          best_tiebreak[lane] = wins != 0 ? tiebreak : best_tiebreak[lane];
        }
        best_class[lane] ^= (best_class[lane] ^ candidate) & wins;
        best[lane] = value > best[lane] ? value : best[lane];
      }
    }
    CSEVAL_KEEP_LOOP
    for (std::size_t lane = 0; lane < tile_lanes; ++lane) {
      labels[lane] = static_cast<std::uint16_t>(best_class[lane]);
    }
  }
}

// Implements TileLabeller.
inline void label_tile(const Tile &tile, std::uint16_t *candidates, TileEdges *edges,
                       std::uint16_t *labels) {
  const std::size_t count = list_candidates(tile, candidates);
  if (blend_columns(tile, candidates, count, [](float logit) { return logit; }, edges)) {
    blend_rows<false>(tile, candidates, count, edges, labels);
    return;
  }
  // An infinity stands for a number that is larger than any other: the weights of the infinite
  // corners decide, and the finite corners break ties. One blend could not keep the two apart.
  const auto infinite_part = [](float logit) {
    return (logit > FLT_MAX ? 1.0F : 0.0F) - (logit < -FLT_MAX ? 1.0F : 0.0F);
  };
  const auto finite_part = [=](float logit) { return infinite_part(logit) == 0.0F ? logit : 0.0F; };
  blend_columns(tile, candidates, count, infinite_part, edges);
  blend_columns(tile, candidates, count, finite_part, edges + count);
  blend_rows<true>(tile, candidates, count, edges, labels);
}

} // namespace
} // namespace cseval::simd
