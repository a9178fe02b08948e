// Compares the vector primitives with plain loops. Every buffer has exactly the size that simd.hpp
// asks for, so the address sanitizer checks those contracts too.
#include "pixel_runs.hpp"
#include "scenes.hpp"
#include "testing.hpp"

#include <algorithm>

namespace cseval::test {
namespace {

// Returns the lengths, in pixels, at which a kernel is most likely to go wrong: all up to two
// blocks, and those around the end of a group of 16 blocks and of a batch of 16 groups.
std::vector<std::size_t> boundary_lengths(std::size_t pixel_bytes) {
  const std::size_t block = 64 / pixel_bytes;
  std::vector<std::size_t> lengths;
  for (std::size_t length = 1; length <= 2 * block + 3; ++length) {
    lengths.push_back(length);
  }
  for (const std::size_t blocks : {15, 16, 17, 32, 256, 257}) {
    for (std::size_t length = blocks * block - 1; length <= blocks * block + 2; ++length) {
      lengths.push_back(length);
    }
  }
  return lengths;
}

// Returns bytes of which about one in `spacing` is not zero. If `spacing` is zero, all are zero.
Bytes sparse_bytes(std::size_t size, std::size_t spacing, Random &random) {
  Bytes bytes(size);
  for (std::size_t at = random.below(spacing); spacing != 0 && at < size;
       at += 1 + random.below(2 * spacing - 1)) {
    bytes[at] = random.below(2) == 0 ? random.byte() : 1U << random.below(8);
  }
  return bytes;
}

bool are_sums_of(const simd::ByteSums &sums, const std::uint8_t *bytes, std::size_t size) {
  std::uint64_t total = 0;
  std::uint64_t weighted_bytes = 0;
  for (std::size_t offset = 0; offset < size; ++offset) {
    total += bytes[offset];
    weighted_bytes += std::uint64_t{offset} * bytes[offset];
  }
  return sums.bytes == total && sums.weighted_bytes == weighted_bytes;
}

void check_changes(const std::uint8_t *pixels, std::size_t count, std::size_t pixel_bytes) {
  Values expected;
  for (std::uint32_t x = 1; x < count; ++x) {
    const std::uint8_t *pixel = pixels + x * pixel_bytes;
    if (!std::equal(pixel, pixel + pixel_bytes, pixel - pixel_bytes)) {
      expected.push_back(x);
    }
  }
  const std::size_t all = expected.size();
  for (const std::size_t limit : {no_limit, all, all - 1, all / 2, std::size_t{0}}) {
    Values marks(std::min(count, limit) + simd::mark_slack);
    const auto found = simd::active().mark_changes[pixel_bytes](pixels, count, limit, marks.data());
    if (all > limit) {
      REQUIRE(found > limit);
    } else {
      REQUIRE(found == all);
      REQUIRE(std::equal(expected.begin(), expected.end(), marks.data()));
    }
  }
}

Values plain_residual_marks(const simd::Strip &strip, const Shape &shape) {
  Values marks;
  std::uint32_t mark = strip.first_mark;
  for (std::size_t y = 0; y < shape.height; ++y) {
    const std::uint8_t *line = strip.lines + y * shape.stride();
    for (std::size_t x = 0; x < shape.width; ++x, ++mark) {
      const std::uint8_t *pixel = line + 1 + x * shape.pixel_bytes;
      if (*std::max_element(pixel, pixel + shape.pixel_bytes) != 0) {
        marks.push_back(mark);
        marks.push_back(line[0] == 2 ? mark + 1 : mark);
      }
    }
  }
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  return marks;
}

void check_residuals(const Bytes &lines, const Shape &shape, std::size_t misalignment) {
  Bytes buffer(misalignment + lines.size() + simd::strip_overread, 0xA5);
  std::copy(lines.begin(), lines.end(), &buffer[misalignment]);
  const simd::Strip strip{&buffer[misalignment], shape.height,
                          static_cast<std::uint32_t>(shape.width), 1000};
  const Values expected = plain_residual_marks(strip, shape);
  const simd::ResidualMarker marker = simd::active().mark_residuals[shape.pixel_bytes];
  const std::size_t distinct = expected.size();
  for (const std::size_t limit : {2 * distinct, distinct, distinct / 2}) {
    Values marks(limit + simd::mark_slack);
    simd::ByteSums sums{1, 1};
    const std::size_t found = marker(strip, limit, marks.data(), sums);
    if (found > limit) {
      REQUIRE(limit < 2 * distinct);
      continue;
    }
    marks.resize(found);
    marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
    REQUIRE(marks == expected);
    REQUIRE(are_sums_of(sums, lines.data(), lines.size()));
  }
}

TEST_CASE("mark_changes is right at lengths around the block boundaries") {
  Random random(1);
  for (const std::size_t pixel_bytes : {1, 2, 3, 4, 8}) {
    for (const std::size_t count : boundary_lengths(pixel_bytes)) {
      for (const std::size_t spacing : {0, 1, 9, 300}) {
        const std::size_t offset = random.below(2) * random.below(64);
        INFO("bytes ", pixel_bytes, ", count ", count, ", spacing ", spacing, ", offset ", offset);
        Bytes bytes = sparse_bytes(offset + count * pixel_bytes, spacing, random);
        const std::uint8_t background = random.byte();
        for (std::uint8_t &byte : bytes) {
          byte ^= background;
        }
        check_changes(&bytes[offset], count, pixel_bytes);
      }
    }
  }
}

TEST_CASE("markers find a lone byte anywhere") {
  for (const std::size_t pixel_bytes : {1, 2, 3, 4, 8}) {
    const Shape shape{1100 / pixel_bytes, 1, pixel_bytes};
    for (std::size_t at = 1; at < shape.stride(); ++at) {
      INFO("bytes ", pixel_bytes, ", at ", at);
      Bytes line(shape.stride());
      line[0] = 2;
      line[at] = 1U << at % 8;
      check_changes(&line[1], shape.width, pixel_bytes);
      if (pixel_bytes <= 4) {
        check_residuals(line, shape, 0);
      }
    }
  }
}

TEST_CASE("mark_residuals is right at lengths around the block boundaries") {
  Random random(2);
  for (const std::size_t pixel_bytes : {1, 2, 3, 4}) {
    for (const std::size_t width : boundary_lengths(pixel_bytes)) {
      for (const std::size_t spacing : {0, 1, 9, 300}) {
        const Shape shape{width, 1 + random.below(width < 200 ? 35 : 3), pixel_bytes};
        INFO("bytes ", pixel_bytes, ", width ", width, ", rows ", shape.height, ", spacing ",
             spacing);
        Bytes lines = sparse_bytes(shape.height * shape.stride(), spacing, random);
        for (std::size_t y = 0; y < shape.height; ++y) {
          lines[y * shape.stride()] = static_cast<std::uint8_t>(1 + random.below(4));
        }
        check_residuals(lines, shape, random.below(64));
      }
    }
  }
}

TEST_CASE("sum_bytes is right at lengths around the block boundaries") {
  Random random(3);
  REQUIRE(are_sums_of(simd::active().sum_bytes(nullptr, 0), nullptr, 0));
  for (const std::size_t size : boundary_lengths(1)) {
    for (const std::size_t offset : {0, 1, 15, 33}) {
      INFO("size ", size, ", offset ", offset);
      const Bytes bytes = sparse_bytes(offset + size, 1, random);
      REQUIRE(are_sums_of(simd::active().sum_bytes(&bytes[offset], size), &bytes[offset], size));
    }
  }
}

TEST_CASE("sums do not overflow their lanes") {
  const Bytes full((std::size_t{2} << 20) - 1, 255);
  REQUIRE(
      are_sums_of(simd::active().sum_bytes(full.data(), full.size()), full.data(), full.size()));
  const Shape widest{max_side, 1, 4};
  Bytes line(widest.stride(), 255);
  line[0] = 4;
  check_residuals(line, widest, 0);
}

TEST_CASE("an unknown back end is refused") {
  const simd::Backend *before = &simd::active();
  REQUIRE_REFUSED(simd::select("abacus"), "it has scalar");
  REQUIRE(&simd::active() == before);
}

TEST_CASE("count_leading_zeros stops at the first byte that is not zero") {
  for (const std::size_t size : {0, 1, 1023, 1024, 1025, 2100}) {
    for (std::size_t at = 0; at <= size; ++at) {
      INFO("size ", size, ", at ", at);
      Bytes bytes(size);
      for (std::size_t later = at; later < size; later += 70) {
        bytes[later] = 1U << at % 8;
      }
      REQUIRE(simd::active().count_leading_zeros(bytes.data(), size) == at);
    }
  }
}

} // namespace
} // namespace cseval::test
