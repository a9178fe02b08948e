// The arithmetic of PNG's row filters. A filter predicts each byte from the same byte of three
// neighbouring pixels: the one to the left, the one above, and the corner between those two. The
// file stores the residual, which is the byte minus the prediction, modulo 256.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace cseval {

enum class Filter : std::uint8_t { none, sub, up, average, paeth };

// Returns the neighbour that is nearest to left + above - corner. Ties go to left, then to above.
inline int paeth(int left, int above, int corner) {
  const int from_left = std::abs(above - corner);
  const int from_above = std::abs(left - corner);
  const int from_corner = std::abs(left + above - 2 * corner);
  const int nearer = from_above < from_left ? above : left;
  const int distance = from_above < from_left ? from_above : from_left;
  return from_corner < distance ? corner : nearer;
}

// Works on a whole pixel in one word. A 16-bit grey pixel is its number, and a colour is R + 256 G
// + 65536 B + 2^24 A. The filters treat each byte alone, so the order of the bytes in the word does
// not matter to them.
template <std::size_t PixelBytes> struct PngPixel {
  static constexpr std::size_t bytes = PixelBytes;

  static constexpr unsigned shift(std::size_t byte) {
    return 8 * static_cast<unsigned>(PixelBytes == 2 ? 1 - byte : byte);
  }
  static std::uint32_t load(const std::uint8_t *pixel) {
    std::uint32_t value = 0;
    for (std::size_t byte = 0; byte < PixelBytes; ++byte) {
      value |= std::uint32_t{pixel[byte]} << shift(byte);
    }
    return value;
  }
  static void store(std::uint8_t *pixel, std::uint32_t value) {
    for (std::size_t byte = 0; byte < PixelBytes; ++byte) {
      pixel[byte] = static_cast<std::uint8_t>(value >> shift(byte));
    }
  }
  // Adds each byte modulo 256. The low seven bits are added first, so that no carry can reach the
  // next byte, and the top bits are then added by exclusive or.
  static std::uint32_t add(std::uint32_t first, std::uint32_t second) {
    if constexpr (PixelBytes == 1) {
      return static_cast<std::uint8_t>(first + second);
    } else {
      constexpr std::uint32_t low = 0x7F7F7F7FU;
      return ((first & low) + (second & low)) ^ ((first ^ second) & ~low);
    }
  }
  // Applies the Paeth filter to each byte.
  static std::uint32_t predict(std::uint32_t left, std::uint32_t above, std::uint32_t corner) {
    std::uint32_t value = 0;
    for (unsigned bit = 0; bit < 8 * PixelBytes; bit += 8) {
      const auto byte = [bit](std::uint32_t pixel) { return static_cast<int>(pixel >> bit & 255); };
      value |= static_cast<std::uint32_t>(paeth(byte(left), byte(above), byte(corner))) << bit;
    }
    return value;
  }
};

// Rebuilds the `size` bytes of `row` from its residuals and the row above, one byte at a time.
template <std::size_t PixelBytes>
void unfilter(Filter filter, const std::uint8_t *residuals, const std::uint8_t *above,
              std::uint8_t *row, std::size_t size) {
  const auto rebuild = [=](auto predict) {
    int left[PixelBytes] = {};
    int corner[PixelBytes] = {};
    for (std::size_t pixel = 0; pixel < size; pixel += PixelBytes) {
      for (std::size_t byte = 0; byte < PixelBytes; ++byte) {
        const int up = above[pixel + byte];
        left[byte] = (residuals[pixel + byte] + predict(left[byte], up, corner[byte])) & 255;
        corner[byte] = up;
        row[pixel + byte] = static_cast<std::uint8_t>(left[byte]);
      }
    }
  };
  switch (filter) {
  case Filter::none:
    return rebuild([](int, int, int) { return 0; });
  case Filter::sub:
    return rebuild([](int left, int, int) { return left; });
  case Filter::up:
    return rebuild([](int, int up, int) { return up; });
  case Filter::average:
    return rebuild([](int left, int up, int) { return (left + up) / 2; });
  case Filter::paeth:
    return rebuild([](int left, int up, int corner) { return paeth(left, up, corner); });
  }
}

} // namespace cseval
