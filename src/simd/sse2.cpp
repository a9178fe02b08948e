// The SSE2 back end, which every x86-64 processor can run. blocks.hpp and argmax.hpp describe its
// operations.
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
  // Packing narrows each 16-bit lane to a byte. It saturates, so a lane that is not zero stays so.
  // After four rounds, block i has become byte i.
  template <std::size_t> static __m128i join(__m128i first, __m128i second) {
    return _mm_packs_epi16(first, second);
  }
  static std::uint16_t busy_bits(__m128i summary) {
    return static_cast<std::uint16_t>(
        ~_mm_movemask_epi8(_mm_cmpeq_epi8(summary, _mm_setzero_si128())));
  }
  template <class Other>
  static std::uint64_t differing_bytes(const std::uint8_t *block, Other other) {
    std::uint64_t equal = 0;
    for (std::size_t i = 0; i < block_bytes; i += 16) {
      const int bits = _mm_movemask_epi8(_mm_cmpeq_epi8(load(block + i), load(other + i)));
      equal |= static_cast<std::uint64_t>(bits) << i;
    }
    return ~equal;
  }

  static constexpr bool has_lanes = true;
  template <std::size_t LaneBytes> struct Lanes {
    static constexpr std::size_t count = 16 / LaneBytes;
    static constexpr std::size_t bits_per_lane = LaneBytes == 2 ? 2 : 1;

    static __m128i load(const std::uint8_t *bytes) { return Sse2::load(bytes); }
    static __m128i zero() { return _mm_setzero_si128(); }
    static __m128i max(__m128i a, __m128i b) {
      // SSE2 has no maximum of 32-bit lanes, so `a` is turned into `b` wherever `b` is greater.
      const __m128i swap = _mm_and_si128(_mm_cmpgt_epi32(b, a), _mm_xor_si128(a, b));
      return LaneBytes == 2 ? _mm_max_epi16(a, b) : _mm_xor_si128(a, swap);
    }
    static __m128i magnitude(__m128i bits) {
      return _mm_and_si128(bits, _mm_set1_epi32(LaneBytes == 2 ? 0x7FFF7FFF : 0x7FFFFFFF));
    }
    static __m128i with_sign_of(__m128i values, __m128i bits) {
      // `sign` is -1 in the negative lanes and 0 elsewhere, and (x ^ -1) - (-1) equals -x.
      const __m128i sign = LaneBytes == 2 ? _mm_srai_epi16(bits, 15) : _mm_srai_epi32(bits, 31);
      const __m128i flipped = _mm_xor_si128(values, sign);
      return LaneBytes == 2 ? _mm_sub_epi16(flipped, sign) : _mm_sub_epi32(flipped, sign);
    }
    // Each step compares every lane with a partner that is half as far away as in the step before.
    static __m128i broadcast_max(__m128i values) {
      values = max(values, _mm_shuffle_epi32(values, 0x4E));
      values = max(values, _mm_shuffle_epi32(values, 0xB1));
      const __m128i swapped = _mm_or_si128(_mm_slli_epi32(values, 16), _mm_srli_epi32(values, 16));
      return LaneBytes == 2 ? max(values, swapped) : values;
    }
    static std::int64_t any_lane(__m128i values) {
      return _mm_cvtsi128_si32(values) >> (32 - 8 * LaneBytes);
    }
    static std::uint64_t equal(__m128i a, __m128i b) {
      return static_cast<std::uint32_t>(
          LaneBytes == 2 ? _mm_movemask_epi8(_mm_cmpeq_epi16(a, b))
                         : _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(a, b))));
    }
  };

  // A byte's offset is that of its vector plus its index in the vector. The first part is applied
  // to the sum of the vector, in `weighted_bytes`, and the second to each byte, in
  // `inner_weighted_bytes`.
  struct Sums {
    __m128i bytes = _mm_setzero_si128();
    __m128i weighted_bytes = _mm_setzero_si128();
    __m128i inner_weighted_bytes = _mm_setzero_si128(); // in 32-bit lanes

    void add(const std::uint8_t *block, const std::uint8_t *keep, std::uint32_t offset) {
      const __m128i zero = _mm_setzero_si128();
      __m128i low = zero;
      __m128i high = zero;
      for (std::uint32_t i = 0; i < block_bytes; i += 16) {
        const __m128i values = _mm_and_si128(load(block + i), load(keep + i));
        // The sum of absolute differences from zero adds up each eight bytes in one instruction.
        const __m128i sum = _mm_sad_epu8(values, zero);
        bytes = _mm_add_epi64(bytes, sum);
        weighted_bytes =
            _mm_add_epi64(weighted_bytes, _mm_mul_epu32(sum, _mm_set1_epi64x(offset + i)));
        low = _mm_add_epi16(low, _mm_unpacklo_epi8(values, zero));
        high = _mm_add_epi16(high, _mm_unpackhi_epi8(values, zero));
      }
      const __m128i weights = load(byte_indices.bytes);
      inner_weighted_bytes =
          _mm_add_epi32(inner_weighted_bytes,
                        _mm_add_epi32(_mm_madd_epi16(low, _mm_unpacklo_epi8(weights, zero)),
                                      _mm_madd_epi16(high, _mm_unpackhi_epi8(weights, zero))));
    }
    [[nodiscard]] ByteSums total() const {
      return {add_lanes<std::uint64_t>(bytes), add_lanes<std::uint64_t>(weighted_bytes) +
                                                   add_lanes<std::uint32_t>(inner_weighted_bytes)};
    }
  };
};

} // namespace

const Backend sse2 = make_backend<Sse2>("sse2");

} // namespace cseval::simd
