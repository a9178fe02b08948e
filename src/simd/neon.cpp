// The NEON back end, which every 64-bit Arm processor can run. blocks.hpp and argmax.hpp describe
// its operations.
#include "simd/loops.hpp"

#include <arm_neon.h>

namespace cseval::simd {
namespace {

struct Neon {
  static uint8x16_t load(const std::uint8_t *bytes) { return vld1q_u8(bytes); }
  static uint8x16_t load(Zeros /*unused*/) { return vdupq_n_u8(0); }

  template <class Other> static uint8x16_t summarize(const std::uint8_t *block, Other other) {
    const auto part = [=](std::size_t i) { return veorq_u8(load(block + i), load(other + i)); };
    return vorrq_u8(vorrq_u8(part(0), part(16)), vorrq_u8(part(32), part(48)));
  }
  // The maximum of two neighbouring bytes is zero only if both are. After four rounds, block i has
  // become byte i.
  template <std::size_t> static uint8x16_t join(uint8x16_t first, uint8x16_t second) {
    return vpmaxq_u8(first, second);
  }
  // NEON has no instruction that collects one bit from each lane. Instead, lane i becomes 1 << (i %
  // 8) if it is not zero, and the caller adds up each eight lanes into one byte.
  static uint8x16_t lane_flags(uint8x16_t lanes) {
    return vandq_u8(vtstq_u8(lanes, lanes), vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U)));
  }
  static std::uint16_t busy_bits(uint8x16_t summary) {
    const uint8x16_t bits = lane_flags(summary);
    return static_cast<std::uint16_t>(vaddv_u8(vget_low_u8(bits)) | vaddv_u8(vget_high_u8(bits))
                                                                        << 8);
  }
  template <class Other>
  static std::uint64_t differing_bytes(const std::uint8_t *block, Other other) {
    const auto bits = [=](std::size_t i) {
      return lane_flags(veorq_u8(load(block + i), load(other + i)));
    };
    const uint8x16_t sums = vpaddq_u8(vpaddq_u8(bits(0), bits(16)), vpaddq_u8(bits(32), bits(48)));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
  }

  static constexpr bool has_lanes = true;
  template <std::size_t LaneBytes> struct Lanes {
    static constexpr std::size_t count = 16 / LaneBytes;
    static constexpr std::size_t bits_per_lane = 4 * LaneBytes;

    // Vectors of either lane size are passed as int32x4_t. These casts change no bits.
    static int16x8_t as_16_bit(int32x4_t values) { return vreinterpretq_s16_s32(values); }
    static int32x4_t as_32_bit(int16x8_t values) { return vreinterpretq_s32_s16(values); }

    static int32x4_t load(const std::uint8_t *bytes) {
      return vreinterpretq_s32_u8(vld1q_u8(bytes));
    }
    static int32x4_t zero() { return vdupq_n_s32(0); }
    static int32x4_t max(int32x4_t a, int32x4_t b) {
      return LaneBytes == 2 ? as_32_bit(vmaxq_s16(as_16_bit(a), as_16_bit(b))) : vmaxq_s32(a, b);
    }
    static int32x4_t magnitude(int32x4_t bits) {
      return vandq_s32(bits, vdupq_n_s32(LaneBytes == 2 ? 0x7FFF7FFF : 0x7FFFFFFF));
    }
    static int32x4_t with_sign_of(int32x4_t values, int32x4_t bits) {
      return LaneBytes == 2 ? as_32_bit(vbslq_s16(vcltzq_s16(as_16_bit(bits)),
                                                  vnegq_s16(as_16_bit(values)), as_16_bit(values)))
                            : vbslq_s32(vcltzq_s32(bits), vnegq_s32(values), values);
    }
    static int32x4_t broadcast_max(int32x4_t values) {
      return LaneBytes == 2 ? as_32_bit(vdupq_n_s16(vmaxvq_s16(as_16_bit(values))))
                            : vdupq_n_s32(vmaxvq_s32(values));
    }
    static std::int64_t any_lane(int32x4_t values) {
      return vgetq_lane_s32(values, 0) >> (32 - 8 * LaneBytes);
    }
    static std::uint64_t equal(int32x4_t a, int32x4_t b) {
      const uint16x8_t same = LaneBytes == 2 ? vceqq_s16(as_16_bit(a), as_16_bit(b))
                                             : vreinterpretq_u16_u32(vceqq_s32(a, b));
      // Narrowing halves the comparison to 64 bits, which leaves four bits for each byte of a lane.
      return vget_lane_u64(vreinterpret_u64_u8(vmovn_u16(same)), 0);
    }
  };

  struct Sums {
    ByteSums sums{0, 0};

    void add(const std::uint8_t *block, const std::uint8_t *keep, std::uint32_t offset) {
      uint16x8_t bytes = vdupq_n_u16(0);
      uint32x4_t weighted_bytes = vdupq_n_u32(0);
      for (std::size_t i = 0; i < block_bytes; i += 16) {
        const uint8x16_t values = vandq_u8(load(block + i), load(keep + i));
        const uint8x16_t weights = load(byte_indices.bytes + i);
        const uint16x8_t low = vmull_u8(vget_low_u8(values), vget_low_u8(weights));
        bytes = vpadalq_u8(bytes, values);
        weighted_bytes = vpadalq_u16(weighted_bytes, vmlal_high_u8(low, values, weights));
      }
      const std::uint64_t sum = vaddvq_u16(bytes);
      sums.bytes += sum;
      // A byte's offset is that of its block plus its index in the block.
      sums.weighted_bytes += sum * offset + vaddvq_u32(weighted_bytes);
    }
    [[nodiscard]] ByteSums total() const { return sums; }
  };
};

} // namespace

const Backend neon = make_backend<Neon>("neon");

} // namespace cseval::simd
