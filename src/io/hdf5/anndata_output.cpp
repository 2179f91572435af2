#include "src/io/hdf5/anndata_output.h"

#include "src/io/hdf5/anndata.h"

namespace rankcover {

void AnnDataOutput::mark(const std::string& path, const char* type, const char* version) {
  set_text(path, kEncodingType, type);
  set_text(path, kEncodingVersion, version);
}

void AnnDataOutput::mark_csr(const std::string& path, std::uint64_t rows, std::uint64_t columns) {
  mark(path, "csr_matrix", "0.1.0");
  set_counts(path, "shape", {rows, columns});
}

void AnnDataOutput::add_mapping(const std::string& path) {
  add_group(path);
  mark(path, "dict", "0.1.0");
}

void AnnDataOutput::add_element(const std::string& path, const std::string& text) {
  add_text(path, text);
  mark(path, "string", "0.2.0");
}

void AnnDataOutput::add_element(const std::string& path, std::uint64_t count) {
  add_count(path, count);
  mark(path, "numeric-scalar", "0.2.0");
}

void AnnDataOutput::add_names(const std::string& path, std::uint64_t count,
                              const std::function<std::string(std::uint64_t)>& name) {
  constexpr std::uint64_t kBatch = 1 << 16;
  add_strings(path, count);
  mark(path, "string-array", "0.2.0");
  for (std::uint64_t first = 0; first < count; first += kBatch) {
    Names names;
    for (std::uint64_t i = first; i < std::min(count, first + kBatch); ++i) names.push_back(name(i));
    write(path, first, names);
  }
}

void AnnDataOutput::add_frame(const std::string& path, std::uint64_t rows,
                              const std::function<std::string(std::uint64_t)>& name) {
  add_group(path);
  mark(path, "dataframe", "0.2.0");
  set_text(path, "_index", "_index");
  set_counts(path, "column-order", {});
  add_names(path + "/_index", rows, name);
}

}  // namespace rankcover
