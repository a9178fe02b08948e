#include "array_runs.hpp"

#include "pixel_runs.hpp"
#include "png_filters.hpp"
#include "transposing.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace cseval {
namespace {

template <class Item> struct ArrayPixel {
  static constexpr std::size_t bytes = sizeof(Item);

  static Item item(const std::uint8_t *pixel) {
    Item value;
    std::memcpy(&value, pixel, bytes);
    return value;
  }
  static std::uint32_t load(const std::uint8_t *pixel) {
    const Item value = item(pixel);
    if constexpr (bytes >= 4) {
      constexpr Item highest = std::numeric_limits<std::int32_t>::max();
      // -2^31 is left out because it would become dense_value.
      constexpr Item lowest = std::is_signed_v<Item> ? Item{0} - highest : 0;
      if (std::clamp(value, lowest, highest) != value) {
        throw std::invalid_argument(
            "holds " + std::to_string(value) +
            ", which is not an id; ids lie between -2147483647 and 2147483647");
      }
    }
    return static_cast<std::uint32_t>(value); // NOLINT(bugprone-signed-char-misuse): not text
  }
};

// Appends contiguous pixels as runs if the value seldom changes, and otherwise as dense pixels.
template <class Item>
void append_piece(LabelMap &map, std::uint32_t start, const std::uint8_t *pixels,
                  std::size_t count) {
  using Pixel = ArrayPixel<Item>;
  std::array<std::uint32_t, piece_pixels + simd::mark_slack> marks; // NOLINT(*-member-init)
  if (!starts_with_noise<sizeof(Item)>(pixels, count) &&
      append_runs<Pixel>(map, start, pixels, count, count / 8, marks.data())) {
    return;
  }
  // The piece is noisy. Dense pixels are bytes, so if any value lies outside 0 to 255, the piece
  // has to be stored as runs after all.
  Item all_bits = 0;
  for (std::size_t x = 0; x < count && !std::is_same_v<Item, std::uint8_t>; ++x) {
    all_bits |= Pixel::item(pixels + x * Pixel::bytes);
  }
  if (static_cast<std::uint64_t>(static_cast<std::int64_t>(all_bits)) > 255) {
    append_runs<Pixel>(map, start, pixels, count, no_limit, marks.data());
    return;
  }
  std::uint8_t *const dense = map.append_dense(start);
  for (std::size_t x = 0; x < count; ++x) {
    dense[x] = static_cast<std::uint8_t>(Pixel::item(pixels + x * Pixel::bytes));
  }
}

template <class Item> void append_array(const ArrayView &array, std::size_t first, LabelMap &map) {
  std::array<std::uint8_t, piece_pixels * sizeof(Item)> gathered; // NOLINT(*-member-init)
  for (std::size_t done = 0; done < map.area();) {
    auto [pixels, size] = pixels_at(array, first + done, std::min(piece_pixels, map.area() - done));
    // The vector scan needs contiguous pixels, so others are copied together first.
    if (array.column_stride != sizeof(Item)) {
      const std::ptrdiff_t stride = array.column_stride;
      for (std::size_t i = 0; i < size; ++i) {
        std::memcpy(&gathered[i * sizeof(Item)], pixels + static_cast<std::ptrdiff_t>(i) * stride,
                    sizeof(Item));
      }
      pixels = gathered.data();
    }
    append_piece<Item>(map, static_cast<std::uint32_t>(done), pixels, size);
    done += size;
  }
  map.finish();
}

template <class Signed> auto appender_by_sign(bool is_signed) {
  return is_signed ? append_array<Signed> : append_array<std::make_unsigned_t<Signed>>;
}

auto appender_for(const ArrayView &array) {
  switch (array.item_bytes) {
  case 1:
    return appender_by_sign<std::int8_t>(array.is_signed);
  case 2:
    return appender_by_sign<std::int16_t>(array.is_signed);
  case 4:
    return appender_by_sign<std::int32_t>(array.is_signed);
  case 8:
    return appender_by_sign<std::int64_t>(array.is_signed);
  default:
    throw std::invalid_argument(
        "has integers of an unknown size; expected 1, 2, 4 or 8 bytes each");
  }
}

} // namespace

StridedPixels pixels_at(const ArrayView &array, std::size_t offset, std::size_t most) {
  const std::size_t x = offset % array.width;
  const std::size_t y = offset / array.width;
  const bool rows_are_adjacent =
      array.row_stride == static_cast<std::ptrdiff_t>(array.width) * array.column_stride;
  return {array.data + static_cast<std::ptrdiff_t>(y) * array.row_stride +
              static_cast<std::ptrdiff_t>(x) * array.column_stride,
          rows_are_adjacent ? most : std::min(most, array.width - x)};
}

void append_classes(LabelMap &map, std::uint32_t start, const std::uint16_t *classes,
                    std::size_t count) {
  append_piece<std::uint16_t>(map, start, reinterpret_cast<const std::uint8_t *>(classes), count);
}

void array_to_runs(const ArrayView &array, std::size_t first, LabelMap &band) {
  void (*const append)(const ArrayView &, std::size_t, LabelMap &) = appender_for(array);
  append(array, first, band);
}

LabelMap array_to_runs(const ArrayView &array) {
  // An array in column order, as pycocotools makes, is scanned in that order. Transposing its runs
  // is much quicker than gathering its rows, unless it is noise.
  const auto item_bytes = static_cast<std::ptrdiff_t>(array.item_bytes);
  if (array.row_stride == item_bytes && array.column_stride != item_bytes) {
    check_size(array.width, array.height);
    ArrayView by_columns = array;
    std::swap(by_columns.width, by_columns.height);
    std::swap(by_columns.row_stride, by_columns.column_stride);
    LabelMap columns(by_columns.width, by_columns.height);
    array_to_runs(by_columns, 0, columns);
    if (columns.dense_pixels() == nullptr) {
      return transposed(columns);
    }
  }
  LabelMap map(array.width, array.height);
  array_to_runs(array, 0, map);
  return map;
}

LabelMap colors_to_runs(const std::uint8_t *pixels, std::size_t size, std::size_t width,
                        std::size_t height) {
  LabelMap map(width, height);
  const std::size_t channels = size / map.area();
  if ((channels != 3 && channels != 4) || size % map.area() != 0) {
    throw std::invalid_argument("does not have three or four bytes per pixel");
  }
  const auto append = channels == 3 ? append_runs<PngPixel<3>> : append_runs<PngPixel<4>>;
  std::vector<std::uint32_t> marks(width + simd::mark_slack);
  for (std::uint32_t start = 0; start < map.area(); start += map.width()) {
    append(map, start, pixels + start * channels, width, no_limit, marks.data());
  }
  map.finish();
  return map;
}

} // namespace cseval
