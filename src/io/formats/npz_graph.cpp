// A graph as NumPy arrays: `indices` and `distances`, rows by k, or flat and with `indptr` for a radius.
#include "src/io/formats/formats.h"
#include "src/io/formats/npy.h"
#include "src/io/input/zip_archive.h"
#include "src/io/output/staged_writer.h"
#include "src/io/output/zip_writer.h"

namespace rankcover {
namespace {

constexpr const char* kIndicesName = "indices.npy";
constexpr const char* kDistancesName = "distances.npy";
constexpr const char* kIndptrName = "indptr.npy";

class NpzWriter final : public StagedWriter {
 public:
  NpzWriter(const std::filesystem::path& path, const GraphShape& shape, const std::string& token)
      : StagedWriter(path, token),
        shape_(shape),
        id_type_(shape.rows > (std::uint64_t{1} << 31) ? kInt64 : kInt32) {
    add_array(kNpyHeaderBytes);
    add_array(kNpyHeaderBytes);
    // Each row adds its end. The zero before the first comes with the header.
    if (!shape.k) add_array(kNpyHeaderBytes + kInt64.bytes);
  }

  void encode(std::size_t section, const NeighborLists& lists, std::uint64_t /*first_row*/,
              std::uint64_t first_edge, Bytes& out) const override {
    const std::span edges(lists.neighbors);
    if (section == kIndptr) {
      encode_values<std::int64_t>(lists.size(), out,
                                  [&](std::size_t row) { return first_edge + lists.offsets[row + 1]; });
    } else if (section == kDistances) {
      encode_values<double>(edges.size(), out, [&](std::size_t edge) { return edges[edge].distance; });
    } else if (id_type_ == kInt64) {
      encode_values<std::int64_t>(edges.size(), out, [&](std::size_t edge) { return edges[edge].id; });
    } else {
      encode_int32_ids(lists, out);
    }
  }

 private:
  enum Section : std::uint8_t { kIndices, kDistances, kIndptr };

  void add_array(std::uint64_t start) {
    spools_.push_back(&add_spool());
    add_section(*spools_.back(), start);
  }

  ZipMember finish_array(Section section, const char* name, const std::string& header) {
    spools_[section]->write_at(0, header);
    spools_[section]->close();
    return {name, spools_[section]->path()};
  }

  void finish(std::uint64_t edges) override {
    const auto sizes = shape_.k ? std::vector{shape_.rows, *shape_.k} : std::vector{edges};
    std::vector members{finish_array(kIndices, kIndicesName, npy_header(id_type_, sizes)),
                        finish_array(kDistances, kDistancesName, npy_header(kFloat64, sizes))};
    if (!shape_.k) {
      members.push_back(finish_array(
          kIndptr, kIndptrName, npy_header(kInt64, {shape_.rows + 1}) + std::string(kInt64.bytes, '\0')));
    }
    write_zip(result(), members);
  }

  GraphShape shape_;
  NumberType id_type_;
  std::vector<HiddenFile*> spools_;
};

std::vector<std::uint64_t> shape_of(const ZipArchive& archive, const char* member) {
  if (!archive.has(member)) return {};
  Source array = archive.open(member);
  return read_npy_header(array).shape;
}

}  // namespace

std::unique_ptr<GraphWriter> make_npz_writer(const std::filesystem::path& path, const GraphShape& shape,
                                             const std::string& token) {
  return std::make_unique<NpzWriter>(path, shape, token);
}

std::optional<GraphInfo> inspect_npz(const std::filesystem::path& path) {
  const ZipArchive archive{Source(path)};
  const std::vector<std::uint64_t> sizes = shape_of(archive, kDistancesName);
  if (sizes != shape_of(archive, kIndicesName)) return std::nullopt;
  if (sizes.size() == 2) return GraphInfo{"npz", sizes[0], sizes[1], sizes[0] * sizes[1]};
  const std::vector<std::uint64_t> indptr = shape_of(archive, kIndptrName);
  if (sizes.size() != 1 || indptr.size() != 1 || indptr[0] == 0) return std::nullopt;
  return GraphInfo{"npz", indptr[0] - 1, std::nullopt, sizes[0]};
}

}  // namespace rankcover
