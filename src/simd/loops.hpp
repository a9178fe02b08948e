// The primitives of simd.hpp, as loops around a back end's block operations. The rule on linkage in
// blocks.hpp holds here too.
#pragma once

#include "simd/argmax.hpp"
#include "simd/blocks.hpp"
#include "simd/marks.hpp"
#include "simd/simd.hpp"

namespace cseval::simd {
namespace {

template <class Ops, std::size_t PixelBytes>
std::size_t mark_changes(const std::uint8_t *pixels, std::size_t count, std::size_t limit,
                         std::uint32_t *marks) {
  const auto differing_bytes = [](const std::uint8_t *block) {
    return Ops::differing_bytes(block, block - PixelBytes);
  };
  const auto summarize = [pixels](std::size_t offset) {
    // Arrays come from main memory, which would idle while their marks are being used.
    constexpr std::size_t prefetch_distance = 4096;
    prefetch(reinterpret_cast<std::uintptr_t>(pixels) + offset + prefetch_distance);
    return Ops::summarize(pixels + offset, pixels + offset - PixelBytes);
  };
  const std::size_t size = count * PixelBytes;
  std::uint32_t *next = marks;
  if (size < block_bytes + PixelBytes) {
    std::uint8_t padded[block_bytes + PixelBytes] = {};
    std::memcpy(padded, pixels, size);
    const std::uint64_t real_bytes = (std::uint64_t{1} << (size - PixelBytes)) - 1;
    return static_cast<std::size_t>(
        write_marks<PixelBytes>(differing_bytes(padded + PixelBytes) & real_bytes, 1, next) -
        marks);
  }

  constexpr std::size_t step = block_step<PixelBytes>;
  const std::size_t last_block =
      size - block_bytes; // a block that would pass the end is moved here
  for (std::size_t at = PixelBytes; at < size && static_cast<std::size_t>(next - marks) <= limit;) {
    const std::size_t first = at;
    BusyBlocks busy; // NOLINT(*-member-init)
    for (; at < size && busy.group_count < BusyBlocks::max_groups; at += 16 * step) {
      const auto summarize_whole = [=](std::size_t i) { return summarize(at + i * step); };
      const auto summarize_near_end = [=](std::size_t i) {
        return summarize(min_size(at + i * step, last_block));
      };
      busy.groups[busy.group_count++] =
          at + 15 * step <= last_block
              ? Ops::busy_bits(join_summaries<Ops, 16>(summarize_whole))
              : Ops::busy_bits(join_summaries<Ops, 16>(summarize_near_end)) &
                    blocks_within<PixelBytes>(size - at);
    }
    for (const std::uint8_t *block = busy.listed, *end = busy.list();
         block != end && static_cast<std::size_t>(next - marks) <= limit; ++block) {
      const std::size_t offset = first + *block * step;
      const std::size_t start = min_size(offset, last_block);
      next = write_marks<PixelBytes>(differing_bytes(pixels + start) >> (offset - start),
                                     static_cast<std::uint32_t>(offset / PixelBytes), next);
    }
  }
  return static_cast<std::size_t>(next - marks);
}

template <class Ops, std::size_t PixelBytes>
std::size_t mark_residuals(const Strip &strip, std::size_t limit, std::uint32_t *marks,
                           ByteSums &result) {
  constexpr std::uint32_t step = block_step<PixelBytes>;
  constexpr std::uint8_t up_filter = 2;
  struct RowPart {
    std::uint32_t offset;
    std::uint32_t size; // up to the end of its row
    std::uint32_t mark;
    std::int32_t up_mask;
  };
  const std::uint8_t *const lines = strip.lines;
  const std::uint32_t row_bytes = strip.width * PixelBytes;
  const std::size_t size = strip.rows * (row_bytes + 1);
  std::uint32_t *next = marks;
  typename Ops::Sums sums;
  ByteSums filter_sums{0, 0};
  for (RowPart at{0, 0, strip.first_mark, 0}; at.offset < size;) {
    BusyBlocks busy; // NOLINT(*-member-init)
    RowPart groups[BusyBlocks::max_groups];
    while (at.offset < size && busy.group_count < BusyBlocks::max_groups) {
      if (at.size == 0) {
        const std::uint8_t filter = lines[at.offset];
        filter_sums.bytes += filter;
        filter_sums.weighted_bytes += std::uint64_t{at.offset} * filter;
        at = {at.offset + 1, row_bytes, at.mark, -static_cast<std::int32_t>(filter == up_filter)};
      }
      const std::uint8_t *const first = lines + at.offset;
      const auto summarize = [first](std::size_t i) {
        return Ops::summarize(first + i * step, Zeros{});
      };
      groups[busy.group_count] = at;
      busy.groups[busy.group_count++] =
          Ops::busy_bits(join_summaries<Ops, 16>(summarize)) & blocks_within<PixelBytes>(at.size);
      const auto taken = static_cast<std::uint32_t>(min_size(at.size, 16 * step));
      at = {at.offset + taken, at.size - taken, at.mark + taken / std::uint32_t{PixelBytes},
            at.up_mask};
    }
    // Three short loops: the processor overlaps their turns far better than those of one long one.
    const auto count = static_cast<std::size_t>(busy.list() - busy.listed);
    RowPart blocks[16 * BusyBlocks::max_groups];
    for (std::size_t i = 0; i < count; ++i) {
      const RowPart &group = groups[busy.listed[i] / 16];
      const std::uint32_t skipped = busy.listed[i] % 16 * step;
      blocks[i] = {group.offset + skipped,
                   static_cast<std::uint32_t>(min_size(group.size - skipped, step)),
                   group.mark + skipped / std::uint32_t{PixelBytes}, group.up_mask};
    }
    std::uint64_t nonzero[16 * BusyBlocks::max_groups];
    for (std::size_t i = 0; i < count; ++i) {
      const RowPart &block = blocks[i];
      sums.add(lines + block.offset, prefix_masks.block(block.size), block.offset);
      nonzero[i] =
          Ops::differing_bytes(lines + block.offset, Zeros{}) & prefix_masks.bits[block.size];
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t up_bits =
          nonzero[i] & static_cast<std::uint64_t>(std::int64_t{blocks[i].up_mask});
      const std::uint32_t mark = blocks[i].mark;
      next = write_marks<PixelBytes>(nonzero[i] | up_bits << PixelBytes, mark, next);
      *next = mark + step / PixelBytes;
      next += static_cast<std::size_t>(up_bits >> (step - PixelBytes) != 0);
      if (next > marks + limit) {
        return limit + 1;
      }
    }
  }
  const ByteSums total = sums.total();
  result.bytes = total.bytes + filter_sums.bytes;
  result.weighted_bytes = total.weighted_bytes + filter_sums.weighted_bytes;
  return static_cast<std::size_t>(next - marks);
}

template <class Ops> ByteSums sum_bytes(const std::uint8_t *bytes, std::size_t size) {
  typename Ops::Sums sums;
  std::uint32_t offset = 0;
  for (; offset + block_bytes <= size; offset += block_bytes) {
    sums.add(bytes + offset, prefix_masks.block(block_bytes), offset);
  }
  ByteSums total = sums.total();
  for (; offset < size; ++offset) {
    total.bytes += bytes[offset];
    total.weighted_bytes += std::uint64_t{offset} * bytes[offset];
  }
  return total;
}

template <class Ops> constexpr Backend make_backend(const char *name) noexcept {
  Backend backend{name,
                  {nullptr, mark_changes<Ops, 1>, mark_changes<Ops, 2>, mark_changes<Ops, 3>,
                   mark_changes<Ops, 4>, nullptr, nullptr, nullptr, mark_changes<Ops, 8>},
                  {nullptr, mark_residuals<Ops, 1>, mark_residuals<Ops, 2>, mark_residuals<Ops, 3>,
                   mark_residuals<Ops, 4>},
                  sum_bytes<Ops>,
                  {},
                  {}};
  backend.argmax_planes[2] = argmax_planes<std::int16_t>;
  backend.argmax_planes[4] = argmax_planes<std::int32_t>;
  backend.argmax_planes[8] = argmax_planes<std::int64_t>;
  if constexpr (Ops::has_lanes) {
    backend.argmax_packed[2] = argmax_packed<typename Ops::template Lanes<2>, 2>;
    backend.argmax_packed[4] = argmax_packed<typename Ops::template Lanes<4>, 4>;
  }
  return backend;
}

} // namespace
} // namespace cseval::simd
