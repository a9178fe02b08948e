// The vector primitives, chosen once at run time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cseval::simd {

// A marker may write this many entries past the ones that it reports.
constexpr std::size_t mark_slack = 72;

// Writes to `marks`, in rising order, each x in [1, count) whose pixel differs from the one
// before, and returns how many there are. If there are more than `limit`, it may stop early: the
// result is then some number above `limit` and `marks` is unspecified. `marks` holds mark_slack
// entries more than the lesser of `count` and `limit`.
using ChangeMarker = std::size_t (*)(const std::uint8_t *pixels, std::size_t count,
                                     std::size_t limit, std::uint32_t *marks);

// What a stretch of bytes adds to an Adler-32 checksum. Zeros add nothing. Stretches stay under
// 2 MB, or the vector lanes would overflow.
struct ByteSums {
  std::uint64_t bytes;
  std::uint64_t weighted_bytes; // each byte times its offset
};

// Rows of a PNG file: each a filter byte and `width` pixels of residuals.
struct Strip {
  const std::uint8_t *lines;
  std::size_t rows;
  std::uint32_t width;
  std::uint32_t first_mark; // the number of the first pixel; the others count on from it
};

// A residual marker reads, and ignores, up to this many bytes past a strip.
constexpr std::size_t strip_overread = 1024;

// Marks each pixel that is not zero and, in a row filtered by Up, the pixel after it, which may so
// be marked twice. Otherwise like a Marker, but `marks` always holds mark_slack entries more than
// `limit`. Unless it stops early, it sums the strip's bytes too.
using ResidualMarker = std::size_t (*)(const Strip &strip, std::size_t limit, std::uint32_t *marks,
                                       ByteSums &sums);

// Floats of one size. `stride` is the bytes from class to class for planes, whose pixels are
// contiguous, and from pixel to pixel where the classes are packed.
struct ArgmaxInput {
  const std::uint8_t *data;
  std::ptrdiff_t stride;
  std::size_t classes;
  std::int64_t float_format;
};
constexpr std::size_t argmax_pixels = 2048;
constexpr std::size_t min_packed_bytes = 32; // a pixel's classes must fill the widest vector

// Writes the first best class of up to argmax_pixels pixels. Returns false if there is a NaN.
using Argmax = bool (*)(const ArgmaxInput &logits, std::size_t count, std::uint16_t *classes);

// Tables are indexed by the bytes in a pixel or a float; sizes that never occur are null.
struct Backend {
  const char *name;
  ChangeMarker mark_changes[9];
  ResidualMarker mark_residuals[5];
  ByteSums (*sum_bytes)(const std::uint8_t *bytes, std::size_t size);
  Argmax argmax_planes[9];
  Argmax argmax_packed[9]; // null without vector instructions
};

const Backend &active();

// The back ends that this processor can run, slowest first, ending with a null pointer.
const Backend *const *available();

// Throws std::invalid_argument if `name` is not available.
void select(const char *name);

extern const Backend scalar;
extern const Backend sse2;
extern const Backend avx2;
extern const Backend neon;

} // namespace cseval::simd
