// The binding that turns the files of many frames into their overlap tables in one call.
//
// A thread that finds the GIL taken goes to sleep, and waking it takes longer than scoring a small
// image. Here the GIL is held for only a microsecond or two for each file, so threads rarely meet.
//
// It takes only the frames that need no remark. For any other it returns None, and the caller then
// reads that frame file by file, with the code that has the words for what is wrong.
#include "libdeflate.hpp"
#include "overlap_counter.hpp"
#include "png_runs.hpp"

#include <pybind11/stl/filesystem.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <thread>

namespace cseval::bindings {
namespace {

// Beside the work on a larger file, the time that Python takes does not matter.
constexpr std::size_t max_file_bytes = 1 << 18;
// Inflating an image below this size takes less time than waking a thread.
constexpr std::size_t tiny_image_bytes = 20000;

// One image of a frame. It arrives as runs, as the bytes of a file or as the path of one.
struct Image {
  const LabelMap *runs = nullptr;
  bool is_file = false;
  std::string_view bytes;
  std::filesystem::path path;
};
using Frame = std::array<Image, 3>;
using Pngs = std::array<Png, 3>; // An image that is no file has an empty one.

struct Counted {
  OverlapTable table;
  std::pair<std::uint32_t, std::uint32_t> size;
  ColorType gt_type;
  ColorType pred_type;
};

// The result points into `source`, which must stay alive.
Image image_of(py::handle source) {
  Image image;
  image.is_file = py::isinstance<py::str>(source) || py::isinstance<py::bytes>(source);
  if (py::isinstance<py::str>(source)) {
    try {
      image.path = source.cast<std::filesystem::path>();
    } catch (const py::cast_error &) {
      image.path.clear(); // No file can have this name, so the frame is not taken.
    }
  } else if (image.is_file) {
    image.bytes = source.cast<std::string_view>();
  } else if (!source.is_none()) {
    image.runs = source.cast<const LabelMap *>();
  }
  return image;
}

bool is_plain(const Png &png, bool holds_instances, bool is_mask) {
  const bool is_deep_enough = holds_instances
                                  ? png.bit_depth == 16
                                  : png.bit_depth >= 8 || png.color_type == ColorType::palette;
  // Transparency may decide what is inside a mask, but it says nothing about classes.
  const bool is_opaque = png.color_type != ColorType::rgba && png.transparency.empty();
  return is_common_form(png) && is_deep_enough && (is_opaque || !is_mask);
}

// Threads that work on tiny images would still meet at the GIL all the time. They take turns
// instead, and wait for theirs without going to sleep. A turn protects no data, so a thread that
// has waited too long simply goes ahead.
class Turn {
public:
  explicit Turn(bool is_wanted) : is_wanted_(is_wanted) {
    constexpr int patience = 300;
    for (int i = 0; is_wanted && i < patience && is_taken().exchange(true); ++i) {
      std::this_thread::yield();
    }
  }
  Turn(const Turn &) = delete;
  Turn &operator=(const Turn &) = delete;
  Turn(Turn &&) = delete;
  Turn &operator=(Turn &&) = delete;
  ~Turn() {
    if (is_wanted_) {
      is_taken() = false;
    }
  }

private:
  static std::atomic<bool> &is_taken() {
    static std::atomic<bool> flag{false};
    return flag;
  }
  bool is_wanted_;
};

class FrameCounter {
public:
  FrameCounter(py::function crc32, py::function inflate, bool counts_masks)
      : crc32_(std::move(crc32)), inflate_(std::move(inflate)), counts_masks_(counts_masks) {}

  std::optional<Counted> count(const Frame &frame, const ReleasedGil &released) {
    try {
      return count_or_throw(frame, released);
    } catch (const std::invalid_argument &) {
      counter_ = {};
    } catch (const py::error_already_set &error) {
      // Damaged data raise an error of the `deflate` package. Ctrl-C must not be swallowed with it.
      const HeldGil held(released);
      if (!error.matches(PyExc_Exception)) {
        throw;
      }
    }
    return std::nullopt;
  }

private:
  using Files = std::array<std::string_view, 3>;

  std::optional<Counted> count_or_throw(const Frame &frame, const ReleasedGil &released) {
    Files files;
    for (std::size_t i = 0; i < frame.size(); ++i) {
      files[i] = frame[i].path.empty() ? frame[i].bytes : read(frame[i].path, buffers_[i]);
    }
    Layers layers{frame[0].runs, frame[1].runs, frame[2].runs};
    std::array<std::optional<LabelMap>, 3> decoded;
    Pngs pngs;
    {
      const Turn turn(true);
      const HeldGil held(released);
      if (!parse(frame, files, pngs)) {
        return std::nullopt;
      }
    }
    // The largest image comes first, so that the others can reuse its memory.
    std::array<std::size_t, 3> order{0, 1, 2};
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return pngs[a].scanline_bytes() > pngs[b].scanline_bytes();
    });
    for (const std::size_t i : order) {
      if (frame[i].is_file) {
        std::optional<LabelMap> &map = decoded[i] = decode(pngs[i], released);
        if (!map) {
          return std::nullopt;
        }
        layers[i] = &*map;
      }
    }
    if (layers[0] == nullptr || layers[1] == nullptr) {
      return std::nullopt;
    }
    OverlapTable table =
        counts_masks_ ? counter_.count_mask(*layers[0], *layers[1]) : counter_.count(layers);
    return Counted{std::move(table),
                   {layers[0]->width(), layers[0]->height()},
                   pngs[0].color_type,
                   pngs[1].color_type};
  }

  // Returns no bytes for a file that is unreadable or large. Nor for a pipe, which has no size and
  // could not be read a second time.
  std::string_view read(const std::filesystem::path &path, std::string &buffer) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error || size >= max_file_bytes) {
      return {};
    }
    buffer.resize(std::max<std::size_t>(buffer.size(), size));
    stream_.open(path, std::ios::binary);
    const auto found = stream_.read(buffer.data(), static_cast<std::streamsize>(size)).gcount();
    stream_.close();
    return {buffer.data(), static_cast<std::size_t>(found)};
  }

  // Returns whether all the files are plain, and as wide as the first image. This is found out
  // before anything is inflated, so that a frame that is not taken costs little.
  bool parse(const Frame &frame, const Files &files, Pngs &pngs) const {
    for (std::size_t i = 0; i < frame.size(); ++i) {
      if (!frame[i].is_file) {
        continue;
      }
      if (files[i].substr(0, 4) != "\x89PNG") {
        return false;
      }
      pngs[i] = parse_with(crc32_, reinterpret_cast<const std::uint8_t *>(files[i].data()),
                           files[i].size());
      const std::uint32_t width = frame[0].runs != nullptr ? frame[0].runs->width() : pngs[0].width;
      if (!is_plain(pngs[i], i == 2, counts_masks_) || pngs[i].width != width) {
        return false;
      }
    }
    return true;
  }

  std::optional<LabelMap> decode(const Png &png, const ReleasedGil &released) {
    {
      const Turn turn(png.scanline_bytes() < tiny_image_bytes);
      const HeldGil held(released);
      scanlines_.reset(); // The next image can then reuse this memory, which is in the cache.
      scanlines_.emplace(inflate_with(inflate_, png));
    }
    return decode_scanlines(png, scanlines_->data(), scanlines_->size());
  }

  py::function crc32_;
  py::function inflate_;
  bool counts_masks_;
  std::ifstream stream_;
  std::array<std::string, 3> buffers_;
  std::optional<HeldBuffer> scanlines_; // Only a thread that holds the GIL may free them.
  OverlapCounter counter_;
};

py::list count_plain_pngs(const py::iterable &sources, const py::function &crc32,
                          const py::function &inflate, bool counts_masks) {
  // Tuples cannot change, so this one keeps every image alive while the GIL is released.
  const py::tuple owners(sources);
  std::vector<Frame> frames;
  frames.reserve(owners.size());
  for (const py::handle frame : owners) {
    if (!py::isinstance<py::tuple>(frame) || py::len(frame) != 3) {
      throw py::type_error("expected a tuple of three images for each frame");
    }
    const auto images = py::reinterpret_borrow<py::tuple>(frame);
    frames.push_back({image_of(images[0]), image_of(images[1]), image_of(images[2])});
  }
  FrameCounter counter(crc32, inflate, counts_masks);
  std::vector<std::optional<Counted>> counts;
  counts.reserve(frames.size());
  {
    const ReleasedGil released;
    for (const Frame &frame : frames) {
      counts.push_back(counter.count(frame, released));
    }
  }
  py::list answers;
  for (std::optional<Counted> &each : counts) {
    if (each) {
      answers.append(py::make_tuple(std::move(each->table), each->size,
                                    static_cast<int>(each->gt_type),
                                    static_cast<int>(each->pred_type)));
    } else {
      answers.append(py::none());
    }
  }
  return answers;
}

} // namespace

void register_batches(py::module_ &module) {
  module.attr("MAX_PLAIN_FILE_BYTES") = max_file_bytes;
  module.def("count_plain_pngs", count_plain_pngs, py::arg("frames"), py::arg("crc32"),
             py::arg("inflate"), py::arg("counts_masks"));
}

} // namespace cseval::bindings
