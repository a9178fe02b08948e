// Bit masks to lists of blocks and pixels. The rule on linkage in blocks.hpp holds here too.
#pragma once

#include "hints.hpp"
#include "simd/blocks.hpp"

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace cseval::simd {
namespace {

inline std::size_t min_size(std::size_t a, std::size_t b) { return a < b ? a : b; }

// For each byte: the places of its set bits, lowest first, one to a byte.
struct SetBitIndices {
  std::uint64_t of[256] = {};

  constexpr SetBitIndices() {
    for (unsigned bits = 0; bits < 256; ++bits) {
      for (unsigned index = 8; index-- > 0;) {
        of[bits] = (bits >> index & 1) != 0 ? of[bits] << 8 | index : of[bits];
      }
    }
  }
};
constexpr SetBitIndices set_bit_indices;

// Any number for zero.
inline std::uint32_t lowest_bit(std::uint64_t bits) {
#ifdef _MSC_VER
  unsigned long index = 0;
  _BitScanForward64(&index, bits);
  return index;
#elif defined(__BMI__)
  return static_cast<std::uint32_t>(__builtin_ia32_tzcnt_u64(bits));
#else
  return static_cast<std::uint32_t>(__builtin_ctzll(bits | (std::uint64_t{1} << 63)));
#endif
}

inline std::size_t count_bits(std::uint64_t bits) {
#if defined(__POPCNT__) || defined(__aarch64__)
  return static_cast<std::size_t>(__builtin_popcountll(bits));
#else
  bits -= (bits >> 1) & 0x5555555555555555U;
  bits = (bits & 0x3333333333333333U) + ((bits >> 2) & 0x3333333333333333U);
  return (((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U) >> 56;
#endif
}

template <std::size_t PixelBytes> constexpr std::uint64_t first_byte_bits() {
  std::uint64_t bits = 0;
  for (std::size_t byte = 0; byte + PixelBytes <= block_bytes; byte += PixelBytes) {
    bits |= std::uint64_t{1} << byte;
  }
  return bits;
}

// Leaves one bit a pixel, at the pixel's first byte.
template <std::size_t PixelBytes> std::uint64_t fold_to_pixels(std::uint64_t bits) {
  if constexpr (PixelBytes == 3) {
    bits |= (bits >> 1) | (bits >> 2);
  } else {
    for (std::size_t shift = 1; shift < PixelBytes; shift *= 2) {
      bits |= bits >> shift;
    }
  }
  constexpr std::uint64_t kept = first_byte_bits<PixelBytes>();
  return bits & kept;
}

// Writes four marks at a time whether or not they exist: few blocks hold more, so the one branch
// here is predictable.
template <std::size_t PixelBytes>
std::uint32_t *write_marks(std::uint64_t byte_bits, std::uint32_t first, std::uint32_t *marks) {
  std::uint64_t bits = fold_to_pixels<PixelBytes>(byte_bits);
  std::uint32_t *const end = marks + count_bits(bits);
  do {
    for (int i = 0; i < 4; ++i) {
      *marks++ = first + lowest_bit(bits) / static_cast<std::uint32_t>(PixelBytes);
      bits &= bits - 1;
    }
  } while (bits != 0);
  return end;
}

// One summary of `Blocks` blocks, joined in pairs.
template <class Ops, std::size_t Blocks, std::size_t First = 0, class Summarize>
CSEVAL_INLINE auto join_summaries(const Summarize &summarize) {
  if constexpr (Blocks == 1) {
    return summarize(First);
  } else {
    constexpr std::size_t half = Blocks / 2;
    return Ops::template join<half>(join_summaries<Ops, half, First>(summarize),
                                    join_summaries<Ops, half, First + half>(summarize));
  }
}

// Most blocks hold no mark, and which do is unpredictable. So a first sweep finds them, 16 groups
// of 16 at a time, and lists them without a branch.
struct BusyBlocks {
  static constexpr std::size_t max_groups = 16;
  std::uint16_t groups[max_groups];
  std::size_t group_count = 0;
  std::uint8_t listed[16 * max_groups + 8];

  // Returns the end of `listed`.
  const std::uint8_t *list() {
    std::uint8_t *next = listed;
    for (std::size_t i = 0; i < 2 * group_count; ++i) {
      const std::uint8_t busy_bits = reinterpret_cast<const std::uint8_t *>(groups)[i];
      const std::uint64_t blocks = set_bit_indices.of[busy_bits] + i * 0x0808080808080808U;
      std::memcpy(next, &blocks, sizeof blocks);
      next += count_bits(busy_bits);
    }
    return next;
  }
};

// A bit for each of a group's blocks that starts within `size` bytes.
template <std::size_t PixelBytes> unsigned blocks_within(std::size_t size) {
  return (1U << min_size(16, (size + block_step<PixelBytes> - 1) / block_step<PixelBytes>)) - 1;
}

} // namespace
} // namespace cseval::simd
