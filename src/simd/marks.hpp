// Turns bit masks into lists: of the busy blocks, and of the marked pixels in a block.
//
// The obvious loop, which takes one set bit per turn, ends after a number of turns that the
// processor cannot predict, and each wrong guess costs more than the work itself. The functions
// here write a fixed number of entries instead, whether or not that many bits are set, and then
// advance the output by the true count. The surplus entries are overwritten later or never read.
//
// The rule on linkage in blocks.hpp holds here too.
#pragma once

#include "hints.hpp"
#include "simd/blocks.hpp"

#ifdef _MSC_VER
#include <intrin.h>
#endif
#ifdef __AVX512BW__
#include <immintrin.h>
#endif

namespace cseval::simd {
namespace {

// The rule on linkage forbids std::min.
inline std::size_t min_size(std::size_t a, std::size_t b) { return a < b ? a : b; }

// For each value of a byte, the indices of its set bits, packed one to a byte with the lowest
// first. For example, 0b00100110 has the bits 1, 2 and 5 set, so its entry is 0x050201.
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

// Returns the index of the lowest set bit. It may be called with zero, and the result then has no
// meaning.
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

// Without an instruction for it, the compiler's builtin would call a library function. Adding up
// the bits in pairs, then in fours and then in bytes is faster than that call.
inline std::size_t count_bits(std::uint64_t bits) {
#if defined(__POPCNT__) || defined(__aarch64__)
  return static_cast<std::size_t>(__builtin_popcountll(bits));
#else
  bits -= (bits >> 1) & 0x5555555555555555U;
  bits = (bits & 0x3333333333333333U) + ((bits >> 2) & 0x3333333333333333U);
  return (((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U) >> 56;
#endif
}

// Returns a mask with a bit at the first byte of each whole pixel in a block.
template <std::size_t PixelBytes> constexpr std::uint64_t first_byte_bits() {
  std::uint64_t bits = 0;
  for (std::size_t byte = 0; byte + PixelBytes <= block_bytes; byte += PixelBytes) {
    bits |= std::uint64_t{1} << byte;
  }
  return bits;
}

// Turns one bit per byte into one bit per pixel. The bit at a pixel's first byte is set if any of
// the pixel's bits was, and the others are cleared. For 2-byte pixels, 10 00 11 becomes 01 00 01.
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

// Writes a mark for each pixel of a block that has a bit in `byte_bits`, and returns the end of
// those marks. `first` is the number of the block's first pixel.
//
// Each turn writes four entries, or 16 with AVX-512, so up to that many past the end are
// overwritten. Few blocks hold more marks, so the loop nearly always makes exactly one turn, which
// is easy to predict.
template <std::size_t PixelBytes>
std::uint32_t *write_marks(std::uint64_t byte_bits, std::uint32_t first, std::uint32_t *marks) {
  std::uint64_t bits = fold_to_pixels<PixelBytes>(byte_bits);
  std::uint32_t *const end = marks + count_bits(bits);
#ifdef __AVX512BW__
  // One instruction packs the numbers of the marked pixels into the first bytes of a vector.
  static constexpr ByteIndices pixel_of_byte(PixelBytes);
  __m512i pixels = _mm512_maskz_compress_epi8(bits, _mm512_loadu_si512(pixel_of_byte.bytes));
  for (;;) {
    const __m512i widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(pixels));
    _mm512_storeu_si512(marks,
                        _mm512_add_epi32(widened, _mm512_set1_epi32(static_cast<int>(first))));
    if (!CSEVAL_RARE((marks += 16) < end)) {
      return end;
    }
    pixels = _mm512_alignr_epi32(pixels, pixels, 4); // This brings up the next 16 bytes.
  }
#else
  do {
    for (int i = 0; i < 4; ++i) {
      *marks++ = first + lowest_bit(bits) / static_cast<std::uint32_t>(PixelBytes);
      bits &= bits - 1; // This clears the lowest set bit.
    }
  } while (bits != 0);
  return end;
#endif
}

// Returns one summary of the blocks First to First + Blocks - 1, where summarize(i) gives that of
// block i. The joins form a balanced tree, which is unrolled at compile time.
template <class Ops, std::size_t Blocks, std::size_t First = 0, class Summarize>
CSEVAL_INLINE auto join_summaries(const Summarize &summarize) {
  if constexpr (Blocks == 1) {
    return summarize(First);
  } else {
    constexpr std::size_t half = Blocks / 2;
    // As arguments, GCC would evaluate the halves in reverse, and so read the memory backwards.
    const auto first = join_summaries<Ops, half, First>(summarize);
    const auto second = join_summaries<Ops, half, First + half>(summarize);
    return Ops::template join<half>(first, second);
  }
}

// The busy blocks of one batch, which is up to 16 groups of 16 blocks. With at most 256 blocks, the
// index of a block fits in a byte.
//
// Most blocks of a label image are not busy, but which ones are is unpredictable. Rather than
// branch on each block, a kernel stores the busy_bits of each group in `groups`, calls list(), and
// then visits only the blocks in `listed`.
struct BusyBlocks {
  static constexpr std::size_t max_groups = 16;
  std::uint16_t groups[max_groups];
  std::size_t group_count = 0;
  std::uint8_t listed[16 * max_groups + 8]; // list() writes eight entries at a time.

  // Fills `listed` with the indices of the busy blocks, in rising order, and returns their end.
  const std::uint8_t *list() {
    std::uint8_t *next = listed;
    for (std::size_t i = 0; i < 2 * group_count; ++i) {
      // Byte i of `groups` covers the blocks from 8 i on. The table gives the busy ones among those
      // eight, and a single addition adds 8 i to all of its bytes.
      const std::uint8_t busy_bits = reinterpret_cast<const std::uint8_t *>(groups)[i];
      const std::uint64_t blocks = set_bit_indices.of[busy_bits] + i * 0x0808080808080808U;
      std::memcpy(next, &blocks, sizeof blocks);
      next += count_bits(busy_bits);
    }
    return next;
  }
};

// Returns a bit for each block of a group that starts within the group's first `size` bytes.
template <std::size_t PixelBytes> unsigned blocks_within(std::size_t size) {
  return (1U << min_size(16, (size + block_step<PixelBytes> - 1) / block_step<PixelBytes>)) - 1;
}

} // namespace
} // namespace cseval::simd
