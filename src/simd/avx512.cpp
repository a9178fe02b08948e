// The AVX-512 back end, in which a block is one vector. blocks.hpp describes its operations. This
// file is compiled with the instruction sets that dispatch.cpp checks for, so it may run only after
// that check. They exist from Intel's Ice Lake and AMD's Zen 4 on. Earlier processors with AVX-512
// lower their clock when it is used, and are better off with AVX2.
#include "simd/avx2_lanes.hpp"
#include "simd/loops.hpp"

#include <immintrin.h>

namespace cseval::simd {
namespace {

struct Avx512 {
  static __m512i load(const std::uint8_t *bytes) { return _mm512_loadu_si512(bytes); }
  static __m512i load(Zeros /*unused*/) { return _mm512_setzero_si512(); }

  template <class Other> static __m512i summarize(const std::uint8_t *block, Other other) {
    return _mm512_xor_si512(load(block), load(other));
  }
  // Packing narrows each 16-bit lane to a byte. It saturates, so a lane that is not zero stays so.
  // It also treats the four quarters of a vector separately: after four rounds, block i has become
  // byte i of each quarter.
  template <std::size_t> static __m512i join(__m512i first, __m512i second) {
    return _mm512_packs_epi16(first, second);
  }
  // A block is busy unless its byte is zero in all four quarters.
  static std::uint16_t busy_bits(__m512i summary) {
    std::uint64_t bits = _mm512_test_epi8_mask(summary, summary);
    bits |= bits >> 32;
    return static_cast<std::uint16_t>(bits | bits >> 16);
  }
  template <class Other>
  static std::uint64_t differing_bytes(const std::uint8_t *block, Other other) {
    return _mm512_cmpneq_epi8_mask(load(block), load(other));
  }

  static constexpr bool has_lanes = true;
  template <std::size_t LaneBytes> using Lanes = Avx2Lanes<LaneBytes>;

  // A byte's offset is that of its block plus its index in the block. The first part is applied to
  // the sum of the block, in `weighted_bytes`, and the second to each byte, in
  // `inner_weighted_bytes`.
  struct Sums {
    __m512i bytes = _mm512_setzero_si512();
    __m512i weighted_bytes = _mm512_setzero_si512();
    __m512i inner_weighted_bytes = _mm512_setzero_si512(); // in 32-bit lanes

    void add(const std::uint8_t *block, const std::uint8_t *keep, std::uint32_t offset) {
      const __m512i values = _mm512_and_si512(load(block), load(keep));
      // The sum of absolute differences from zero adds up each eight bytes in one instruction.
      const __m512i sum = _mm512_sad_epu8(values, _mm512_setzero_si512());
      bytes = _mm512_add_epi64(bytes, sum);
      weighted_bytes =
          _mm512_add_epi64(weighted_bytes, _mm512_mul_epu32(sum, _mm512_set1_epi64(offset)));
      const __m512i products = _mm512_maddubs_epi16(values, load(byte_indices.bytes));
      inner_weighted_bytes =
          _mm512_add_epi32(inner_weighted_bytes, _mm512_madd_epi16(products, _mm512_set1_epi16(1)));
    }
    [[nodiscard]] ByteSums total() const {
      return {add_lanes<std::uint64_t>(bytes), add_lanes<std::uint64_t>(weighted_bytes) +
                                                   add_lanes<std::uint32_t>(inner_weighted_bytes)};
    }
  };
};

} // namespace

const Backend avx512 = make_backend<Avx512>("avx512");

} // namespace cseval::simd
