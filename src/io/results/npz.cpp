// A graph as NumPy arrays: `indices` and `distances`, rows by k, or flat and with `indptr`. Or as the arrays
// of a SciPy CSR matrix, whose rows stay in order of distance and keep their zeros, as scikit-learn wants.
#include <array>

#include "src/core/error.h"
#include "src/io/formats/npy.h"
#include "src/io/output/staged_writer.h"
#include "src/io/output/zip_writer.h"
#include "src/io/results/array_graph.h"
#include "src/io/results/results.h"

namespace rankcover {
namespace {

class NpzWriter final : public StagedWriter {
 public:
  NpzWriter(const GraphTarget& target, bool for_scipy)
      : StagedWriter(target),
        for_scipy_(for_scipy),
        ids_(add_spool(kNpyHeaderBytes, ids_as(id_type()))),
        distances_(add_spool(kNpyHeaderBytes, values_as(kFloat64))),
        bounds_(for_scipy || !shape().k ? &add_spool(kNpyHeaderBytes + kInt64.bytes, row_ends()) : nullptr) {}

 private:
  static ZipMember member(const char* name, HiddenFile& spool, const std::string& header) {
    spool.write_at(0, header);
    spool.close();
    return {name, spool.path()};
  }

  void finish(const GraphTotals& totals) override {
    const auto sizes = bounds_ == nullptr ? std::vector{totals.rows, *shape().k} : std::vector{totals.edges};
    std::vector members{
        member("indices.npy", ids_, npy_header(id_type(), sizes)),
        member(for_scipy_ ? "data.npy" : "distances.npy", distances_, npy_header(kFloat64, sizes))};
    if (bounds_ != nullptr) {
      members.push_back(member("indptr.npy", *bounds_,
                               npy_header(kInt64, {totals.rows + 1}) + std::string(kInt64.bytes, '\0')));
    }
    if (for_scipy_) {
      const std::array matrix{totals.rows, shape().id_limit()};
      const std::string_view bytes(reinterpret_cast<const char*>(matrix.data()), sizeof matrix);
      members.push_back({"shape.npy", npy_header(kInt64, {2}).append(bytes)});
      members.push_back({"format.npy", npy_header({'S', 3}, {}) + "csr"});
    }
    write_zip(result(), members);
  }

  bool for_scipy_;
  HiddenFile& ids_;
  HiddenFile& distances_;
  HiddenFile* bounds_;
};

std::unique_ptr<GraphWriter> make_npz_writer(const GraphTarget& target) {
  return std::make_unique<NpzWriter>(target, false);
}

bool is_npz_result(const std::filesystem::path& path) {
  const ZipArchive archive{Source(path)};
  return archive.has("indices.npy") && archive.has("distances.npy");
}

std::unique_ptr<GraphReader> open_npz_graph(const std::filesystem::path& path) {
  const ZipArchive archive{Source(path)};
  const bool from_scipy = archive.has("format.npy");
  if (from_scipy && scipy_storage(archive) != "csr")
    throw InputError("{} holds a sparse matrix that is not stored by rows; save its tocsr()", archive.name());
  if (!archive.has("indices.npy"))
    throw InputError("{} is not a result: it has no array `indices`", archive.name());
  const auto if_present = [&](const std::string& name) {
    return archive.has(name + ".npy") ? std::optional(array_in_archive(archive, name)) : std::nullopt;
  };
  return open_array_graph(path, {from_scipy ? "SciPy csr" : "npz"},
                          {array_in_archive(archive, "indices"),
                           if_present(from_scipy ? "data" : "distances"), if_present("indptr")});
}

std::unique_ptr<GraphWriter> make_scipy_writer(const GraphTarget& target) {
  return std::make_unique<NpzWriter>(target, true);
}

}  // namespace

GraphFormat npz_result() {
  return {.extension = ".npz",
          .make_writer = make_npz_writer,
          .open = open_npz_graph,
          .is_result = is_npz_result,
          .size = {12, 24}};
}

GraphFormat scipy_result() {
  return {.extension = ".csr.npz",
          .make_writer = make_scipy_writer,
          .open = open_npz_graph,
          .is_result = always_a_result,
          .size = {12, 24}};
}

}  // namespace rankcover
