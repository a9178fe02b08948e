// A contour is traced by merging the runs of each row with those of the next. It is thin, so it is
// kept as bits in small tiles, and only the tiles that it touches exist.
//
// To match a tile, the other contour's bits in it and around it are dilated with a disc. A disc is
// a set of columns, which get shorter away from its centre. So the rows are first combined
// downwards, once for each length of a column. Then, from the outermost column to the centre, the
// result so far is widened by one pixel and the next column is added. Each step treats all rows of
// the tile alike and has no branch.
#include "contours.hpp"

#include <stdexcept>
#include <utility>

namespace cseval {
namespace {

constexpr std::size_t tile_height = Contours::tile_height;
constexpr std::size_t max_radius = Contours::max_radius;

// A row of a tile in the middle 32 bits, with max_radius pixels of its neighbours on each side.
using WideRow = std::uint64_t;
using WideTile = std::array<WideRow, tile_height>;

// For each distance from the centre of a disc, how far that column reaches up and down.
using Disc = std::vector<std::uint32_t>;

std::vector<Disc> discs_of(const std::vector<std::uint32_t> &radii) {
  if (!std::is_sorted(radii.begin(), radii.end()) ||
      (!radii.empty() && radii.back() > max_radius)) {
    throw std::invalid_argument("the radii must rise, and be at most 16");
  }
  std::vector<Disc> discs;
  for (const std::uint32_t radius : radii) {
    Disc &disc = discs.emplace_back();
    for (std::uint32_t dx = 0, dy = radius; dx <= radius; ++dx) {
      while (dx * dx + dy * dy > radius * radius) {
        --dy;
      }
      disc.push_back(dy);
    }
  }
  return discs;
}

// The build cannot assume an instruction for this, so it adds up ever larger groups of bits.
std::uint32_t count_bits(const Contours::Tile &tile) {
  std::uint32_t sums = 0; // Each of its four bytes gets at most 8 from each of the 16 rows.
  CSEVAL_KEEP_LOOP
  for (std::uint32_t bits : tile) {
    bits -= bits >> 1 & 0x55555555U;
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
    sums += (bits + (bits >> 4)) & 0x0F0F0F0FU;
  }
  return (sums & 255) + (sums >> 8 & 255) + (sums >> 16 & 255) + (sums >> 24);
}

// Dilates a contour within one tile, with discs of rising size.
class Dilation {
public:
  // `tile_at` points at the tile's place in a grid that has `columns` places in a row.
  void start(const Contours::Tile *tiles, const std::uint32_t *tile_at, std::size_t columns) {
    const std::uint32_t *left_place = tile_at - columns - 1;
    for (std::size_t top = 0; top < rows_.size(); top += tile_height, left_place += columns) {
      const Contours::Tile &left = tiles[left_place[0]];
      const Contours::Tile &middle = tiles[left_place[1]];
      const Contours::Tile &right = tiles[left_place[2]];
      CSEVAL_KEEP_LOOP
      for (std::size_t y = 0; y < tile_height; ++y) {
        rows_[top + y] = WideRow{left[y] >> 16 | middle[y] << 16} |
                         WideRow{middle[y] >> 16 | right[y] << 16} << 32;
      }
    }
    std::copy_n(&rows_[tile_height], tile_height, by_reach_[0].begin());
    reach_ = 0;
  }

  // Returns the pixels of `tile` that the dilated contour covers.
  Contours::Tile covered(const Contours::Tile &tile, const Disc &disc) {
    for (; reach_ < disc[0]; ++reach_) {
      const WideRow *const above = &rows_[tile_height - reach_ - 1];
      const WideRow *const below = &rows_[tile_height + reach_ + 1];
      CSEVAL_KEEP_LOOP
      for (std::size_t y = 0; y < tile_height; ++y) {
        by_reach_[reach_ + 1][y] = by_reach_[reach_][y] | above[y] | below[y];
      }
    }
    WideTile sum = by_reach_[disc.back()];
    for (std::size_t dx = disc.size() - 1; dx-- > 0;) {
      const WideTile &column = by_reach_[disc[dx]];
      // The shifts leave gaps at every other pixel. The columns nearer the centre are at least as
      // long, so they fill those.
      CSEVAL_KEEP_LOOP
      for (std::size_t y = 0; y < tile_height; ++y) {
        sum[y] = sum[y] << 1 | sum[y] >> 1 | column[y];
      }
    }
    Contours::Tile result{};
    CSEVAL_KEEP_LOOP
    for (std::size_t y = 0; y < tile_height; ++y) {
      result[y] = tile[y] & static_cast<std::uint32_t>(sum[y] >> 16);
    }
    return result;
  }

private:
  std::array<WideRow, 3 * tile_height> rows_{}; // of the tile above, this one and the one below
  // Entry n has each row combined with the n rows above and below it. It is valid up to `reach_`.
  std::array<WideTile, max_radius + 1> by_reach_{};
  std::size_t reach_ = 0;
};

bool is_blank_around(const std::uint32_t *tile_at, std::size_t columns) {
  std::uint32_t any = 0;
  for (const std::uint32_t *row : {tile_at - columns, tile_at, tile_at + columns}) {
    any |= row[-1] | row[0] | row[1];
  }
  return any == 0;
}

} // namespace

CSEVAL_NOINLINE std::uint32_t Contours::add_tile(Grid &grid, std::uint32_t place) {
  grid.tile_at.resize(places_);
  grid.tile_at[place] = static_cast<std::uint32_t>(tiles_.size());
  grid.used_places.push_back(place);
  tiles_.emplace_back();
  return grid.tile_at[place];
}

// Sets bits in row y of the image, in the tile that is `column` tiles from the left.
CSEVAL_INLINE void Contours::mark(std::uint32_t own_class, std::uint32_t y, std::uint32_t column,
                                  std::uint32_t bits) {
  Grid &grid = grids_[own_class];
  const std::uint32_t place = (y / tile_height + 1) * columns_ + column + 1;
  std::uint32_t tile = CSEVAL_RARE(grid.tile_at.empty()) ? 0 : grid.tile_at[place];
  if (CSEVAL_RARE(tile == 0)) {
    tile = add_tile(grid, place);
  }
  tiles_[tile][y % tile_height] |= bits;
}

CSEVAL_INLINE void Contours::mark_range(std::uint32_t own_class, std::uint32_t y,
                                        std::uint32_t begin, std::uint32_t end) {
  const std::uint32_t last = end - 1;
  std::uint32_t bits = ~0U << begin % tile_width;
  for (std::uint32_t column = begin / tile_width; column < last / tile_width; ++column) {
    mark(own_class, y, column, std::exchange(bits, ~0U));
  }
  mark(own_class, y, last / tile_width, bits & ~0U >> (tile_width - 1 - last % tile_width));
}

Contours::Contours(const Rows<Run> &rows, std::uint32_t classes)
    : columns_((width_of(rows) + tile_width - 1) / tile_width + 2),
      places_(columns_ * ((rows.size() + tile_height - 1) / tile_height + 2)), grids_(classes + 1),
      tiles_(1) {
  const std::uint32_t width = width_of(rows);
  tiles_.reserve(places_);
  for (std::uint32_t y = 0; y < rows.size(); ++y) {
    // A pixel looks at its own column and the next, so a range also matters to the pixel before it.
    const auto trace = [&](std::uint32_t begin, std::uint32_t end, std::uint32_t upper,
                           std::uint32_t lower) {
      if (upper != lower) {
        mark_range(upper, y, std::max(begin, 1U) - 1, end);
        mark_range(lower, y, std::max(begin, 1U) - 1, end);
        return;
      }
      if (begin != 0) {
        mark(upper, y, (begin - 1) / tile_width, 1U << (begin - 1) % tile_width);
      }
      if (end != width) {
        mark(upper, y, (end - 1) / tile_width, 1U << (end - 1) % tile_width);
      }
    };
    for_each_overlap(rows[y], rows[std::min<std::size_t>(y + 1, rows.size() - 1)], width, trace);
  }
}

std::vector<std::uint32_t> Contours::match(const Contours &other, std::uint32_t own_class,
                                           const std::vector<std::uint32_t> &radii) const {
  const std::vector<Disc> discs = discs_of(radii);
  const Grid &grid = grids_.at(own_class);
  const std::vector<std::uint32_t> &other_tile_at = other.grids_.at(own_class).tile_at;
  std::vector<std::uint32_t> counts(1 + radii.size());
  Dilation dilation;
  for (const std::uint32_t place : grid.used_places) {
    const Tile &tile = tiles_[grid.tile_at[place]];
    const std::uint32_t pixels = count_bits(tile);
    counts[0] += pixels;
    if (other_tile_at.empty() || is_blank_around(&other_tile_at[place], columns_)) {
      continue;
    }
    dilation.start(other.tiles_.data(), &other_tile_at[place], columns_);
    std::uint32_t matched = 0;
    for (std::size_t i = 0; i < discs.size(); ++i) {
      // Once all pixels are matched, the larger discs need not be tried.
      matched = matched == pixels ? pixels : count_bits(dilation.covered(tile, discs[i]));
      counts[1 + i] += matched;
    }
  }
  return counts;
}

} // namespace cseval
