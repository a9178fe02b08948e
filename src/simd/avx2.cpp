// The AVX2 back end. blocks.hpp and argmax.hpp describe its operations. This file is compiled with
// AVX2, BMI1, BMI2 and POPCNT, so it may run only after dispatch.cpp has checked the processor.
#include "simd/avx2_lanes.hpp"
#include "simd/loops.hpp"

#include <immintrin.h>

namespace cseval::simd {
namespace {

struct Avx2 {
  static __m256i load(const std::uint8_t *bytes) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i *>(bytes));
  }
  static __m256i load(Zeros /*unused*/) { return _mm256_setzero_si256(); }

  template <class Other> static __m256i summarize(const std::uint8_t *block, Other other) {
    return _mm256_or_si256(_mm256_xor_si256(load(block), load(other)),
                           _mm256_xor_si256(load(block + 32), load(other + 32)));
  }
  // Packing narrows each 16-bit lane to a byte. It saturates, so a lane that is not zero stays so.
  // It also treats the two halves of a vector separately: after four rounds, block i has become
  // byte i of each half.
  template <std::size_t> static __m256i join(__m256i first, __m256i second) {
    return _mm256_packs_epi16(first, second);
  }
  // A block is busy unless its byte is zero in both halves.
  static std::uint16_t busy_bits(__m256i summary) {
    const auto zero = static_cast<std::uint32_t>(
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(summary, _mm256_setzero_si256())));
    return static_cast<std::uint16_t>(~(zero & zero >> 16));
  }
  template <class Other>
  static std::uint64_t differing_bytes(const std::uint8_t *block, Other other) {
    const auto equal = [=](std::size_t i) -> std::uint64_t {
      return static_cast<std::uint32_t>(
          _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(block + i), load(other + i))));
    };
    return ~(equal(0) | equal(32) << 32);
  }

  static constexpr bool has_lanes = true;
  template <std::size_t LaneBytes> using Lanes = Avx2Lanes<LaneBytes>;

  // A byte's offset is that of its block plus its index in the block. The first part is applied to
  // the sum of the block, in `weighted_bytes`, and the second to each byte, in
  // `inner_weighted_bytes`.
  struct Sums {
    __m256i bytes = _mm256_setzero_si256();
    __m256i weighted_bytes = _mm256_setzero_si256();
    __m256i inner_weighted_bytes = _mm256_setzero_si256(); // in 32-bit lanes

    void add(const std::uint8_t *block, const std::uint8_t *keep, std::uint32_t offset) {
      const __m256i low = _mm256_and_si256(load(block), load(keep));
      const __m256i high = _mm256_and_si256(load(block + 32), load(keep + 32));
      const __m256i zero = _mm256_setzero_si256();
      // The sum of absolute differences from zero adds up each eight bytes in one instruction.
      const __m256i sum = _mm256_add_epi64(_mm256_sad_epu8(low, zero), _mm256_sad_epu8(high, zero));
      bytes = _mm256_add_epi64(bytes, sum);
      weighted_bytes =
          _mm256_add_epi64(weighted_bytes, _mm256_mul_epu32(sum, _mm256_set1_epi64x(offset)));
      const auto weighted = [](__m256i values, const std::uint8_t *weights) {
        return _mm256_madd_epi16(_mm256_maddubs_epi16(values, load(weights)), _mm256_set1_epi16(1));
      };
      inner_weighted_bytes = _mm256_add_epi32(
          inner_weighted_bytes, _mm256_add_epi32(weighted(low, byte_indices.bytes),
                                                 weighted(high, byte_indices.bytes + 32)));
    }
    [[nodiscard]] ByteSums total() const {
      return {add_lanes<std::uint64_t>(bytes), add_lanes<std::uint64_t>(weighted_bytes) +
                                                   add_lanes<std::uint32_t>(inner_weighted_bytes)};
    }
  };
};

} // namespace

const Backend avx2 = make_backend<Avx2>("avx2");

} // namespace cseval::simd
