#include "logits.hpp"

#include "simd/simd.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <string>

namespace cseval {
namespace {

// Copies the logits of `count` pixels, whatever their strides, into one contiguous plane per class.
template <std::size_t FloatBytes>
void gather_planes(const LogitsView &logits, const std::uint8_t *pixels, std::size_t count,
                   std::uint8_t *planes) {
  const std::ptrdiff_t stride = logits.plane.column_stride;
  for (std::size_t index = 0; index < logits.classes; ++index, pixels += logits.class_stride) {
    for (std::size_t x = 0; x < count; ++x, planes += FloatBytes) {
      std::memcpy(planes, pixels + static_cast<std::ptrdiff_t>(x) * stride, FloatBytes);
    }
  }
}

// Writes the best class of `count` pixels with the kernel that suits their layout. Returns false if
// a logit is NaN.
bool argmax(const LogitsView &logits, const std::uint8_t *pixels, std::size_t count,
            std::uint16_t *best, std::vector<std::uint8_t> &scratch) {
  const simd::Backend &backend = simd::active();
  const std::size_t bytes = logits.plane.item_bytes;
  const auto item_stride = static_cast<std::ptrdiff_t>(bytes);
  const std::ptrdiff_t pixel_stride = logits.plane.column_stride;
  if (pixel_stride == item_stride) {
    return backend.argmax_planes[bytes](
        {pixels, logits.class_stride, logits.classes, logits.float_format}, count, best);
  }
  if (logits.class_stride == item_stride && backend.argmax_packed[bytes] != nullptr &&
      logits.classes * bytes >= simd::min_packed_bytes) {
    return backend.argmax_packed[bytes]({pixels, pixel_stride, logits.classes, logits.float_format},
                                        count, best);
  }
  // No kernel can read this layout in place, so it is copied into planes, a tile at a time. With
  // the usual few classes, a tile stays in the first-level cache.
  constexpr std::size_t tile_pixels = 128;
  scratch.resize(tile_pixels * logits.classes * bytes);
  constexpr std::array gatherers{gather_planes<2>, gather_planes<4>, gather_planes<8>};
  const auto copy = gatherers.at(bytes / 4);
  for (std::size_t done = 0; done < count; done += tile_pixels) {
    const std::size_t size = std::min(tile_pixels, count - done);
    copy(logits, pixels + static_cast<std::ptrdiff_t>(done) * pixel_stride, size, scratch.data());
    const simd::ArgmaxInput planes{scratch.data(), static_cast<std::ptrdiff_t>(size * bytes),
                                   logits.classes, logits.float_format};
    if (!backend.argmax_planes[bytes](planes, size, best + done)) {
      return false;
    }
  }
  return true;
}

} // namespace

void check_logits(const LogitsView &logits) {
  const std::size_t bytes = logits.plane.item_bytes;
  if ((bytes != 2 && bytes != 4 && bytes != 8) || logits.classes == 0 ||
      logits.classes > max_classes) {
    throw std::invalid_argument("has " + std::to_string(logits.classes) + " classes of " +
                                std::to_string(bytes) + "-byte floats; expected 1 to " +
                                std::to_string(max_classes) +
                                " classes of 2-, 4- or 8-byte floats");
  }
}

std::size_t best_classes(const LogitsView &logits, std::size_t first, std::size_t most,
                         std::uint16_t *best, std::vector<std::uint8_t> &scratch) {
  const StridedPixels piece = pixels_at(logits.plane, first, std::min(simd::argmax_pixels, most));
  if (!argmax(logits, piece.pixels, piece.count, best, scratch)) {
    throw std::invalid_argument("holds NaN, so it has no best class");
  }
  return piece.count;
}

void logits_to_runs(const LogitsView &logits, std::size_t first, LabelMap &band) {
  check_logits(logits);
  static_assert(simd::argmax_pixels <= piece_pixels);
  std::array<std::uint16_t, simd::argmax_pixels> best; // NOLINT(*-member-init)
  std::vector<std::uint8_t> scratch;
  for (std::size_t done = 0; done < band.area();) {
    const std::size_t count =
        best_classes(logits, first + done, band.area() - done, best.data(), scratch);
    append_classes(band, static_cast<std::uint32_t>(done), best.data(), count);
    done += count;
  }
  band.finish();
}

} // namespace cseval
