// The primitives of simd.hpp, written once over the block operations that blocks.hpp describes.
//
// Both markers look for a few interesting bytes among very many dull ones: a typical row of 2,048
// pixels has about 16 runs. They work through their input in batches of up to 256 blocks (16 kB),
// and pass over each batch twice:
//
//   1. Summarize every block. This finds the busy blocks, which hold an interesting byte.
//   2. Read the busy blocks again, now from the cache, to find out which bytes those are.
//
// Only the first pass touches every byte, and none of its branches depends on their values.
//
// The rule on linkage in blocks.hpp holds here too.
#pragma once

#include "simd/argmax.hpp"
#include "simd/bilinear.hpp"
#include "simd/blocks.hpp"
#include "simd/marks.hpp"
#include "simd/simd.hpp"

namespace cseval::simd {
namespace {

// Implements ChangeMarker by comparing the pixels with themselves, shifted by one pixel:
//
//   x              1 2 3 4 5
//   pixel x        7 9 9 9 7
//   pixel x - 1    7 7 9 9 9
//   differs        0 1 0 0 1    so the marks are 2 and 5
//
// Two pixels differ exactly if one of their bytes does, so comparing bytes serves for every pixel
// size. No byte outside the `count` pixels is read.
template <class Ops, std::size_t PixelBytes>
std::size_t mark_changes(const std::uint8_t *pixels, std::size_t count, std::size_t limit,
                         std::uint32_t *marks) {
  const auto differing_bytes = [](const std::uint8_t *block) {
    return Ops::differing_bytes(block, block - PixelBytes);
  };
  const auto summarize = [pixels](std::size_t offset) {
    // A large array comes from main memory. Asking for it ahead of time keeps the memory working
    // while the caller turns the marks into runs.
    constexpr std::size_t prefetch_distance = 4096;
    prefetch(reinterpret_cast<std::uintptr_t>(pixels) + offset + prefetch_distance);
    return Ops::summarize(pixels + offset, pixels + offset - PixelBytes);
  };
  const std::size_t size = count * PixelBytes;
  std::uint32_t *next = marks;
  // If the input is too short for even one block, compare a padded copy and drop the bits that
  // belong to the padding.
  if (size < block_bytes + PixelBytes) {
    std::uint8_t padded[block_bytes + PixelBytes] = {};
    std::memcpy(padded, pixels, size);
    const std::uint64_t real_bytes = (std::uint64_t{1} << (size - PixelBytes)) - 1;
    return static_cast<std::size_t>(
        write_marks<PixelBytes>(differing_bytes(padded + PixelBytes) & real_bytes, 1, next) -
        marks);
  }

  constexpr std::size_t step = block_step<PixelBytes>;
  // A block that would reach past the end of the input is moved back to this offset.
  const std::size_t last_block = size - block_bytes;
  // Each turn handles one batch. The scan starts at the second pixel, since the first has no
  // neighbour to compare with.
  for (std::size_t at = PixelBytes; at < size && static_cast<std::size_t>(next - marks) <= limit;) {
    const std::size_t first = at;
    BusyBlocks busy; // NOLINT(*-member-init)
    // First pass: find the busy blocks, a group at a time. Only the last group can reach past the
    // end. Its blocks are moved back, and those that lie wholly past the end are masked out.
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
    // Second pass: write the marks of each busy block.
    for (const std::uint8_t *block = busy.listed, *end = busy.list();
         block != end && static_cast<std::size_t>(next - marks) <= limit; ++block) {
      const std::size_t offset = first + *block * step;
      const std::size_t start = min_size(offset, last_block);
      // If the block was moved back, the shift drops the bytes that an earlier block covered.
      next = write_marks<PixelBytes>(differing_bytes(pixels + start) >> (offset - start),
                                     static_cast<std::uint32_t>(offset / PixelBytes), next);
    }
  }
  return static_cast<std::size_t>(next - marks);
}

// Implements ResidualMarker by comparing the residuals with zero. png_runs.cpp explains why these
// marks are enough. With first_mark = 100:
//
//   filter   residuals      marks
//   Paeth    0 0 2 0 0 5    102 105
//   Up       0 3 3 0 0 0    107 108 109    (109 because it follows a residual that is not zero)
//
// Blocks that are not busy hold only zeros, which add nothing to the checksum. Summing just the
// busy blocks and the filter bytes therefore gives the sums of the whole strip.
//
// Every row starts a new group of blocks, so that a block has one filter and holds no filter byte.
// The last group of a row is read whole, and what lies past the end of the row is masked out.
template <class Ops, std::size_t PixelBytes>
std::size_t mark_residuals(const Strip &strip, std::size_t limit, std::uint32_t *marks,
                           ByteSums &result) {
  constexpr std::uint32_t step = block_step<PixelBytes>;
  constexpr std::uint8_t up_filter = 2;
  // The residuals from the start of a group to the end of its row.
  struct RowPart {
    std::uint32_t offset; // in bytes from the start of the strip
    std::uint32_t size;   // in bytes
    std::uint32_t mark;   // the number of its first pixel
    std::int32_t up_mask; // all ones if the row's filter is Up, and otherwise zero
  };
  const std::uint8_t *const lines = strip.lines;
  const std::uint32_t row_bytes = strip.width * PixelBytes;
  const std::size_t size = strip.rows * (row_bytes + 1);
  std::uint32_t *next = marks;
  typename Ops::Sums sums;
  ByteSums filter_sums{0, 0};
  // Each turn handles one batch, which may span several rows. `at` is what remains of the current
  // row.
  for (RowPart at{0, 0, strip.first_mark, 0}; at.offset < size;) {
    BusyBlocks busy; // NOLINT(*-member-init)
    RowPart groups[BusyBlocks::max_groups];
    // First pass: find the busy blocks, and remember where each group lies.
    while (at.offset < size && busy.group_count < BusyBlocks::max_groups) {
      // When a row is used up, the next byte is the filter byte of the following row.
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
    // Second pass: add each busy block to the sums, and write its marks.
    for (const std::uint8_t *listed = busy.listed, *end = busy.list(); listed != end; ++listed) {
      const RowPart &group = groups[*listed / 16];
      const std::uint32_t skipped = *listed % 16 * step;
      const std::uint32_t offset = group.offset + skipped;
      const std::size_t kept = min_size(group.size - skipped, step);
      const std::uint32_t mark = group.mark + skipped / std::uint32_t{PixelBytes};
      sums.add(lines + offset, prefix_masks.block(kept), offset);
      const std::uint64_t nonzero =
          Ops::differing_bytes(lines + offset, Zeros{}) & prefix_masks.bits[kept];
      // In an Up row, shifting the bits by one pixel adds the pixel after each marked one.
      const std::uint64_t up_bits =
          nonzero & static_cast<std::uint64_t>(std::int64_t{group.up_mask});
      next = write_marks<PixelBytes>(nonzero | up_bits << PixelBytes, mark, next);
      // The shift cannot mark the pixel after the block's last one. That mark is always written,
      // and kept only if it is needed. The next block may mark the same pixel again.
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

// Returns the sums of any bytes. It serves the rows that mark_residuals does not scan.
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

// Returns the number of zeros at the start of the bytes. It serves the empty rows of masks.
template <class Ops> std::size_t count_leading_zeros(const std::uint8_t *bytes, std::size_t size) {
  std::size_t at = 0;
  for (; at + 16 * block_bytes <= size; at += 16 * block_bytes) {
    const auto summarize = [first = bytes + at](std::size_t i) {
      return Ops::summarize(first + i * block_bytes, Zeros{});
    };
    if (const std::uint16_t busy = Ops::busy_bits(join_summaries<Ops, 16>(summarize)); busy != 0) {
      at += lowest_bit(busy) * block_bytes;
      return at + lowest_bit(Ops::differing_bytes(bytes + at, Zeros{}));
    }
  }
  while (at < size && bytes[at] == 0) {
    ++at;
  }
  return at;
}

// Instantiates every kernel for one back end. It is constexpr so that no code built for an
// instruction set runs at start-up, before dispatch.cpp has checked the processor.
template <class Ops> constexpr Backend make_backend(const char *name) noexcept {
  Backend backend{name,
                  {nullptr, mark_changes<Ops, 1>, mark_changes<Ops, 2>, mark_changes<Ops, 3>,
                   mark_changes<Ops, 4>, nullptr, nullptr, nullptr, mark_changes<Ops, 8>},
                  {nullptr, mark_residuals<Ops, 1>, mark_residuals<Ops, 2>, mark_residuals<Ops, 3>,
                   mark_residuals<Ops, 4>},
                  sum_bytes<Ops>,
                  count_leading_zeros<Ops>,
                  {},
                  {},
                  label_tile};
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
