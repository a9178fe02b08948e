// Hints that the hot loops give to the compiler and the processor. None of them changes a result.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __GNUC__
#define CSEVAL_RARE(condition) (__builtin_expect(static_cast<long>(condition), 0) != 0)
#define CSEVAL_NOINLINE __attribute__((noinline))
#define CSEVAL_INLINE inline __attribute__((always_inline))
#define CSEVAL_INLINE_LAMBDA __attribute__((always_inline))
#define CSEVAL_UNROLL _Pragma("GCC unroll 4")
#else
#define CSEVAL_UNROLL
#define CSEVAL_INLINE_LAMBDA
#define CSEVAL_INLINE __forceinline
#define CSEVAL_RARE(condition) (condition)
#define CSEVAL_NOINLINE __declspec(noinline)
#endif

// GCC would unroll a short loop before it tries to vectorise it, and then leave it scalar.
#if defined(__GNUC__) && !defined(__clang__)
#define CSEVAL_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define CSEVAL_KEEP_LOOP
#endif

namespace cseval {

// The next four functions choose between values without a branch. On label images such a branch
// would be mispredicted half of the time. Compilers for x86 tend to emit one anyway, so the
// conditional moves are written in assembly there. The versions after #else say the same in C++.
#if defined(__GNUC__) && defined(__x86_64__)

inline std::uint32_t branchless_min(std::uint32_t a, std::uint32_t b) {
  __asm__("cmp %0, %1\n\tcmovb %1, %0" : "+r"(a) : "r"(b) : "cc");
  return a;
}

// Returns `chosen` if a equals b, and `otherwise` if not.
template <class T> T select_if_equal(std::uint32_t a, std::uint32_t b, T chosen, T otherwise) {
  __asm__("cmp %2, %1\n\tcmove %3, %0" : "+r"(otherwise) : "r"(a), "r"(b), "r"(chosen) : "cc");
  return otherwise;
}

// Makes one step in the merge of two sorted lists, whose next values are `a_head` and `b_head`.
// Returns the smaller value and advances its pointer, or both pointers if the values are equal.
template <class A, class B>
std::uint32_t merge_step(std::uint32_t a_head, A *&a, std::uint32_t b_head, B *&b) {
  __asm__("cmp %3, %0\n\tcmovbe %4, %1\n\tcmovae %5, %2\n\tcmova %3, %0"
          : "+&r"(a_head), "+&r"(a), "+&r"(b)
          : "r"(b_head), "r"(a + 1), "r"(b + 1)
          : "cc");
  return a_head;
}

// Works like merge_step, but keeps the heads in variables and refills them from `a_after` and
// `b_after`, the values that follow. Those are loaded before it is known which is needed, so a step
// never waits for memory. That pays in a loop that has no second merge to work on meanwhile.
template <class A, class B>
std::uint32_t merge_step_ahead(A *&a, std::uint32_t &a_head, const std::uint32_t &a_after, B *&b,
                               std::uint32_t &b_head, const std::uint32_t &b_after) {
  std::uint32_t smaller = a_head;
  __asm__("cmp %[b_head], %[a_head]\n\t"
          "cmova %[b_head], %[smaller]\n\t"
          "cmovbe %[a_after], %[a_head]\n\t"
          "cmovae %[b_after], %[b_head]\n\t"
          "cmovbe %[next_a], %[a]\n\t"
          "cmovae %[next_b], %[b]"
          : [smaller] "+&r"(smaller), [a_head] "+&r"(a_head), [b_head] "+&r"(b_head), [a] "+r"(a),
            [b] "+r"(b)
          : [a_after] "m"(a_after), [b_after] "m"(b_after), [next_a] "r"(a + 1), [next_b] "r"(b + 1)
          : "cc");
  return smaller;
}

#else

inline std::uint32_t branchless_min(std::uint32_t a, std::uint32_t b) { return b < a ? b : a; }

template <class T> T select_if_equal(std::uint32_t a, std::uint32_t b, T chosen, T otherwise) {
  return a == b ? chosen : otherwise;
}

template <class A, class B>
std::uint32_t merge_step(std::uint32_t a_head, A *&a, std::uint32_t b_head, B *&b) {
  a += static_cast<std::size_t>(a_head <= b_head);
  b += static_cast<std::size_t>(b_head <= a_head);
  return branchless_min(a_head, b_head);
}

template <class A, class B>
std::uint32_t merge_step_ahead(A *&a, std::uint32_t &a_head, const std::uint32_t &a_after, B *&b,
                               std::uint32_t &b_head, const std::uint32_t &b_after) {
  const std::uint32_t smaller = branchless_min(a_head, b_head);
  a += static_cast<std::size_t>(a_head == smaller);
  b += static_cast<std::size_t>(b_head == smaller);
  a_head = select_if_equal(a_head, smaller, a_after, a_head);
  b_head = select_if_equal(b_head, smaller, b_after, b_head);
  return smaller;
}

#endif

// Asks the processor to start loading an address into its cache. The address need not be valid. The
// function is static because of the rule on linkage in simd/blocks.hpp.
static inline void prefetch([[maybe_unused]] std::uintptr_t address) {
#ifdef __GNUC__
  __builtin_prefetch(reinterpret_cast<const void *>(address)); // NOLINT(*-no-int-to-ptr)
#endif
}

} // namespace cseval
