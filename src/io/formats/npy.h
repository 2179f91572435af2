// NumPy arrays, alone in a file or inside an archive.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/io/input/stored_array.h"
#include "src/io/input/zip_archive.h"
#include "src/io/reader.h"

namespace rankcover {

struct NpyHeader {
  std::string descr;
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
};

// Leaves the source at the first value.
[[nodiscard]] NpyHeader read_npy_header(Source& source);
// Refuses an array of anything but real numbers.
[[nodiscard]] NumberType number_type(const NpyHeader& header, const std::string& file);

[[nodiscard]] std::unique_ptr<Reader> open_npy(Source source, const ReadOptions& options);

// `name` is without .npy.
[[nodiscard]] StoredArray array_in_archive(const ZipArchive& archive, const std::string& name);
// How SciPy stored its matrix in the archive, such as "csr".
[[nodiscard]] std::string scipy_storage(const ZipArchive& archive);

// Our headers have one length, so values can be written before the shape is known.
inline constexpr std::size_t kNpyHeaderBytes = 128;
[[nodiscard]] std::string npy_header(NumberType type, const std::vector<std::uint64_t>& shape);

}  // namespace rankcover
