// Asking Linux for huge pages for the memory that images are inflated into.
#pragma once

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <cstdint>
#include <memory>

namespace cseval::bindings {

// Call this before other code allocates and fills `size` bytes on this thread.
//
// A thread's first image goes into fresh memory, and faulting that in page by page takes twice as
// long as decoding the image. Huge pages avoid that, and NumPy asks for them for the same reason.
// The buffer is not ours to allocate, so this marks a block and frees it. malloc then hands out the
// same memory again (see base/memory.py). Only speed depends on any of this.
inline void expect_large_buffer([[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2 << 20;
  thread_local std::size_t largest_so_far = huge_page;
  if (size <= largest_so_far) {
    return;
  }
  largest_so_far = size;
  // The buffer moves up as small objects settle below it. A much larger block would go straight
  // back to the system.
  std::size_t room = std::min(2 * size + huge_page, 10 * huge_page);
  const std::unique_ptr<std::uint8_t[]> block(new std::uint8_t[room]);
  void *start = block.get();
  std::align(static_cast<std::size_t>(sysconf(_SC_PAGESIZE)), 0, start, room);
  madvise(start, room, MADV_HUGEPAGE);
#endif
}

} // namespace cseval::bindings
