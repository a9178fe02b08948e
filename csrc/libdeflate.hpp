// libdeflate is reached through the functions of Python's `deflate` package, which the caller
// passes in. Both calls here need the GIL, but inflating releases it while it works.
#pragma once

#include "bindings.hpp"
#include "huge_pages.hpp"
#include "png_chunks.hpp"

namespace cseval::bindings {

// Lends bytes to Python without a copy. The function that receives the view must not keep it.
inline py::memoryview memoryview_of(const std::uint8_t *bytes, std::size_t size) {
  return py::memoryview::from_memory(bytes, static_cast<py::ssize_t>(size));
}

inline Png parse_with(const py::function &crc32, const std::uint8_t *file, std::size_t size) {
  return parse_png(file, size, [&](const std::uint8_t *chunk, std::size_t chunk_size) {
    return crc32(memoryview_of(chunk, chunk_size)).cast<std::uint32_t>();
  });
}

// Returns the scanlines. Their checksum is left to decode_scanlines.
inline py::object inflate_with(const py::function &inflate, const Png &png) {
  expect_large_buffer(png.scanline_bytes());
  const std::size_t header = Png::zlib_header_bytes;
  const py::tuple arguments = py::make_tuple(
      memoryview_of(png.stream.data() + header, png.stream.size() - header), png.scanline_bytes());
  PyObject *const scanlines =
      unless_shutting_down([&] { return PyObject_CallObject(inflate.ptr(), arguments.ptr()); });
  if (scanlines == nullptr) {
    throw py::error_already_set();
  }
  return py::reinterpret_steal<py::object>(scanlines);
}

} // namespace cseval::bindings
