// Finds the contours of all classes of an image, and matches them with those of another image.
//
// A pixel is on the contour of a class if the class has some, but not all, of these four pixels:
// itself, and its right, lower and lower right neighbours. Neighbours beyond the image are skipped.
#pragma once

#include "rows.hpp"

#include <array>

namespace cseval {

class Contours {
public:
  static constexpr std::uint32_t tile_width = 32;
  static constexpr std::uint32_t tile_height = 16;
  static constexpr std::uint32_t max_radius = 16;
  // One word for each row. Its lowest bit is the leftmost pixel.
  using Tile = std::array<std::uint32_t, tile_height>;

  // The values of the rows are classes, or else `classes` itself, which stands for void.
  Contours(const Rows<Run> &rows, std::uint32_t classes);

  // Returns the number of pixels on the contour of a class. Then, for each radius, it returns how
  // many of them are at most that far from the class's contour in `other`, which must have the same
  // size and classes. Throws std::invalid_argument unless the radii rise and are within max_radius.
  [[nodiscard]] std::vector<std::uint32_t> match(const Contours &other, std::uint32_t own_class,
                                                 const std::vector<std::uint32_t> &radii) const;

private:
  // The tiles of one class. A grid of places covers the image, with a margin of one place all
  // round, so that each tile has eight neighbours.
  struct Grid {
    std::vector<std::uint32_t> tile_at; // indices into `tiles_`; empty if the class has no contour
    std::vector<std::uint32_t> used_places;
  };

  void mark(std::uint32_t own_class, std::uint32_t y, std::uint32_t column, std::uint32_t bits);
  void mark_range(std::uint32_t own_class, std::uint32_t y, std::uint32_t begin, std::uint32_t end);
  std::uint32_t add_tile(Grid &grid, std::uint32_t place);

  std::uint32_t columns_;
  std::size_t places_;
  std::vector<Grid> grids_;
  std::vector<Tile> tiles_; // The first stays blank, and stands for every tile that is not used.
};

} // namespace cseval
