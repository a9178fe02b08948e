// The primitives of simd.hpp, as loops around a back end's block operations. The rule on linkage in
// blocks.hpp holds here too.
#pragma once

#include "simd/argmax.hpp"
#include "simd/blocks.hpp"
#include "simd/marks.hpp"
#include "simd/simd.hpp"

namespace cseval::simd {
namespace {

template <class Isa, std::size_t Bytes>
std::size_t mark_changes(const std::uint8_t *pixels, std::size_t count, std::size_t limit,
                         std::uint32_t *marks) {
  const auto differing = [](const std::uint8_t *block) {
    return Isa::differing(block, block - Bytes);
  };
  const auto summarize = [pixels](std::size_t offset) {
    // Arrays come from main memory, which would idle while their marks are being used.
    constexpr std::size_t ahead = 4096;
    prefetch(reinterpret_cast<std::uintptr_t>(pixels) + offset + ahead);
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

template <class Isa> constexpr Backend make_backend(const char *name) noexcept {
  Backend backend{name,
                  {nullptr, mark_changes<Isa, 1>, mark_changes<Isa, 2>, mark_changes<Isa, 3>,
                   mark_changes<Isa, 4>, nullptr, nullptr, nullptr, mark_changes<Isa, 8>},
                  {nullptr, mark_residuals<Isa, 1>, mark_residuals<Isa, 2>, mark_residuals<Isa, 3>,
                   mark_residuals<Isa, 4>},
                  sum_bytes<Isa>,
                  {},
                  {}};
  backend.argmax_planes[2] = argmax_planes<std::int16_t>;
  backend.argmax_planes[4] = argmax_planes<std::int32_t>;
  backend.argmax_planes[8] = argmax_planes<std::int64_t>;
  if constexpr (Isa::has_lanes) {
    backend.argmax_packed[2] = argmax_packed<typename Isa::template Lanes<2>, 2>;
    backend.argmax_packed[4] = argmax_packed<typename Isa::template Lanes<4>, 4>;
  }
  return backend;
}

} // namespace
} // namespace cseval::simd
