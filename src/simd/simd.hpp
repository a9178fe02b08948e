// The primitives that read every byte of an image, and so are worth vector instructions. A back end
// is one implementation of them all, for one instruction set. The fastest one that the processor
// can run is chosen at run time.
//
// A mark is the number of a pixel at which a run may start. A marker scans an image and lists its
// marks, so that later steps need to look at those few pixels only.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cseval::simd {

// A marker checks its limit only once per block of up to 64 pixels, and writes several marks at a
// time. Its output buffer therefore needs this many spare entries.
constexpr std::size_t mark_slack = 72;

// Writes to `marks`, in rising order, each x in [1, count) whose pixel differs from the one before
// it, and returns how many there are. For the pixels 7 7 9 9 9 7, the marks are 2 and 5.
//
// If there are more than `limit`, it may stop early. The result is then some number above `limit`,
// and the content of `marks` is unspecified. `marks` must have room for min(count, limit) +
// mark_slack entries.
using ChangeMarker = std::size_t (*)(const std::uint8_t *pixels, std::size_t count,
                                     std::size_t limit, std::uint32_t *marks);

// The two sums from which the Adler-32 checksum of some bytes follows (see adler32.hpp). A zero
// byte adds nothing to either. One call may sum less than 2 MB, or the vector lanes could overflow.
struct ByteSums {
  std::uint64_t bytes;          // the sum of the bytes
  std::uint64_t weighted_bytes; // the sum of each byte times its offset
};

// Consecutive scanlines of a PNG file. Each is a filter byte followed by `width` pixels of
// residuals, which are the differences between the pixels and the filter's predictions.
struct Strip {
  const std::uint8_t *lines;
  std::size_t rows;
  std::uint32_t width;
  // The number given to the strip's first pixel. The others count on from it, row by row.
  std::uint32_t first_mark;
};

// A residual marker reads whole groups of blocks, so this many bytes after a strip must be
// readable. Their values are ignored.
constexpr std::size_t strip_overread = 1024;

// Marks each pixel whose residual is not zero. In a row with the Up filter it also marks the pixel
// after each of those, so a mark may appear twice in succession.
//
// The result and `limit` mean the same as for a ChangeMarker, but `marks` must always have room for
// limit + mark_slack entries. Unless it stops early, it also sets `sums` to the sums of all the
// strip's bytes, including the filter bytes.
using ResidualMarker = std::size_t (*)(const Strip &strip, std::size_t limit, std::uint32_t *marks,
                                       ByteSums &sums);

// The logits of some pixels, in one of two layouts:
//
//   planes  One class's logits are contiguous, and `stride` is the bytes from class to class.
//   packed  One pixel's logits are contiguous, and `stride` is the bytes from pixel to pixel.
struct ArgmaxInput {
  const std::uint8_t *data;
  std::ptrdiff_t stride;
  std::size_t classes;
  std::int64_t float_format; // as in LogitsView: the bits of positive infinity
};
// The most pixels that one call of an Argmax may be given.
constexpr std::size_t argmax_pixels = 2048;
// The packed layout needs the logits of one pixel to fill the widest vector of any back end.
constexpr std::size_t min_packed_bytes = 32;

// Writes the class with the highest logit for each of `count` pixels. The lowest class wins a tie.
// Returns false if any logit is NaN.
using Argmax = bool (*)(const ArgmaxInput &logits, std::size_t count, std::uint16_t *classes);

// A tile is a block of pixels, one vector wide, between two rows of logits that are being enlarged.
// Its pixels lie at most one column of logits apart, so they blend at most one column more than
// there are lanes. Another is allowed for the rounding of their places.
constexpr std::size_t tile_lanes = 8;
constexpr std::size_t max_tile_columns = tile_lanes + 2;

struct Tile {
  // The logits of all classes at each corner: column by column, the upper corner before the lower.
  const float *corners;
  std::size_t corner_stride; // the number of classes, rounded up to a multiple of tile_lanes
  std::size_t classes;
  // Any two classes will do, but the best ones at some corners rule out most of the others.
  std::uint16_t leaders[2];
  std::size_t columns;
  const float (*column_weights)[tile_lanes]; // the weight of each column in each lane
  std::size_t rows;
  const float *row_weights; // the weight of the lower corners in each row of pixels
  std::size_t label_stride; // the labels from one row of the output to the next
};

// One class's logits, blended along the upper and the lower edge of a tile.
struct TileEdges {
  float upper[tile_lanes];
  float lower[tile_lanes];
};

// Writes the first best class of every lane in each row of the tile. No logit may be NaN.
// `candidates` and `edges` are scratch space, with one and two entries for each class.
using TileLabeller = void (*)(const Tile &tile, std::uint16_t *candidates, TileEdges *edges,
                              std::uint16_t *labels);

// The arrays are indexed by the size in bytes of a pixel or a float. An entry is null if the back
// end has no kernel for that size.
struct Backend {
  const char *name;
  ChangeMarker mark_changes[9];
  ResidualMarker mark_residuals[5];
  ByteSums (*sum_bytes)(const std::uint8_t *bytes, std::size_t size);
  // Returns how many of the bytes are zero before the first that is not.
  std::size_t (*count_leading_zeros)(const std::uint8_t *bytes, std::size_t size);
  Argmax argmax_planes[9];
  Argmax argmax_packed[9]; // all null in the scalar back end
  TileLabeller label_tile;
};

// Returns the back end in use, which all threads share.
const Backend &active();

// Returns the back ends that this processor can run, slowest first. A null pointer ends the list.
const Backend *const *available();

// Makes the named back end the active one. Throws std::invalid_argument if it is not available.
void select(const char *name);

extern const Backend scalar;
extern const Backend sse2;
extern const Backend avx2;
extern const Backend avx512;
extern const Backend neon;

} // namespace cseval::simd
