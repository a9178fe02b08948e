// The back end in plain C++, for processors that have no other. It is also the simplest statement
// of the operations that blocks.hpp describes.
#include "simd/loops.hpp"

namespace cseval::simd {
namespace {

struct Scalar {
  static std::uint8_t load(const std::uint8_t *byte) { return *byte; }
  static std::uint8_t load(Zeros /*unused*/) { return 0; }

  // A summary has one bit for each block.
  template <class Other> static unsigned summarize(const std::uint8_t *block, Other other) {
    std::uint8_t any = 0;
    for (std::size_t i = 0; i < block_bytes; ++i) {
      any |= block[i] ^ load(other + i);
    }
    return any != 0 ? 1 : 0;
  }
  template <std::size_t Blocks> static unsigned join(unsigned first, unsigned second) {
    return first | second << Blocks;
  }
  static std::uint16_t busy_bits(unsigned summary) { return static_cast<std::uint16_t>(summary); }
  template <class Other>
  static std::uint64_t differing_bytes(const std::uint8_t *block, Other other) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < block_bytes; ++i) {
      bits |= static_cast<std::uint64_t>(block[i] != load(other + i)) << i;
    }
    return bits;
  }

  static constexpr bool has_lanes = false;

  struct Sums {
    ByteSums sums{0, 0};

    void add(const std::uint8_t *block, const std::uint8_t *keep, std::uint32_t offset) {
      for (std::size_t i = 0; i < block_bytes; ++i) {
        const std::uint64_t byte = block[i] & keep[i];
        sums.bytes += byte;
        sums.weighted_bytes += (std::uint64_t{offset} + byte_indices.bytes[i]) * byte;
      }
    }
    [[nodiscard]] ByteSums total() const { return sums; }
  };
};

} // namespace

const Backend scalar = make_backend<Scalar>("scalar");

} // namespace cseval::simd
