// big-ann's ground truth. For k neighbours: rows, k, all ids, all distances. For a radius: rows, edges, each
// row's count, all ids, all distances. Everything takes four bytes.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "src/io/formats/formats.h"
#include "src/io/input/matrix_reader.h"
#include "src/io/output/staged_writer.h"

namespace rankcover {
namespace {

constexpr std::uint64_t kHeaderBytes = 8;
constexpr std::uint64_t kValueBytes = 4;
constexpr std::uint64_t kLargestCount = std::numeric_limits<std::int32_t>::max();

class IbinWriter final : public StagedWriter {
 public:
  IbinWriter(const std::filesystem::path& path, const GraphShape& shape, const std::string& token)
      : StagedWriter(path, token), shape_(shape) {
    if (std::max(shape.rows, shape.k.value_or(0)) > kLargestCount) refuse("more than 2^31 - 1 rows");
    if (shape.k) {
      add_section(result(), kHeaderBytes);
      add_section(result(), kHeaderBytes + shape.rows * *shape.k * kValueBytes);
    } else {
      spool_ = &add_spool();
      add_section(result(), kHeaderBytes + shape.rows * kValueBytes);
      add_section(*spool_, 0);
      add_section(result(), kHeaderBytes);
    }
  }

  void encode(std::size_t section, const NeighborLists& lists, std::uint64_t /*first_row*/,
              std::uint64_t first_edge, Bytes& out) const override {
    if (!shape_.k && first_edge + lists.neighbors.size() > kLargestCount) refuse("more than 2^31 - 1 edges");
    if (section == kIds) encode_int32_ids(lists, out);
    if (section == kDistances) encode_distances(lists, out);
    if (section == kCounts)
      encode_values<std::int32_t>(lists.size(), out, [&](std::size_t row) { return lists[row].size(); });
  }

 private:
  enum Section : std::uint8_t { kIds, kDistances, kCounts };

  void encode_distances(const NeighborLists& lists, Bytes& out) const {
    encode_values<float>(lists.neighbors.size(), out,
                         [&](std::size_t edge) { return lists.neighbors[edge].distance; });
    if (find_unusable(values_of<float>(out))) refuse("distances beyond the range of float32");
  }

  void finish(std::uint64_t edges) override {
    const std::array header{static_cast<std::uint32_t>(shape_.rows),
                            static_cast<std::uint32_t>(shape_.k.value_or(edges))};
    result().write_at(0, std::as_bytes(std::span(header)));
    if (spool_ == nullptr) return;
    spool_->close();
    Source distances(spool_->path());
    const std::uint64_t start = kHeaderBytes + (shape_.rows + edges) * kValueBytes;
    for (std::string_view bytes; !(bytes = distances.peek(kPieceBytes)).empty();
         distances.skip(bytes.size())) {
      result().write_at(start + distances.position(), bytes);
    }
  }

  GraphShape shape_;
  HiddenFile* spool_ = nullptr;
};

}  // namespace

std::unique_ptr<GraphWriter> make_ibin_writer(const std::filesystem::path& path, const GraphShape& shape,
                                              const std::string& token) {
  return std::make_unique<IbinWriter>(path, shape, token);
}

std::optional<GraphInfo> inspect_ibin(const std::filesystem::path& path) {
  Source source(path);
  if (source.size() < kHeaderBytes || source.size() % kValueBytes != 0) return std::nullopt;
  const char* header = take_header(source, kHeaderBytes).data();
  const std::uint64_t rows = load<std::uint32_t>(header);
  const std::uint64_t count = load<std::uint32_t>(header + kValueBytes);
  const std::uint64_t values = (source.size() - kHeaderBytes) / kValueBytes;
  if (std::max(rows, count) > kLargestCount) return std::nullopt;
  if (values == 2 * rows * count) return GraphInfo{"ibin", rows, count, rows * count};
  if (values == rows + 2 * count) return GraphInfo{"ibin", rows, std::nullopt, count};
  return std::nullopt;
}

}  // namespace rankcover
