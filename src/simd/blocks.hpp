// What a back end provides, and the constants that it works with.
//
// Each back end compiles its own copy of this header and those that include it with its own flags.
// So nothing in them may have external linkage or call inline library code: the linker could hand
// an AVX2 copy to a processor that lacks it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "big-endian processors are not supported"
#endif

namespace cseval::simd {
namespace {

// A back end works on blocks of this size. `other` is a second block, or Zeros.
//   differing(block, other)  a bit for each byte in which they differ
//   summarize(block, other)  a summary that is zero only if they are equal
//   join<N>(first, second)   one summary of two that stand for N blocks each
//   nonzero(summary)         a bit for each of the 16 blocks that it stands for
//   Sums                     add(block, keep, offset) sums the bytes of `block` where `keep` is
//                            255, at offsets from `offset` on; total() gives the ByteSums
constexpr std::size_t block_bytes = 64;

// Blocks overlap where a pixel would straddle two.
template <std::size_t PixelBytes>
constexpr std::size_t block_step = block_bytes / PixelBytes * PixelBytes;

// Each byte's place in its block.
struct ByteIndices {
  std::uint8_t bytes[block_bytes] = {};

  constexpr ByteIndices() {
    for (std::size_t i = 0; i < block_bytes; ++i) {
      bytes[i] = static_cast<std::uint8_t>(i);
    }
  }
};
constexpr ByteIndices byte_indices;

struct Zeros {
  Zeros operator+(std::size_t /*offset*/) const { return {}; }
};

// A block whose first `count` bytes are 255 and whose others are zero.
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
