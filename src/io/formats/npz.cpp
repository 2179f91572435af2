// NumPy's archives as input: a dense array, or a SciPy sparse matrix.
#include <fmt/format.h>

#include <utility>

#include "src/core/error.h"
#include "src/io/formats/formats.h"
#include "src/io/formats/npy.h"
#include "src/io/input/columns.h"
#include "src/io/input/sparse_arrays.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

std::unique_ptr<Reader> open_scipy(const ZipArchive& archive, bool seekable) {
  using Storage = SparseArrays::Storage;
  const std::string storage = scipy_storage(archive);
  if (storage != "csr" && storage != "csc" && storage != "coo") {
    throw InputError("{} holds a sparse matrix stored as {}; save its tocsr()", archive.name(),
                     shown(storage));
  }
  StoredArray sizes = array_in_archive(archive, "shape");
  if (sizes.size() != 2) throw InputError("{} holds a sparse array that is not a matrix", archive.name());
  const bool by_entry = storage == "coo";
  const Storage compressed = storage == "csr" ? Storage::kByRow : Storage::kByColumn;
  return open_sparse_arrays(archive.name(), "SciPy " + storage,
                            {by_entry ? Storage::kByEntry : compressed,
                             {sizes.index(0, 0, kIndexLimit), sizes.index(1, 0, kIndexLimit)},
                             array_in_archive(archive, by_entry ? "row" : "indptr"),
                             array_in_archive(archive, by_entry ? "col" : "indices"),
                             array_in_archive(archive, "data")},
                            seekable);
}

std::string chosen_member(const ZipArchive& archive, const std::string& wanted) {
  if (wanted.empty() && archive.members().size() == 1) return archive.members()[0];
  if (archive.has(wanted + ".npy")) return wanted + ".npy";
  std::vector<std::string> arrays;
  for (const std::string& member : archive.members())
    arrays.push_back(member.substr(0, member.rfind(".npy")));
  refuse_dataset(archive.name(), wanted, arrays);
}

bool looks_like_npz(std::string_view head) {
  return head.starts_with("PK\3\4") && head.find(".npy") != std::string_view::npos;
}

std::unique_ptr<Reader> open_npz(Source source, const ReadOptions& options) {
  const bool seekable = source.seekable();
  const ZipArchive archive(std::move(source));
  if (options.dataset.empty() && archive.has("format.npy") && archive.has("shape.npy")) {
    refuse_columns(archive.name(), options.columns, "sparse rows");
    return open_scipy(archive, seekable);
  }
  return open_npy(archive.open(chosen_member(archive, options.dataset)), options);
}

}  // namespace

StoredArray array_in_archive(const ZipArchive& archive, const std::string& name) {
  Source first = archive.open(name + ".npy");
  const NpyHeader header = read_npy_header(first);
  if (header.fortran_order && header.shape.size() > 1)
    throw InputError("{} is in Fortran order; save its numpy.ascontiguousarray()", first.name());
  const auto open = [archive, name] {
    Source source = archive.open(name + ".npy");
    static_cast<void>(read_npy_header(source));
    return source;
  };
  return {open, number_type(header, first.name()), header.shape};
}

std::string scipy_storage(const ZipArchive& archive) {
  Source source = archive.open("format.npy");
  static_cast<void>(read_npy_header(source));
  std::string storage(source.peek(16));
  std::erase(storage, '\0');  // A Unicode string pads each letter.
  return storage;
}

InputFormat npz_input() {
  return {.extensions = {".npz"}, .open = open_npz, .recognise = looks_like_npz, .dataset = true};
}

}  // namespace rankcover
