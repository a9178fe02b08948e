// The `Lanes` of argmax.hpp in 256-bit vectors. The AVX-512 back end uses them too, because the 19
// half-precision logits of a pixel would not fill one of its vectors.
//
// The rule on linkage in blocks.hpp holds here too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <immintrin.h>

namespace cseval::simd {
namespace {

template <std::size_t LaneBytes> struct Avx2Lanes {
  static constexpr std::size_t count = 32 / LaneBytes;
  static constexpr std::size_t bits_per_lane = LaneBytes == 2 ? 2 : 1;

  static __m256i load(const std::uint8_t *bytes) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i *>(bytes));
  }
  static __m256i zero() { return _mm256_setzero_si256(); }
  static __m256i max(__m256i a, __m256i b) {
    return LaneBytes == 2 ? _mm256_max_epi16(a, b) : _mm256_max_epi32(a, b);
  }
  static __m256i magnitude(__m256i bits) {
    return _mm256_and_si256(bits, _mm256_set1_epi32(LaneBytes == 2 ? 0x7FFF7FFF : 0x7FFFFFFF));
  }
  static __m256i with_sign_of(__m256i values, __m256i bits) {
    return LaneBytes == 2 ? _mm256_sign_epi16(values, bits) : _mm256_sign_epi32(values, bits);
  }
  // Each step compares every lane with a partner that is half as far away as in the step before.
  static __m256i broadcast_max(__m256i values) {
    values = max(values, _mm256_permute2x128_si256(values, values, 1));
    values = max(values, _mm256_shuffle_epi32(values, 0x4E));
    values = max(values, _mm256_shuffle_epi32(values, 0xB1));
    return LaneBytes == 2 ? max(values, _mm256_alignr_epi8(values, values, 2)) : values;
  }
  static std::int64_t any_lane(__m256i values) {
    return _mm256_cvtsi256_si32(values) >> (32 - 8 * LaneBytes);
  }
  static std::uint64_t equal(__m256i a, __m256i b) {
    return static_cast<std::uint32_t>(
        LaneBytes == 2 ? _mm256_movemask_epi8(_mm256_cmpeq_epi16(a, b))
                       : _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(a, b))));
  }
};

} // namespace
} // namespace cseval::simd
