#include "array_overlap.hpp"

#include "overlap_counter.hpp"
#include "row_bands.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace cseval {
namespace {

constexpr std::size_t band_pixels = std::size_t{1} << 16;

// Runs `work`, and puts `name` in front of the message of any std::invalid_argument that it throws.
template <class Work> void with_name_in_errors(const char *name, Work work) {
  try {
    work();
  } catch (const std::invalid_argument &error) {
    throw std::invalid_argument(std::string(name) + " " + error.what());
  }
}

// The work of one thread: it claims bands from the shared `next_band_start` until none is left, and
// returns their table. A band is held as a map of a single row.
OverlapTable count_bands(const FrameArrays &arrays, std::atomic<std::size_t> &next_band_start) {
  const std::size_t area = arrays.gt.width * arrays.gt.height;
  OverlapCounter counter;
  const auto empty_bands = [](std::size_t size) {
    return std::array{LabelMap(size, 1), LabelMap(size, 1), LabelMap(size, 1)};
  };
  auto bands = empty_bands(band_pixels);
  for (std::size_t first = next_band_start.fetch_add(band_pixels); first < area;
       first = next_band_start.fetch_add(band_pixels)) {
    if (area - first < band_pixels) {
      bands = empty_bands(area - first);
    }
    for (LabelMap &band : bands) {
      band.clear();
    }
    with_name_in_errors("gt", [&] { array_to_runs(arrays.gt, first, bands[0]); });
    with_name_in_errors("pred", [&] {
      if (const auto *logits = std::get_if<LogitsView>(&arrays.pred)) {
        logits_to_runs(*logits, first, bands[1]);
      } else {
        array_to_runs(std::get<ArrayView>(arrays.pred), first, bands[1]);
      }
    });
    if (arrays.instances) {
      with_name_in_errors("instances", [&] { array_to_runs(*arrays.instances, first, bands[2]); });
    }
    with_name_in_errors("the frame", [&] {
      counter.add({bands.data(), &bands[1], arrays.instances ? &bands[2] : nullptr});
    });
  }
  return counter.finish({});
}

} // namespace

OverlapTable count_array_overlaps(FrameArrays arrays, std::size_t threads) {
  with_name_in_errors("gt", [&] { check_size(arrays.gt.width, arrays.gt.height); });
  auto *const logits = std::get_if<LogitsView>(&arrays.pred);
  ArrayView &pred = logits != nullptr ? logits->plane : std::get<ArrayView>(arrays.pred);
  std::vector<ArrayView *> views{&arrays.gt, &pred};
  if (arrays.instances) {
    views.push_back(&*arrays.instances);
  }
  std::size_t pixel_bytes = logits != nullptr ? (logits->classes - 1) * pred.item_bytes : 0;
  for (const ArrayView *view : views) {
    if (view->width != arrays.gt.width || view->height != arrays.gt.height) {
      throw std::invalid_argument("the arrays differ in size");
    }
    pixel_bytes += view->item_bytes;
  }
  // The counts do not depend on the order of the pixels. If all the arrays are stored column by
  // column, transposing them lets the scan read memory in order.
  const auto is_by_column = [](const ArrayView *view) {
    return std::abs(view->row_stride) < std::abs(view->column_stride);
  };
  if (std::all_of(views.begin(), views.end(), is_by_column)) {
    for (ArrayView *view : views) {
      std::swap(view->width, view->height);
      std::swap(view->row_stride, view->column_stride);
    }
  }

  const std::size_t area = pred.width * pred.height;
  const std::size_t useful_threads =
      std::min(area * pixel_bytes / bytes_per_thread, area / band_pixels);
  std::atomic<std::size_t> next_band_start{0};
  threads = std::min(threads, useful_threads);
  if (threads <= 1) {
    return count_bands(arrays, next_band_start);
  }
  std::vector<OverlapTable> parts(threads);
  run_on_threads(threads, [&](std::size_t i) { parts[i] = count_bands(arrays, next_band_start); });
  std::vector<Overlap> rows;
  for (const OverlapTable &part : parts) {
    rows.insert(rows.end(), part.rows().begin(), part.rows().end());
  }
  return OverlapTable(std::move(rows));
}

} // namespace cseval
