// The loops around a back end's block operations. Each back end compiles its own copy with its own
// flags, so nothing here may have external linkage or call inline library code: the linker could
// hand an AVX2 copy to a processor that lacks it.
#pragma once

#include "hints.hpp"
#include "simd/simd.hpp"

#include <cstring>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "big-endian processors are not supported"
#endif

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace cseval::simd {
namespace { // NOLINT(cert-dcl59-cpp,misc-anonymous-namespace-in-header): see above

// A back end works on blocks of this size. `other` is a second block, or Zeros.
//   differing(block, other)  a bit for each byte in which they differ
//   summarize(block, other)  a summary that is zero only if they are equal
//   join<N>(first, second)   one summary of two that stand for N blocks each
//   nonzero(summary)         a bit for each of the 16 blocks that it stands for
//   Sums                     add(block, keep, offset) sums the bytes of `block` where `keep` is
//                            255, at offsets from `offset` on; total() gives the ByteSums
constexpr std::size_t block_bytes = 64;

// Each byte's place in its block.
struct Places {
  std::uint8_t bytes[block_bytes] = {};

  constexpr Places() {
    for (std::size_t i = 0; i < block_bytes; ++i) {
      bytes[i] = static_cast<std::uint8_t>(i);
    }
  }
};
constexpr Places places;

struct Zeros {
  Zeros operator+(std::size_t /*offset*/) const { return {}; }
};

inline std::size_t lesser(std::size_t a, std::size_t b) { return a < b ? a : b; }

// For each byte: the places of its set bits, lowest first, one to a byte.
struct BitPlaces {
  std::uint64_t of[256] = {};

  constexpr BitPlaces() {
    for (unsigned bits = 0; bits < 256; ++bits) {
      for (unsigned place = 8; place-- > 0;) {
        of[bits] = (bits >> place & 1) != 0 ? of[bits] << 8 | place : of[bits];
      }
    }
  }
};
constexpr BitPlaces bit_places;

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

template <class Lane, class Vector> std::uint64_t add_lanes(const Vector &vector) {
  Lane lanes[sizeof(Vector) / sizeof(Lane)];
  std::memcpy(lanes, &vector, sizeof lanes);
  std::uint64_t sum = 0;
  for (const Lane lane : lanes) {
    sum += lane;
  }
  return sum;
}

template <std::size_t Bytes> constexpr std::uint64_t first_byte_bits() {
  std::uint64_t bits = 0;
  for (std::size_t byte = 0; byte + Bytes <= block_bytes; byte += Bytes) {
    bits |= std::uint64_t{1} << byte;
  }
  return bits;
}

// Leaves one bit a pixel, at the pixel's first byte.
template <std::size_t Bytes> std::uint64_t fold_to_pixels(std::uint64_t bits) {
  if constexpr (Bytes == 3) {
    bits |= (bits >> 1) | (bits >> 2);
  } else {
    for (std::size_t shift = 1; shift < Bytes; shift *= 2) {
      bits |= bits >> shift;
    }
  }
  constexpr std::uint64_t kept = first_byte_bits<Bytes>();
  return bits & kept;
}

// Writes four marks at a time whether or not they exist: few blocks hold more, so the one branch
// here is predictable.
template <std::size_t Bytes>
std::uint32_t *write_marks(std::uint64_t byte_bits, std::uint32_t first, std::uint32_t *marks) {
  std::uint64_t bits = fold_to_pixels<Bytes>(byte_bits);
  std::uint32_t *const end = marks + count_bits(bits);
  do {
    for (int i = 0; i < 4; ++i) {
      *marks++ = first + lowest_bit(bits) / static_cast<std::uint32_t>(Bytes);
      bits &= bits - 1;
    }
  } while (bits != 0);
  return end;
}

template <class Isa, std::size_t Blocks, std::size_t First = 0, class Summarize>
CSEVAL_INLINE auto joined(const Summarize &summarize) {
  if constexpr (Blocks == 1) {
    return summarize(First);
  } else {
    constexpr std::size_t half = Blocks / 2;
    return Isa::template join<half>(joined<Isa, half, First>(summarize),
                                    joined<Isa, half, First + half>(summarize));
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
      const std::uint8_t eight = reinterpret_cast<const std::uint8_t *>(groups)[i];
      const std::uint64_t blocks = bit_places.of[eight] + i * 0x0808080808080808U;
      std::memcpy(next, &blocks, sizeof blocks);
      next += count_bits(eight);
    }
    return next;
  }
};

// Blocks overlap where a pixel would straddle two.
template <std::size_t Bytes> constexpr std::size_t block_step = block_bytes / Bytes * Bytes;

// A bit for each of a group's blocks that starts within `size` bytes.
template <std::size_t Bytes> unsigned blocks_within(std::size_t size) {
  return (1U << lesser(16, (size + block_step<Bytes> - 1) / block_step<Bytes>)) - 1;
}

template <class Isa, std::size_t Bytes>
std::size_t mark_changes(const std::uint8_t *pixels, std::size_t count, std::size_t limit,
                         std::uint32_t *marks) {
  const auto differing = [](const std::uint8_t *block) {
    return Isa::differing(block, block - Bytes);
  };
  const auto summarize = [pixels](std::size_t offset) {
    return Isa::summarize(pixels + offset, pixels + offset - Bytes);
  };
  const std::size_t size = count * Bytes;
  std::uint32_t *next = marks;
  if (size < block_bytes + Bytes) {
    std::uint8_t padded[block_bytes + Bytes] = {};
    std::memcpy(padded, pixels, size);
    const std::uint64_t real = (std::uint64_t{1} << (size - Bytes)) - 1;
    return static_cast<std::size_t>(write_marks<Bytes>(differing(padded + Bytes) & real, 1, next) -
                                    marks);
  }

  constexpr std::size_t step = block_step<Bytes>;
  const std::size_t last = size - block_bytes; // a block that would pass the end is moved here
  for (std::size_t at = Bytes; at < size && static_cast<std::size_t>(next - marks) <= limit;) {
    const std::size_t first = at;
    BusyBlocks busy; // NOLINT(*-member-init)
    for (; at < size && busy.group_count < BusyBlocks::max_groups; at += 16 * step) {
      const auto whole = [=](std::size_t i) { return summarize(at + i * step); };
      const auto moved = [=](std::size_t i) { return summarize(lesser(at + i * step, last)); };
      busy.groups[busy.group_count++] =
          at + 15 * step <= last
              ? Isa::nonzero(joined<Isa, 16>(whole))
              : Isa::nonzero(joined<Isa, 16>(moved)) & blocks_within<Bytes>(size - at);
    }
    for (const std::uint8_t *block = busy.listed, *end = busy.list();
         block != end && static_cast<std::size_t>(next - marks) <= limit; ++block) {
      const std::size_t offset = first + *block * step;
      const std::size_t start = lesser(offset, last);
      next = write_marks<Bytes>(differing(pixels + start) >> (offset - start),
                                static_cast<std::uint32_t>(offset / Bytes), next);
    }
  }
  return static_cast<std::size_t>(next - marks);
}

// A block whose first `count` bytes are 255 and whose others are zero.
struct Prefixes {
  std::uint8_t bytes[2 * block_bytes] = {};
  std::uint64_t bits[block_bytes + 1] = {};

  constexpr Prefixes() {
    for (std::size_t i = 0; i < block_bytes; ++i) {
      bytes[i] = 255;
      bits[i + 1] = bits[i] << 1 | 1;
    }
  }
  [[nodiscard]] const std::uint8_t *block(std::size_t count) const {
    return bytes + block_bytes - count;
  }
};
constexpr Prefixes prefixes;

template <class Isa, std::size_t Bytes>
std::size_t mark_residuals(const Strip &strip, std::size_t limit, std::uint32_t *marks,
                           ByteSums &result) {
  constexpr std::uint32_t step = block_step<Bytes>;
  constexpr std::uint8_t up_filter = 2;
  struct Group {
    std::uint32_t offset;
    std::uint32_t size; // up to the end of its row
    std::uint32_t mark;
    std::int32_t all_if_up;
  };
  const std::uint8_t *const lines = strip.lines;
  const std::uint32_t row_bytes = strip.width * Bytes;
  const std::size_t size = strip.rows * (row_bytes + 1);
  std::uint32_t *next = marks;
  typename Isa::Sums sums;
  ByteSums filters{0, 0};
  for (Group at{0, 0, strip.first_mark, 0}; at.offset < size;) {
    BusyBlocks busy; // NOLINT(*-member-init)
    Group groups[BusyBlocks::max_groups];
    while (at.offset < size && busy.group_count < BusyBlocks::max_groups) {
      if (at.size == 0) {
        const std::uint8_t filter = lines[at.offset];
        filters.bytes += filter;
        filters.moments += std::uint64_t{at.offset} * filter;
        at = {at.offset + 1, row_bytes, at.mark, -static_cast<std::int32_t>(filter == up_filter)};
      }
      const std::uint8_t *const first = lines + at.offset;
      const auto summarize = [first](std::size_t i) {
        return Isa::summarize(first + i * step, Zeros{});
      };
      groups[busy.group_count] = at;
      busy.groups[busy.group_count++] =
          Isa::nonzero(joined<Isa, 16>(summarize)) & blocks_within<Bytes>(at.size);
      const auto taken = static_cast<std::uint32_t>(lesser(at.size, 16 * step));
      at = {at.offset + taken, at.size - taken, at.mark + taken / std::uint32_t{Bytes},
            at.all_if_up};
    }
    // Three short loops: the processor overlaps their turns far better than those of one long one.
    const auto count = static_cast<std::size_t>(busy.list() - busy.listed);
    Group blocks[16 * BusyBlocks::max_groups];
    for (std::size_t i = 0; i < count; ++i) {
      const Group &group = groups[busy.listed[i] / 16];
      const std::uint32_t skipped = busy.listed[i] % 16 * step;
      blocks[i] = {group.offset + skipped,
                   static_cast<std::uint32_t>(lesser(group.size - skipped, step)),
                   group.mark + skipped / std::uint32_t{Bytes}, group.all_if_up};
    }
    std::uint64_t nonzero[16 * BusyBlocks::max_groups];
    for (std::size_t i = 0; i < count; ++i) {
      const Group &block = blocks[i];
      sums.add(lines + block.offset, prefixes.block(block.size), block.offset);
      nonzero[i] = Isa::differing(lines + block.offset, Zeros{}) & prefixes.bits[block.size];
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t followed =
          nonzero[i] & static_cast<std::uint64_t>(std::int64_t{blocks[i].all_if_up});
      const std::uint32_t mark = blocks[i].mark;
      next = write_marks<Bytes>(nonzero[i] | followed << Bytes, mark, next);
      *next = mark + step / Bytes;
      next += static_cast<std::size_t>(followed >> (step - Bytes) != 0);
      if (next > marks + limit) {
        return limit + 1;
      }
    }
  }
  const ByteSums total = sums.total();
  result.bytes = total.bytes + filters.bytes;
  result.moments = total.moments + filters.moments;
  return static_cast<std::size_t>(next - marks);
}

template <class Isa> ByteSums sum_bytes(const std::uint8_t *bytes, std::size_t size) {
  typename Isa::Sums sums;
  std::uint32_t offset = 0;
  for (; offset + block_bytes <= size; offset += block_bytes) {
    sums.add(bytes + offset, prefixes.block(block_bytes), offset);
  }
  ByteSums total = sums.total();
  for (; offset < size; ++offset) {
    total.bytes += bytes[offset];
    total.moments += std::uint64_t{offset} * bytes[offset];
  }
  return total;
}

template <class Isa> constexpr Backend make_backend(const char *name) {
  return {name,
          {nullptr, mark_changes<Isa, 1>, mark_changes<Isa, 2>, mark_changes<Isa, 3>,
           mark_changes<Isa, 4>, nullptr, nullptr, nullptr, mark_changes<Isa, 8>},
          {nullptr, mark_residuals<Isa, 1>, mark_residuals<Isa, 2>, mark_residuals<Isa, 3>,
           mark_residuals<Isa, 4>},
          sum_bytes<Isa>};
}

} // namespace
} // namespace cseval::simd
