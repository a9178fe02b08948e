// What the Python bindings share. Each topic has one function that registers its names. A binding
// checks its buffers, releases the GIL for long work, calls the library and wraps the result.
#pragma once

#include "array_runs.hpp"
#include "gil.hpp"

#include <pybind11/pybind11.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cseval::bindings {

namespace py = pybind11;

void register_arrays(py::module_ &module);
void register_batches(py::module_ &module);
void register_boundaries(py::module_ &module);
void register_curves(py::module_ &module);
void register_images(py::module_ &module);
void register_masks(py::module_ &module);
void register_tables(py::module_ &module);

// The contiguous bytes of a Python object. While this exists, Python can neither free nor resize
// them, so they may be read without the GIL.
class HeldBuffer {
public:
  explicit HeldBuffer(const py::buffer &buffer) {
    if (PyObject_GetBuffer(buffer.ptr(), &view_, PyBUF_SIMPLE) != 0) {
      throw py::error_already_set();
    }
  }
  HeldBuffer(const HeldBuffer &) = delete;
  HeldBuffer &operator=(const HeldBuffer &) = delete;
  HeldBuffer(HeldBuffer &&) = delete;
  HeldBuffer &operator=(HeldBuffer &&) = delete;
  ~HeldBuffer() { PyBuffer_Release(&view_); }

  [[nodiscard]] const std::uint8_t *data() const { return static_cast<std::uint8_t *>(view_.buf); }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(view_.len); }

private:
  Py_buffer view_{};
};

template <class Item> py::bytes to_bytes(const std::vector<Item> &items) {
  return {reinterpret_cast<const char *>(items.data()), items.size() * sizeof(Item)};
}

// Returns a view that is valid as long as `buffer` is. Raises TypeError unless the buffer is a
// two-dimensional array of integers or booleans in native byte order.
ArrayView view_of(const py::buffer_info &buffer);

} // namespace cseval::bindings
