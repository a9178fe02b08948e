// The operations that each back end must supply, and the constants that they share.
//
// The kernels in loops.hpp are written once, as templates over a class `Ops`. It hides the width of
// the vectors by working on blocks of 64 bytes, a size at which one bit per byte fills a 64-bit
// word. Below, `other` is either a pointer to a second block or Zeros.
//
//   differing_bytes(block, other)
//       Returns a word whose bit i is set if the two blocks differ in byte i.
//   summarize(block, other)
//       Returns a summary, which tells only whether the blocks differ at all. A block that
//       differs is called busy. A summary is cheaper than differing_bytes, because it can stay
//       in a vector register.
//   join<N>(first, second)
//       Takes two summaries of N blocks each, and returns one summary of all 2 N, in order.
//   busy_bits(summary)
//       Takes the summary of a group of 16 blocks, and sets bit i if block i is busy.
//   Sums
//       Accumulates ByteSums. add(block, keep, offset) adds the bytes of `block` for which the
//       mask `keep` holds 255, counting the first as lying at `offset`. total() returns the sums.
//
// The rule on linkage: each back end compiles its own copy of this header, and of those that
// include it, with its own compiler flags. Nothing in them may have external linkage or call an
// inline function of the standard library. The linker keeps only one copy of such a function, and
// if it kept the AVX2 copy, a processor without AVX2 would crash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "big-endian processors are not supported"
#endif

namespace cseval::simd {
namespace {

constexpr std::size_t block_bytes = 64;

// The distance from one block to the next. It is a whole number of pixels, so that every block
// starts with a pixel. For 3-byte pixels it is 63, and neighbouring blocks overlap by one byte.
template <std::size_t PixelBytes>
constexpr std::size_t block_step = block_bytes / PixelBytes * PixelBytes;

// For each byte of a block, the index of its pixel. With one byte for each pixel, these are the
// numbers 0 to 63, which are the weights of the bytes in ByteSums::weighted_bytes.
struct ByteIndices {
  std::uint8_t bytes[block_bytes] = {};

  constexpr explicit ByteIndices(std::size_t pixel_bytes) {
    for (std::size_t i = 0; i < block_bytes; ++i) {
      bytes[i] = static_cast<std::uint8_t>(i / pixel_bytes);
    }
  }
};
constexpr ByteIndices byte_indices(1);

// Stands in for a pointer to a block of zeros, so that comparing with zero needs no load.
struct Zeros {
  Zeros operator+(std::size_t /*offset*/) const { return {}; }
};

// Masks that keep the first `count` bytes of a block, for a block that reaches past the end of its
// row. bits[count] has its lowest `count` bits set. block(count) points to `count` bytes of 255
// that are followed by zeros; it is a window into 64 bytes of 255 and 64 zeros.
struct PrefixMasks {
  std::uint8_t bytes[2 * block_bytes] = {};
  std::uint64_t bits[block_bytes + 1] = {};

  constexpr PrefixMasks() {
    for (std::size_t i = 0; i < block_bytes; ++i) {
      bytes[i] = 255;
      bits[i + 1] = bits[i] << 1 | 1;
    }
  }
  [[nodiscard]] const std::uint8_t *block(std::size_t count) const {
    return bytes + block_bytes - count;
  }
};
constexpr PrefixMasks prefix_masks;

// Returns the sum of a vector's lanes. It runs only at the end of a scan, so it need not be fast.
template <class Lane, class Vector> std::uint64_t add_lanes(const Vector &vector) {
  Lane lanes[sizeof(Vector) / sizeof(Lane)];
  std::memcpy(lanes, &vector, sizeof lanes);
  std::uint64_t sum = 0;
  for (const Lane lane : lanes) {
    sum += lane;
  }
  return sum;
}

} // namespace
} // namespace cseval::simd
