// The best class of each pixel. Floats are compared as integers: that needs no half-precision
// instructions, and does not depend on whether the process flushes tiny numbers to zero.
#pragma once

#include "simd/marks.hpp"
#include "simd/simd.hpp"

namespace cseval::simd {
namespace {

// For contiguous classes, a back end with `has_lanes` has Lanes<Bytes>, of 2- or 4-byte integers:
//   count, Vector, load(bytes), zero(), max(a, b)
//   magnitude(bits)            without the sign bit
//   signed_like(values, bits)  negated where `bits` is negative
//   spread_max(values)         the largest lane in every lane
//   first(values)              a lane of a vector whose lanes are all equal
//   equal(a, b)                bits_per_lane bits for each lane

template <class Int>
constexpr Int magnitude_mask = static_cast<Int>(~std::uint64_t{0} >> (65 - 8 * sizeof(Int)));

template <class Int>
bool argmax_planes(const ArgmaxInput &logits, std::size_t count, std::uint16_t *classes) {
  Int best[argmax_pixels];
  Int best_class[argmax_pixels];
  for (std::size_t x = 0; x < count; ++x) {
    best[x] = -magnitude_mask<Int>;
    best_class[x] = 0;
  }
  Int largest_magnitude = 0;
  // Several planes at a time keep the memory busy. The last one may be taken again: ties lose.
  constexpr std::size_t planes_per_pass = 4;
  for (std::size_t first = 0; first < logits.classes; first += planes_per_pass) {
    const std::uint8_t *planes[planes_per_pass];
    for (std::size_t i = 0; i < planes_per_pass; ++i) {
      planes[i] =
          logits.data +
          static_cast<std::ptrdiff_t>(min_size(first + i, logits.classes - 1)) * logits.stride;
    }
    for (std::size_t x = 0; x < count; ++x) {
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
  for (std::size_t x = 0; x < count; ++x) {
    classes[x] = static_cast<std::uint16_t>(best_class[x]);
  }
  return largest_magnitude <= logits.float_format;
}

// A pixel's classes are taken in `Chunks` vectors, or in as many as they need if that is 0. The
// last vector is moved back to end with the last class.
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
    auto best = keys(0);
    for (std::size_t vector = 0; vector < vectors; ++vector) {
      largest_magnitude = Lanes::max(largest_magnitude, Lanes::magnitude(bits(vector)));
      best = vector == 0 ? best : Lanes::max(best, keys(vector));
    }
    best = Lanes::broadcast_max(best);
    if constexpr (Vectors != 0 && Vectors * Lanes::count * Lanes::bits_per_lane <= 64) {
      std::uint64_t equal = 0;
      for (std::size_t vector = 0; vector < vectors; ++vector) {
        equal |= Lanes::equal(best, keys(vector)) << start(vector) * Lanes::bits_per_lane;
      }
      classes[x] = static_cast<std::uint16_t>(lowest_bit(equal) / Lanes::bits_per_lane);
    } else {
      std::size_t found = 0;
      for (std::size_t vector = vectors; vector-- > 0;) {
        const std::uint64_t equal = Lanes::equal(best, keys(vector));
        const std::size_t here = start(vector) + lowest_bit(equal) / Lanes::bits_per_lane;
        found ^= (found ^ here) & (0 - static_cast<std::size_t>(equal != 0));
      }
      classes[x] = static_cast<std::uint16_t>(found);
    }
  }
  return Lanes::any_lane(Lanes::broadcast_max(largest_magnitude)) <= logits.float_format;
}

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
