#include "upsampling.hpp"

#include "bilinear_grid.hpp"
#include "row_bands.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace cseval {
namespace {

// A strip is a row of tiles. This limit keeps its labels in the cache, however tall the cells are.
constexpr std::size_t max_strip_rows = 16;

// Reads the logits of all classes at one corner as float32.
using CornerReader = void (*)(const LogitsView &logits, const std::uint8_t *corner, float *values);

template <class Item, float (*Convert)(Item)>
void read_corner(const LogitsView &logits, const std::uint8_t *corner, float *values) {
  const std::ptrdiff_t stride = logits.class_stride;
  const std::size_t classes = logits.classes;
  for (std::size_t index = 0; index < classes; ++index) {
    Item item{};
    std::memcpy(&item, corner + static_cast<std::ptrdiff_t>(index) * stride, sizeof item);
    values[index] = Convert(item);
  }
}

float from_bits(std::uint32_t bits) {
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

float from_bfloat16(std::uint16_t bits) { return from_bits(std::uint32_t{bits} << 16); }

float from_float64(double value) { return static_cast<float>(value); }

constexpr std::uint32_t float16_infinity = 0x7C00;

float from_float16(std::uint16_t bits) {
  const std::uint32_t magnitude = bits & 0x7FFFU;
  const std::uint32_t sign = (bits & 0x8000U) << 16;
  if (magnitude < 0x400) { // A subnormal number counts in steps of 2^-24.
    return static_cast<float>(magnitude) * from_bits(sign | (127U - 24) << 23);
  }
  // The exponent's bias grows from 15 to 127, and that of infinity from 31 to 255.
  const std::uint32_t added_exponent = magnitude < float16_infinity ? 127 - 15 : 255 - 31;
  return from_bits(sign | ((magnitude << 13) + (added_exponent << 23)));
}

CornerReader reader_for(const LogitsView &logits) {
  switch (logits.plane.item_bytes) {
  case 2:
    return logits.float_format == float16_infinity ? read_corner<std::uint16_t, from_float16>
                                                   : read_corner<std::uint16_t, from_bfloat16>;
  case 4:
    return read_corner<std::uint32_t, from_bits>;
  default:
    return read_corner<double, from_float64>;
  }
}

// Makes the runs of one band, strip by strip. It holds all the memory that one thread writes to.
class BandUpsampler {
public:
  BandUpsampler(const LogitsView &logits, const std::vector<TileColumn> &tiles,
                const AxisBlend &rows, std::size_t width)
      : logits_(logits), tiles_(tiles), rows_(rows), read_corner_(reader_for(logits)),
        label_stride_(width + simd::tile_lanes),
        corner_stride_((logits.classes + simd::tile_lanes - 1) / simd::tile_lanes *
                       simd::tile_lanes),
        labels_(max_strip_rows * label_stride_),
        corners_(2 * simd::max_tile_columns * corner_stride_), candidates_(logits.classes),
        edges_(2 * logits.classes) {}

  void fill(std::size_t first_row, LabelMap &band) {
    const std::size_t width = band.width();
    const std::size_t end = first_row + band.height();
    for (std::size_t y = first_row; y < end;) {
      std::size_t rows = 1;
      while (y + rows < end && rows < max_strip_rows && rows_.before[y + rows] == rows_.before[y]) {
        ++rows;
      }
      label_strip(y, rows);
      for (std::size_t row = 0; row < rows; ++row, ++y) {
        for (std::size_t x = 0; x < width; x += piece_pixels) {
          append_classes(band, static_cast<std::uint32_t>((y - first_row) * width + x),
                         &labels_[row * label_stride_ + x], std::min(piece_pixels, width - x));
        }
      }
    }
    band.finish();
  }

private:
  // A row of logits. Its leaders, which are the best class in each column, are empty until read.
  struct CornerRow {
    std::size_t index = 0;
    std::vector<std::uint16_t> leaders;

    [[nodiscard]] bool holds(std::size_t row) const { return index == row && !leaders.empty(); }
  };

  // Every row of logits passes through here for some strip, so no NaN goes unnoticed.
  void load(CornerRow &row, std::size_t index) {
    if (row.holds(index)) {
      return;
    }
    const std::size_t width = logits_.plane.width;
    row.index = index;
    row.leaders.resize(width);
    for (std::size_t x = 0; x < width;) {
      x += best_classes(logits_, index * width + x, width - x, &row.leaders[x], scratch_);
    }
  }

  // Each tile writes all its lanes. If it is narrower, the next tile overwrites the excess.
  void label_strip(std::size_t y, std::size_t rows) {
    const std::size_t above = rows_.before[y];
    if (!upper_.holds(above)) {
      std::swap(upper_, lower_);
    }
    load(upper_, above);
    load(lower_, std::min(above + 1, logits_.plane.height - 1));
    const std::size_t stride = label_stride_;
    for (const TileColumn &tile : tiles_) {
      const std::uint16_t *upper = &upper_.leaders[tile.first_column];
      const std::uint16_t *lower = &lower_.leaders[tile.first_column];
      const std::uint16_t leader = upper[0];
      std::uint16_t rival = leader;
      for (std::size_t column = 0; column < tile.columns && rival == leader; ++column) {
        rival = upper[column] != leader ? upper[column] : lower[column];
      }
      if (rival != leader) {
        blend_tile(tile, y, rows, leader, rival);
        continue;
      }
      // At every corner, the earlier classes are below the leader and the later ones are not above
      // it. A blend keeps both relations, so the leader is the first best class throughout.
      const std::uint64_t four = leader * std::uint64_t{0x0001000100010001};
      std::uint16_t *labels = &labels_[tile.x];
      for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t lane = 0; lane < simd::tile_lanes; lane += 4) {
          std::memcpy(labels + row * stride + lane, &four, sizeof four);
        }
      }
    }
  }

  void blend_tile(const TileColumn &tile, std::size_t y, std::size_t rows, std::uint16_t leader,
                  std::uint16_t rival) {
    const ArrayView &plane = logits_.plane;
    float *values = corners_.data();
    for (std::size_t x = tile.first_column; x < tile.first_column + tile.columns; ++x) {
      for (const std::size_t row : {upper_.index, lower_.index}) {
        read_corner_(logits_,
                     plane.data + static_cast<std::ptrdiff_t>(row) * plane.row_stride +
                         static_cast<std::ptrdiff_t>(x) * plane.column_stride,
                     values);
        values += corner_stride_;
      }
    }
    const simd::Tile input{
        corners_.data(), corner_stride_, logits_.classes,   {leader, rival}, tile.columns,
        tile.weights,    rows,           &rows_.weights[y], label_stride_};
    simd::active().label_tile(input, candidates_.data(), edges_.data(), &labels_[tile.x]);
  }

  const LogitsView &logits_;
  const std::vector<TileColumn> &tiles_;
  const AxisBlend &rows_;
  CornerReader read_corner_;
  std::size_t label_stride_;
  std::size_t corner_stride_;
  CornerRow upper_;
  CornerRow lower_;
  std::vector<std::uint16_t> labels_;
  std::vector<float> corners_;
  std::vector<std::uint16_t> candidates_;
  std::vector<simd::TileEdges> edges_;
  std::vector<std::uint8_t> scratch_;
};

} // namespace

LabelMap upsampled_runs(const LogitsView &logits, std::size_t width, std::size_t height,
                        bool align_corners, std::size_t threads) {
  const ArrayView &plane = logits.plane;
  check_size(plane.width, plane.height);
  check_size(width, height);
  check_logits(logits);
  if (plane.width > width || plane.height > height) {
    throw std::invalid_argument("is larger than the size that it should be enlarged to");
  }
  const std::size_t bytes = plane.width * plane.height * logits.classes * plane.item_bytes;
  threads = std::min(threads, (bytes + width * height) / bytes_per_thread);
  if (plane.width == width && plane.height == height) {
    return map_from_bands(width, height, threads, [&](std::size_t first_row, LabelMap &band) {
      logits_to_runs(logits, first_row * width, band);
    });
  }
  const std::vector<TileColumn> tiles = tile_columns(plane.width, width, align_corners);
  const AxisBlend rows = axis_blend(plane.height, height, align_corners);
  return map_from_bands(width, height, threads, [&](std::size_t first_row, LabelMap &band) {
    BandUpsampler(logits, tiles, rows, width).fill(first_row, band);
  });
}

} // namespace cseval
