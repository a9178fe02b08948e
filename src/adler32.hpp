// Puts the Adler-32 checksum together from the sums of consecutive pieces.
#pragma once

#include "simd/simd.hpp"

namespace cseval {

// The checksum of a zlib stream, built from the sums that the scan for marks yields anyway. Leaving
// it to the inflater would mean reading every byte again, which costs a sixth of a frame's time.
//
// Adler-32 keeps two numbers: for each byte, `low += byte` and then `high += low`. Over n bytes,
// the old `low` is added to `high` n times, and the byte at offset i is added n - i times. So
// `high` grows by n * (low + the sum of the bytes) - (the sum of each byte times its offset).
class Adler32 {
public:
  void append(const simd::ByteSums &sums, std::size_t size) {
    high_ = (high_ + size * (low_ + sums.bytes) - sums.weighted_bytes) % modulus;
    low_ = (low_ + sums.bytes) % modulus;
  }
  [[nodiscard]] std::uint32_t value() const {
    return static_cast<std::uint32_t>(high_ << 16 | low_);
  }

private:
  static constexpr std::uint64_t modulus = 65521;
  std::uint64_t low_ = 1;
  std::uint64_t high_ = 0;
};

} // namespace cseval
