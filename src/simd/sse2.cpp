// The baseline of every x86-64 processor.
#include "simd/loops.hpp"

#include <emmintrin.h>

namespace cseval::simd {
namespace {

struct Sse2 {
  static __m128i load(const std::uint8_t *bytes) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i *>(bytes));
  }
  static __m128i load(Zeros /*unused*/) { return _mm_setzero_si128(); }

  template <class Other> static __m128i summarize(const std::uint8_t *block, Other other) {
    __m128i any = _mm_setzero_si128();
    for (std::size_t i = 0; i < block_bytes; i += 16) {
      any = _mm_or_si128(any, _mm_xor_si128(load(block + i), load(other + i)));
    }
    return any;
  }
  // Packing saturates, so what is not zero stays so.
  template <std::size_t> static __m128i join(__m128i first, __m128i second) {
    return _mm_packs_epi16(first, second);
  }
  static std::uint16_t nonzero(__m128i summary) {
    return static_cast<std::uint16_t>(
        ~_mm_movemask_epi8(_mm_cmpeq_epi8(summary, _mm_setzero_si128())));
  }
  template <class Other> static std::uint64_t differing(const std::uint8_t *block, Other other) {
    std::uint64_t equal = 0;
    for (std::size_t i = 0; i < block_bytes; i += 16) {
      const int bits = _mm_movemask_epi8(_mm_cmpeq_epi8(load(block + i), load(other + i)));
      equal |= static_cast<std::uint64_t>(bits) << i;
    }
    return ~equal;
  }

  struct Sums {
    __m128i bytes = _mm_setzero_si128();
    __m128i moments = _mm_setzero_si128();
    __m128i inner_moments = _mm_setzero_si128(); // within vectors, in 32-bit lanes

    void add(const std::uint8_t *block, const std::uint8_t *keep, std::uint32_t offset) {
      const __m128i zero = _mm_setzero_si128();
      __m128i low = zero;
      __m128i high = zero;
      for (std::uint32_t i = 0; i < block_bytes; i += 16) {
        const __m128i values = _mm_and_si128(load(block + i), load(keep + i));
        const __m128i sum = _mm_sad_epu8(values, zero);
        bytes = _mm_add_epi64(bytes, sum);
        moments = _mm_add_epi64(moments, _mm_mul_epu32(sum, _mm_set1_epi64x(offset + i)));
        low = _mm_add_epi16(low, _mm_unpacklo_epi8(values, zero));
        high = _mm_add_epi16(high, _mm_unpackhi_epi8(values, zero));
      }
      const __m128i weights = load(places.bytes);
      inner_moments = _mm_add_epi32(
          inner_moments, _mm_add_epi32(_mm_madd_epi16(low, _mm_unpacklo_epi8(weights, zero)),
                                       _mm_madd_epi16(high, _mm_unpackhi_epi8(weights, zero))));
    }
    [[nodiscard]] ByteSums total() const {
      return {add_lanes<std::uint64_t>(bytes),
              add_lanes<std::uint64_t>(moments) + add_lanes<std::uint32_t>(inner_moments)};
    }
  };
};

} // namespace

const Backend sse2 = make_backend<Sse2>("sse2");

} // namespace cseval::simd
