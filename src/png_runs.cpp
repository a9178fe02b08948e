// Decodes PNG scanlines straight to runs, without rebuilding most of the pixels.
//
// A scanline stores residuals: each pixel minus a prediction from its neighbours to the left,
// above, and above left (the "corner"). Inside a flat region the prediction is right and the
// residual is zero, so the scanlines of a label image are almost all zeros. A pixel can differ from
// the one to its left only in these places:
//
//   Sub    Where its residual is not zero, since the prediction is the left pixel.
//   Paeth  Where its residual is not zero, or the row above starts a run. Everywhere else the
//          pixel above equals the corner, and Paeth then predicts the left pixel.
//   Up     Where its residual or the one before it is not zero, or the row above starts a run.
//          Everywhere else both pixels are copies of the same run above.
//
// A vector scan (simd::ResidualMarker) lists the places that depend on the residuals; they are
// called marks. The runs of the row above are already known. The filter is evaluated only at those
// two kinds of column and at the first one. For example, with Up:
//
//   column       0 1 2 3 4 5 6 7
//   row above    7 7 7 7 9 9 9 9    a run starts at column 4
//   residuals    0 0 2 2 0 0 0 0    the marks are 2, 3 and 4
//   evaluated    7 . 9 9 9 . . .    so this row has a run of 7 from 0 and a run of 9 from 2
//
// Some rows are decoded whole instead, and then searched for changes of value: those with the
// filters None or Average, those in or just below noise, and the top row.
#include "png_runs.hpp"

#include "adler32.hpp"
#include "hints.hpp"
#include "packed_pixels.hpp"
#include "pixel_runs.hpp"
#include "png_filters.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

namespace cseval {
namespace {

// About this many bytes of rows are scanned at once, as a strip. A scan of each row alone would run
// short loops, and the processor would mispredict the end of each.
constexpr std::size_t strip_bytes = std::size_t{1} << 14;

// Appends the runs of an image to an empty map. A row starts a new run even if its value continues,
// so that its runs can serve as the row above the next. Only dense and empty rows may not.
template <std::size_t PixelBytes> class ScanlineDecoder {
public:
  explicit ScanlineDecoder(LabelMap &map)
      : map_(map), width_(map.width()), stride_(1 + width_ * PixelBytes),
        strip_rows_(std::max<std::size_t>(1, strip_bytes / (stride_ - 1))),
        mark_limit_(strip_rows_ * width_ / 4),
        dense_limit_(PixelBytes == 1 ? width_ / 4 : no_limit),
        changes_(new std::uint32_t[width_ + simd::mark_slack]),
        marks_(new std::uint32_t[mark_limit_ + simd::mark_slack]), row_pixels_(width_ * PixelBytes),
        pixels_above_(width_ * PixelBytes) {}

  // Returns the checksum of the scanlines.
  std::uint32_t decode(const std::uint8_t *lines) {
    // The scan reads past the end of its strip, so the last rows are decoded from a padded copy.
    const std::size_t last_rows =
        std::min<std::size_t>(map_.height(), simd::strip_overread / stride_ + 1);
    const std::uint8_t *const last = lines + (map_.height() - last_rows) * stride_;
    decode_lines(lines, map_.height() - last_rows);
    std::vector<std::uint8_t> padded(last_rows * stride_ + simd::strip_overread);
    std::copy_n(last, last_rows * stride_, padded.begin());
    decode_lines(padded.data(), last_rows);
    return checksum_.value();
  }

private:
  using Pixel = PngPixel<PixelBytes>;

  static Filter filter_of(const std::uint8_t *line) {
    if (*line > static_cast<std::uint8_t>(Filter::paeth)) {
      refuse_damaged_png("a row has an unknown filter");
    }
    return static_cast<Filter>(*line);
  }

  void decode_lines(const std::uint8_t *line, std::size_t rows_left) {
    while (rows_left != 0) {
      simd::ByteSums sums{0, 0};
      std::size_t rows = decode_empty_rows(line, rows_left);
      if (rows == 0) {
        // The top row has no runs above it to follow. A row with the filter None holds pixels
        // rather than residuals, so it ends the strip. Both are decoded alone.
        const std::size_t most_rows = row_start_ == 0 ? 0 : std::min(rows_left, strip_rows_);
        while (rows < most_rows && filter_of(line + rows * stride_) != Filter::none) {
          ++rows;
        }
        sums = rows == 0 ? decode_without_marks(line, 1) : decode_strip(line, rows);
        rows = std::max<std::size_t>(rows, 1);
      }
      checksum_.append(sums, rows * stride_);
      line += rows * stride_;
      rows_left -= rows;
    }
  }

  // Decodes the rows from `line` on that are all zeros, and returns how many there are. Most rows
  // of a mask are. Their filter, None, is a zero too, so a single scan passes over them all.
  std::size_t decode_empty_rows(const std::uint8_t *line, std::size_t most_rows) {
    if ((line[0] | line[1]) != 0) {
      return 0;
    }
    const std::size_t rows = backend_.count_leading_zeros(line, most_rows * stride_) / stride_;
    if (rows == 0) {
      return 0;
    }
    Run *next = map_.reserve_runs(2);
    if (rows > 1) {
      *next++ = {row_start_, 0};
      row_start_ += static_cast<std::uint32_t>(rows - 1) * width_;
    }
    // The last of them gets a run of its own, since the next row may need it as the row above.
    *next++ = {row_start_, 0};
    map_.commit_runs(next);
    end_row(map_.run_count() - 1);
    above_is_dense_ = false;
    return rows;
  }

  // Decodes `rows` rows whole, and returns the sums of their scanlines.
  simd::ByteSums decode_without_marks(const std::uint8_t *lines, std::size_t rows) {
    const simd::ByteSums sums = backend_.sum_bytes(lines, rows * stride_);
    for (const std::uint8_t *line = lines; line != lines + rows * stride_; line += stride_) {
      const std::size_t first_run = map_.run_count();
      decode_whole_row(filter_of(line), line + 1);
      end_row(first_run);
    }
    return sums;
  }

  // Decodes `rows` rows, none of which has the filter None, and returns the sums of their
  // scanlines.
  simd::ByteSums decode_strip(const std::uint8_t *line, std::size_t rows) {
    // A noisy row is usually followed by more, so skip the scan for residuals.
    if (above_is_dense_) {
      return decode_without_marks(line, rows);
    }
    simd::ByteSums sums{0, 0};
    // The marks are numbered one row too low: a mark is the offset of the pixel above the marked
    // one. It can then be compared directly with the starts of the runs in the row above.
    const simd::Strip strip{line, rows, width_, row_start_ - width_};
    const std::size_t count =
        backend_.mark_residuals[PixelBytes](strip, mark_limit_, marks_.get(), sums);
    if (count > mark_limit_) {
      return decode_without_marks(line, rows);
    }
    // This sentinel lies beyond every row, so the loops over the marks need no other bound.
    marks_[count] = std::numeric_limits<std::uint32_t>::max();
    next_mark_ = marks_.get();
    prefetch_address_ = reinterpret_cast<std::uintptr_t>(line + rows * stride_);
    for (std::size_t row = 0; row < rows; ++row, line += stride_) {
      const std::size_t first_run = map_.run_count();
      const auto filter = static_cast<Filter>(*line);
      if (above_is_dense_ || filter == Filter::average) {
        decode_whole_row(filter, line + 1);
      } else {
        decode_row_at_marks(filter, line + 1);
      }
      end_row(first_run);
    }
    return sums;
  }

  // Decodes a row with the filter Sub, Up or Paeth. The row above must not be dense.
  void decode_row_at_marks(Filter filter, const std::uint8_t *residuals) {
    // Skip the marks left over from earlier rows, and any at the first column, which is always
    // evaluated.
    while (*next_mark_ <= row_start_ - width_) {
      ++next_mark_;
    }
    Run *next = map_.reserve_runs(width_ + 1);
    if (filter == Filter::paeth) {
      next = decode_up_or_paeth_row<Filter::paeth>(residuals, next);
    } else if (filter == Filter::up) {
      next = decode_up_or_paeth_row<Filter::up>(residuals, next);
    } else {
      next = decode_sub_row(residuals, next);
    }
    map_.commit_runs(next);
  }

  // Writes the row's runs from `next` on, and returns their end. Under Sub, every residual that is
  // not zero changes the value, so every mark starts a run.
  CSEVAL_NOINLINE Run *decode_sub_row(const std::uint8_t *residuals, Run *next) {
    const std::uint32_t start = row_start_;
    const std::uint32_t width = width_;
    const std::uint32_t *mark = next_mark_;
    std::uint32_t value = Pixel::load(residuals);
    *next++ = {start, value};
    std::uintptr_t prefetch_address = prefetch_address_;
    // The marks are numbered one row too low, so those of this row are the ones below `start`.
    for (std::uint32_t at = *mark; at < start; at = *++mark, prefetch_address += 128) {
      prefetch(prefetch_address);
      prefetch(prefetch_address + 64);
      value =
          Pixel::add(value, Pixel::load(residuals + std::size_t{at + width - start} * PixelBytes));
      *next++ = {at + width, value};
    }
    prefetch_address_ = prefetch_address;
    next_mark_ = mark;
    return next;
  }

  // Writes the row's runs from `next` on, and returns their end. The marks and the starts of the
  // runs above are both sorted, so merging them visits every column where the value can change,
  // from left to right. Between two such columns neither row changes. The values at the previous
  // one are therefore the `left` and `corner` of the next.
  template <Filter Kind>
  CSEVAL_NOINLINE Run *decode_up_or_paeth_row(const std::uint8_t *residuals, Run *next) {
    const std::uint32_t width = width_;
    const std::uint32_t start = row_start_;
    const std::uint8_t *const row_end = residuals + std::size_t{width} * PixelBytes;
    const std::uint32_t *mark = next_mark_;
    const Run *above = map_.runs() + first_run_above_;
    std::uintptr_t prefetch_address = prefetch_address_;
    std::uint32_t corner = above->value;
    std::uint32_t left = Pixel::add(corner, Pixel::load(residuals));
    // The first column has zeros to its left, so both filters predict the pixel above. Its run
    // directly follows those of the row above, and so is also the sentinel that ends the merge.
    *next++ = {start, left};
    std::uint32_t next_above = above[1].start;
    std::uint32_t marked = *mark;
    for (;;) {
      // After this step, `above` is the run that covers the column.
      const std::uint32_t at =
          merge_step_ahead(above, next_above, above[2].start, mark, marked, mark[1]);
      // `at` lies in the row above, which ends at `start`, so this is the column minus the width.
      const std::ptrdiff_t from_end = std::ptrdiff_t{at} - std::ptrdiff_t{start};
      if (from_end == 0) {
        break;
      }
      // Each turn waits for the result of the one before and leaves the memory idle, so this is a
      // good time to fetch the next strip.
      for (std::size_t line = 0; line < PixelBytes; ++line, prefetch_address += 64) {
        prefetch(prefetch_address);
      }
      std::uint32_t value = above->value;
      if constexpr (Kind == Filter::paeth) {
        value = predict(left, value, std::exchange(corner, value));
      }
      value = Pixel::add(value, Pixel::load(row_end + from_end * std::ptrdiff_t{PixelBytes}));
      // Always write a run, but keep it only if the value changed. A branch would be unpredictable.
      *next = {at + width, value};
      next = select_if_equal(value, left, next, next + 1);
      left = value;
    }
    prefetch_address_ = prefetch_address;
    next_mark_ = mark;
    return next;
  }

  // Returns Paeth's prediction. Unless three regions meet here, two of the neighbours are equal,
  // and the answer needs no arithmetic: it is `above` if left equals corner, and otherwise `left`.
  static std::uint32_t predict(std::uint32_t left, std::uint32_t above, std::uint32_t corner) {
    const std::uint32_t guess = select_if_equal(left, corner, above, left);
    // This tests with a single branch whether all three neighbours differ.
    if (CSEVAL_RARE(select_if_equal(above, corner, above, guess) != above)) {
      return Pixel::predict(left, above, corner);
    }
    return guess;
  }

  // Rebuilds every pixel of a row, as an ordinary decoder would. It appends the row as runs, or as
  // dense pixels if it changes value too often.
  void decode_whole_row(Filter filter, const std::uint8_t *residuals) {
    const std::uint8_t *pixels = residuals;
    if (filter != Filter::none) {
      if (!above_is_dense_ && filter != Filter::sub) {
        expand_above();
      }
      unfilter<PixelBytes>(filter, residuals, pixels_above_.data(), row_pixels_.data(),
                           row_pixels_.size());
      pixels = row_pixels_.data();
    }
    const bool is_still_noise =
        PixelBytes == 1 && above_is_dense_ && starts_with_noise<1>(pixels, width_);
    above_is_dense_ = is_still_noise || !append_runs<Pixel>(map_, row_start_, pixels, width_,
                                                            dense_limit_, changes_.get());
    if (above_is_dense_) {
      std::copy_n(pixels, width_, map_.append_dense(row_start_));
      std::copy_n(pixels, width_, pixels_above_.begin());
    }
  }

  // Writes the runs of the row above into `pixels_above_`. It goes from right to left, because the
  // last run has no successor yet to say where it ends.
  void expand_above() {
    std::uint8_t *const pixels = pixels_above_.data();
    std::size_t end = width_;
    for (std::size_t i = map_.run_count(); i-- > first_run_above_;) {
      const Run run = map_.runs()[i];
      const std::size_t begin = run.start - (row_start_ - width_);
      for (std::size_t x = begin; x < end; ++x) {
        Pixel::store(pixels + x * PixelBytes, run.value);
      }
      end = begin;
    }
  }

  void end_row(std::size_t first_run) {
    first_run_above_ = first_run;
    row_start_ += width_;
  }

  LabelMap &map_;
  Adler32 checksum_;
  const simd::Backend &backend_ = simd::active();
  std::uint32_t width_;
  std::uint32_t stride_; // the bytes in a scanline, with its filter byte
  std::size_t strip_rows_;
  // A strip with more marks than this is decoded whole.
  std::size_t mark_limit_;
  // A row with more changes of value than this is stored as dense pixels, which only bytes can be.
  std::size_t dense_limit_;
  std::unique_ptr<std::uint32_t[]> changes_; // the marks of a row that is decoded whole
  std::unique_ptr<std::uint32_t[]> marks_;   // the marks of the current strip
  const std::uint32_t *next_mark_ = nullptr;
  std::uintptr_t prefetch_address_ = 0;
  std::vector<std::uint8_t> row_pixels_;
  std::vector<std::uint8_t> pixels_above_;
  std::uint32_t row_start_ = 0;     // the offset of the current row's first pixel
  std::size_t first_run_above_ = 0; // the index of the first run in the row above
  // Whether the row above is in `pixels_above_` and has no runs of its own. That holds for a noisy
  // row, and for the row of zeros that PNG imagines above the image.
  bool above_is_dense_ = true;
};

template <std::size_t PixelBytes>
std::uint32_t decode_rows(LabelMap &map, const std::uint8_t *lines) {
  return ScanlineDecoder<PixelBytes>(map).decode(lines);
}

} // namespace

bool is_common_form(const Png &png) {
  const bool is_1_or_16_bit_grey =
      png.color_type == ColorType::grey && (png.bit_depth == 1 || png.bit_depth == 16);
  return !png.interlaced && !png.animated && png.has_plain_zlib_header() &&
         (is_1_or_16_bit_grey || png.color_type == ColorType::palette ||
          (png.bit_depth == 8 && png.color_type != ColorType::grey_alpha));
}

std::optional<LabelMap> decode_scanlines(const Png &png, const std::uint8_t *scanlines,
                                         std::size_t size) {
  if (!is_common_form(png) || size != png.scanline_bytes()) {
    return std::nullopt;
  }
  // Filters work on whole bytes, even where a byte holds several pixels. Such an image is decoded
  // as an image of bytes and unpacked afterwards.
  const bool is_packed = png.bit_depth < 8;
  LabelMap map(is_packed ? size / png.height - 1 : png.width, png.height);
  constexpr std::size_t usual_pixels_per_run = 128;
  map.reserve_runs(map.area() / usual_pixels_per_run);
  constexpr std::array decoders{decode_rows<1>, decode_rows<2>, decode_rows<3>, decode_rows<4>};
  if (decoders.at((png.pixel_bits() - 1) / 8)(map, scanlines) != png.stated_adler32()) {
    return std::nullopt;
  }
  map.finish();
  if (is_packed) {
    map = unpacked(map, png.width, png.bit_depth);
  }
  if (png.color_type == ColorType::palette) {
    map.set_palette(png.palette.data(), png.palette.size() / 3);
  }
  return map;
}

} // namespace cseval
