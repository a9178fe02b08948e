// Finds out which back ends the processor can run, and keeps track of the active one.
#include "simd/simd.hpp"

#include <atomic>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#if defined(CSEVAL_X86) && defined(_MSC_VER)
#include <intrin.h>
#endif

namespace cseval::simd {
namespace {

#ifdef CSEVAL_X86
// Checks for the instruction sets that avx2.cpp is compiled with.
bool runs_avx2() {
#ifdef _MSC_VER
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  constexpr int bmi_avx2_bmi2 = (1 << 3) | (1 << 5) | (1 << 8);
  // AVX2 is usable only if the operating system saves the 256-bit registers when it switches tasks.
  const bool system_saves_ymm = (basic[2] & (1 << 27)) != 0 && (_xgetbv(0) & 6) == 6;
  return system_saves_ymm && (extended[1] & bmi_avx2_bmi2) == bmi_avx2_bmi2;
#else
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#endif
}

// Checks for the further instruction sets that avx512.cpp is compiled with.
bool runs_avx512() {
#ifdef _MSC_VER
  int extended[4];
  __cpuidex(extended, 7, 0);
  constexpr unsigned f_bw_vl = (1U << 16) | (1U << 30) | (1U << 31);
  constexpr int vbmi2 = 1 << 6;
  const bool system_saves_zmm = (_xgetbv(0) & 0xE6) == 0xE6;
  return system_saves_zmm && (extended[1] & f_bw_vl) == f_bw_vl && (extended[2] & vbmi2) != 0;
#else
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi2");
#endif
}
#endif

const std::vector<const Backend *> &supported() {
  static const auto backends = [] {
    std::vector<const Backend *> found{&scalar};
#ifdef CSEVAL_X86
    found.push_back(&sse2);
    if (runs_avx2()) {
      found.push_back(&avx2);
      if (runs_avx512()) {
        found.push_back(&avx512);
      }
    }
#elif defined(CSEVAL_ARM)
    found.push_back(&neon);
#endif
    found.push_back(nullptr);
    return found;
  }();
  return backends;
}

std::atomic<const Backend *> &chosen() {
  // The default is the fastest back end, which is the last entry before the null pointer.
  static std::atomic<const Backend *> backend{supported()[supported().size() - 2]};
  return backend;
}

} // namespace

const Backend &active() { return *chosen().load(std::memory_order_relaxed); }

const Backend *const *available() { return supported().data(); }

void select(const char *name) {
  std::string names;
  for (const Backend *const *backend = available(); *backend != nullptr; ++backend) {
    if (std::strcmp((*backend)->name, name) == 0) {
      chosen().store(*backend, std::memory_order_relaxed);
      return;
    }
    names += std::string(names.empty() ? "" : ", ") + (*backend)->name;
  }
  throw std::invalid_argument(std::string("no vector back end '") + name +
                              "' on this processor; it has " + names);
}

} // namespace cseval::simd
