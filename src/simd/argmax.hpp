// Finds the class with the highest logit at each pixel.
//
// The floats are compared as integers. That needs no half-precision instructions, treats float16
// and bfloat16 alike, and does not depend on whether the process flushes tiny numbers to zero.
//
// It works because a float is a sign bit followed by a magnitude, and magnitudes sort in the same
// order as their bits do when read as an integer. A float's key is that integer, negated if the
// sign bit is set. Keys then sort exactly as the floats do. In float16:
//
//   float    -2.0     -1.0     -0.0     0.0      1.0      infinity
//   bits     0xC000   0xBC00   0x8000   0x0000   0x3C00   0x7C00
//   key      -16384   -15360   0        0        15360    31744
//
// Every magnitude above that of infinity is a NaN. So the kernels track the largest magnitude that
// they see, and compare it with `float_format`, the bits of infinity, once at the end.
//
// The rule on linkage in blocks.hpp holds here too.
#pragma once

#include "hints.hpp"
#include "simd/marks.hpp"
#include "simd/simd.hpp"

namespace cseval::simd {
namespace {

// All the bits of `Int` but the sign bit.
template <class Int>
constexpr Int magnitude_mask = static_cast<Int>(~std::uint64_t{0} >> (65 - 8 * sizeof(Int)));

// Implements Argmax for the planes layout; `Int` is the signed integer as wide as the floats. It
// keeps the best key and class so far for every pixel, and updates them plane by plane. The loop
// over the pixels has no branch, so the compiler vectorises it for each back end.
template <class Int>
bool argmax_planes(const ArgmaxInput &logits, std::size_t count, std::uint16_t *classes) {
  Int best[argmax_pixels];
  Int best_class[argmax_pixels]; // as wide as the keys, so that both fill the same lanes
  for (std::size_t x = 0; x < count; ++x) {
    best[x] = -magnitude_mask<Int>; // This is below the key of negative infinity.
    best_class[x] = 0;
  }
  Int largest_magnitude = 0;
  // Reading several planes at once keeps more requests to memory in flight. If fewer are left, the
  // last plane is repeated. That is harmless, since only a strictly greater key replaces the best.
  constexpr std::size_t planes_per_pass = 4;
  constexpr std::size_t step_bytes = 256;
  for (std::size_t first = 0; first < logits.classes; first += planes_per_pass) {
    const std::uint8_t *planes[planes_per_pass];
    for (std::size_t i = 0; i < planes_per_pass; ++i) {
      planes[i] =
          logits.data +
          static_cast<std::ptrdiff_t>(min_size(first + i, logits.classes - 1)) * logits.stride;
    }
    // The processor cannot foresee the jump to other planes, so the next pass's are asked for while
    // this one computes. After the last pass come the next pixels of the first planes.
    const bool is_last = first + planes_per_pass >= logits.classes;
    std::uintptr_t ahead[planes_per_pass];
    for (std::size_t i = 0; i < planes_per_pass; ++i) {
      const std::size_t next =
          min_size(is_last ? i : first + planes_per_pass + i, logits.classes - 1);
      ahead[i] = reinterpret_cast<std::uintptr_t>(logits.data + static_cast<std::ptrdiff_t>(next) *
                                                                    logits.stride) +
                 (is_last ? count * sizeof(Int) : 0);
    }
    for (std::size_t start = 0; start < count; start += step_bytes / sizeof(Int)) {
      for (const std::uintptr_t plane : ahead) {
        for (std::size_t line = 0; line < step_bytes; line += 64) {
          prefetch(plane + start * sizeof(Int) + line);
        }
      }
      const std::size_t end = min_size(start + step_bytes / sizeof(Int), count);
      for (std::size_t x = start; x < end; ++x) {
        Int value = best[x];
        Int index = best_class[x];
        for (std::size_t i = 0; i < planes_per_pass; ++i) {
          Int bits = 0;
          std::memcpy(&bits, planes[i] + x * sizeof bits, sizeof bits);
          const Int magnitude = bits & magnitude_mask<Int>;
          const Int key = bits < 0 ? static_cast<Int>(-magnitude) : magnitude;
          largest_magnitude = magnitude > largest_magnitude ? magnitude : largest_magnitude;
          index = key > value ? static_cast<Int>(first + i) : index;
          value = key > value ? key : value;
        }
        best[x] = value;
        best_class[x] = index;
      }
    }
  }
  for (std::size_t x = 0; x < count; ++x) {
    classes[x] = static_cast<std::uint16_t>(best_class[x]);
  }
  return largest_magnitude <= logits.float_format;
}

// Implements Argmax for the packed layout, one pixel at a time: it finds the largest key, and then
// the first class that has that key.
//
// A pixel's logits fill `Vectors` vectors; if `Vectors` is 0, the number is worked out at run time.
// The last vector is moved back to end with the last class, so that nothing past the pixel is read.
// With 19 classes and 8 lanes, the vectors hold the classes 0-7, 8-15 and 11-18. Seeing a class
// twice changes neither the maximum nor the first class that reaches it.
//
// A back end that sets `has_lanes` supplies `Lanes`, for vectors of 2- or 4-byte signed integers:
//
//   count                       the number of lanes in a vector
//   load(bytes), zero()         a vector from memory, and a vector of zeros
//   max(a, b)                   the larger value in each lane
//   magnitude(bits)             each lane without its sign bit
//   with_sign_of(values, bits)  `values`, negated in the lanes where `bits` is negative
//   broadcast_max(values)       the largest value, in every lane
//   any_lane(values)            the value of a vector whose lanes are all equal
//   equal(a, b)                 a word with bits_per_lane set bits for each lane where a equals b
template <class Lanes, std::size_t FloatBytes, std::size_t Vectors>
bool argmax_in_vectors(const ArgmaxInput &logits, std::size_t count, std::uint16_t *classes) {
  const std::size_t vectors =
      Vectors != 0 ? Vectors : (logits.classes + Lanes::count - 1) / Lanes::count;
  const std::size_t last_start = logits.classes - Lanes::count;
  const std::ptrdiff_t stride = logits.stride;
  const std::uint8_t *pixel = logits.data;
  auto largest_magnitude = Lanes::zero();
  for (std::size_t x = 0; x < count; ++x, pixel += stride) {
    const auto start = [=](std::size_t vector) {
      return vector + 1 < vectors ? vector * Lanes::count : last_start;
    };
    const auto bits = [=](std::size_t vector) {
      return Lanes::load(pixel + start(vector) * FloatBytes);
    };
    const auto keys = [=](std::size_t vector) {
      return Lanes::with_sign_of(Lanes::magnitude(bits(vector)), bits(vector));
    };
    // Step 1: find the largest key, and copy it to every lane.
    auto best = keys(0);
    for (std::size_t vector = 0; vector < vectors; ++vector) {
      largest_magnitude = Lanes::max(largest_magnitude, Lanes::magnitude(bits(vector)));
      best = vector == 0 ? best : Lanes::max(best, keys(vector));
    }
    best = Lanes::broadcast_max(best);
    // Step 2: find the first class with that key.
    if constexpr (Vectors != 0 && Vectors * Lanes::count * Lanes::bits_per_lane <= 64) {
      // The comparisons of all classes fit in one word, whose lowest set bit gives the answer.
      std::uint64_t equal = 0;
      for (std::size_t vector = 0; vector < vectors; ++vector) {
        equal |= Lanes::equal(best, keys(vector)) << start(vector) * Lanes::bits_per_lane;
      }
      classes[x] = static_cast<std::uint16_t>(lowest_bit(equal) / Lanes::bits_per_lane);
    } else {
      // Go through the vectors backwards, so that the first match is the last to be stored.
      std::size_t found = 0;
      for (std::size_t vector = vectors; vector-- > 0;) {
        const std::uint64_t equal = Lanes::equal(best, keys(vector));
        const std::size_t here = start(vector) + lowest_bit(equal) / Lanes::bits_per_lane;
        // This is `if (equal != 0) found = here`, without a branch to mispredict.
        found ^= (found ^ here) & (0 - static_cast<std::size_t>(equal != 0));
      }
      classes[x] = static_cast<std::uint16_t>(found);
    }
  }
  return Lanes::any_lane(Lanes::broadcast_max(largest_magnitude)) <= logits.float_format;
}

// Picks an unrolled kernel if there is one. The 19 classes of Cityscapes take 2, 3 or 5 vectors of
// 16, 8 or 4 lanes.
template <class Lanes, std::size_t FloatBytes>
bool argmax_packed(const ArgmaxInput &logits, std::size_t count, std::uint16_t *classes) {
  switch ((logits.classes + Lanes::count - 1) / Lanes::count) {
  case 2:
    return argmax_in_vectors<Lanes, FloatBytes, 2>(logits, count, classes);
  case 3:
    return argmax_in_vectors<Lanes, FloatBytes, 3>(logits, count, classes);
  case 5:
    return argmax_in_vectors<Lanes, FloatBytes, 5>(logits, count, classes);
  default:
    return argmax_in_vectors<Lanes, FloatBytes, 0>(logits, count, classes);
  }
}

} // namespace
} // namespace cseval::simd
