#include "row_bands.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <system_error>

namespace cseval {
namespace {

// Borders gather in the middle rows of a street, so equal shares of the rows would not be equal
// shares of the work.
constexpr std::size_t bands_per_thread = 4;

void append_band(LabelMap &map, std::uint32_t start, const LabelMap &band) {
  for (const Run *run = band.runs(); run != band.runs() + band.run_count(); ++run) {
    if (band.is_dense(run->value)) {
      std::copy(band.dense_pixels() + run->start, band.dense_pixels() + run[1].start,
                map.append_dense(start + run->start));
    } else {
      Run *const next = map.reserve_runs(1);
      *next = {start + run->start, run->value};
      map.commit_runs(next + 1);
    }
  }
}

} // namespace

void run_on_threads(std::size_t threads, const std::function<void(std::size_t)> &work) {
  // A future waits for its thread when it is destroyed, so no thread outlives an exception.
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < threads; ++i) {
    try {
      helpers.push_back(std::async(std::launch::async, work, i));
    } catch (const std::system_error &) {
      break;
    }
  }
  work(0);
  for (auto &helper : helpers) {
    helper.get();
  }
}

LabelMap map_from_bands(std::size_t width, std::size_t height, std::size_t threads,
                        const BandFiller &fill) {
  LabelMap map(width, height);
  threads = std::min(threads, height / bands_per_thread);
  if (threads <= 1) {
    fill(0, map);
    return map;
  }
  const std::size_t count = threads * bands_per_thread;
  const auto first_row = [=](std::size_t band) { return band * height / count; };
  std::vector<LabelMap> bands;
  bands.reserve(count);
  for (std::size_t band = 0; band < count; ++band) {
    bands.emplace_back(width, first_row(band + 1) - first_row(band));
  }
  std::atomic<std::size_t> next_band{0};
  run_on_threads(threads, [&](std::size_t) {
    for (std::size_t band = next_band++; band < count; band = next_band++) {
      fill(first_row(band), bands[band]);
    }
  });
  std::size_t runs = 0;
  for (const LabelMap &band : bands) {
    runs += band.run_count();
  }
  map.reserve_runs(runs);
  for (std::size_t band = 0; band < count; ++band) {
    append_band(map, static_cast<std::uint32_t>(first_row(band) * width), bands[band]);
  }
  map.finish();
  return map;
}

} // namespace cseval
