// big-ann's ground truth. For k neighbours: rows, k, all ids, all distances. For a radius: rows, edges, each
// row's count, all ids, all distances. Everything takes four bytes. Other tools may leave out the distances.
#include <algorithm>
#include <array>
#include <limits>

#include "src/core/error.h"
#include "src/io/input/matrix_reader.h"
#include "src/io/output/staged_writer.h"
#include "src/io/results/array_graph.h"
#include "src/io/results/results.h"

namespace rankcover {
namespace {

constexpr std::uint64_t kHeaderBytes = 8;
constexpr std::uint64_t kValueBytes = 4;
constexpr std::uint64_t kLargestCount = std::numeric_limits<std::int32_t>::max();

class IbinWriter final : public StagedWriter {
 public:
  explicit IbinWriter(const GraphTarget& target) : StagedWriter(target) {
    check_counts(shape().rows.value_or(0), shape().k.value_or(0));
    std::optional<std::uint64_t> edges;
    if (shape().rows && shape().k) edges = *shape().rows * *shape().k;
    if (!shape().k) {
      add_block(shape().rows, [this](const GraphBatch& batch, Bytes& out) {
        check_counts(0, batch.first_edge + batch.lists.neighbors.size());
        encode_values<std::int32_t>(batch.lists.size(), out,
                                    [&](std::size_t row) { return batch.lists[row].size(); });
      });
    }
    add_block(edges, ids_as(kInt32));
    add_block(edges, values_as(kFloat32));
  }

 private:
  void check_counts(std::uint64_t rows, std::uint64_t count) const {
    if (rows > kLargestCount) refuse("more than 2^31 - 1 rows");
    if (count > kLargestCount) refuse("more than 2^31 - 1 edges");
  }

  // The blocks after one of unknown size wait in spools.
  void add_block(std::optional<std::uint64_t> values, Encode encode) {
    if (!next_start_) return spools_.push_back(&add_spool(0, std::move(encode)));
    add_section(*next_start_, std::move(encode));
    next_start_ = values ? std::optional(*next_start_ + *values * kValueBytes) : std::nullopt;
  }

  void finish(const GraphTotals& totals) override {
    check_counts(totals.rows, 0);
    const std::array header{static_cast<std::uint32_t>(totals.rows),
                            static_cast<std::uint32_t>(shape().k.value_or(totals.edges))};
    result().write_at(0, std::as_bytes(std::span(header)));
    const std::uint64_t placed = (shape().k ? 0 : totals.rows) + (2 - spools_.size()) * totals.edges;
    std::uint64_t end = kHeaderBytes + placed * kValueBytes;
    for (HiddenFile* spool : spools_) {
      spool->close();
      end += result().copy_from(Source(spool->path()), end);
    }
  }

  std::optional<std::uint64_t> next_start_ = kHeaderBytes;
  std::vector<HiddenFile*> spools_;
};

struct IbinHeader {
  std::uint64_t rows;
  std::uint64_t count;
  std::uint64_t values;  // That follow it.
};

IbinHeader read_ibin_header(const std::filesystem::path& path) {
  Source source(path);
  if (!source.seekable()) throw InputError("cannot read {} as a result: decompress it first", source.name());
  const char* bytes = take_header(source, kHeaderBytes).data();
  const IbinHeader header{load<std::uint32_t>(bytes), load<std::uint32_t>(bytes + kValueBytes),
                          (source.size() - kHeaderBytes) / kValueBytes};
  if (std::max(header.rows, header.count) > kLargestCount || source.size() % kValueBytes != 0)
    throw InputError("{} is cut short, or not an .ibin file", source.name());
  return header;
}

// Nothing unless the file has the layout for a radius.
std::optional<StoredArray> bounds_from_counts(const std::filesystem::path& path, const IbinHeader& header) {
  if (header.values != header.rows + 2 * header.count) return std::nullopt;
  StoredArray counts = array_in_file(path, kHeaderBytes, {'u', 4}, header.rows);
  Buffer<std::uint64_t> bounds{0};
  for (std::uint64_t row = 0; row < header.rows; ++row)
    bounds.push_back(bounds.back() + static_cast<std::uint64_t>(counts[row]));
  if (bounds.back() != header.count) return std::nullopt;
  const Source held(path.string(), values_of<char>(std::as_bytes(std::span(bounds))));
  return StoredArray([held] { return Source(held); }, kInt64, {bounds.size()});
}

std::unique_ptr<GraphWriter> make_ibin_writer(const GraphTarget& target) {
  return std::make_unique<IbinWriter>(target);
}

// Without distances it is a matrix of integers like any other.
bool is_ibin_result(const std::filesystem::path& path) {
  if (!Source(path).seekable()) return false;
  const IbinHeader header = read_ibin_header(path);
  return header.values == 2 * header.rows * header.count || bounds_from_counts(path, header);
}

std::unique_ptr<GraphReader> open_ibin_graph(const std::filesystem::path& path) {
  const IbinHeader header = read_ibin_header(path);
  const auto [rows, count, values] = header;
  const auto block = [&](std::uint64_t first, NumberType type, std::uint64_t size) {
    return array_in_file(path, kHeaderBytes + first * kValueBytes, type, size);
  };
  const std::uint64_t edges = rows * count;
  if (values == 2 * edges)
    return open_array_graph(path, {"ibin", rows, count},
                            {block(0, kInt32, edges), block(edges, kFloat32, edges)});
  if (auto bounds = bounds_from_counts(path, header)) {
    return open_array_graph(
        path, {"ibin"},
        {block(rows, kInt32, count), block(rows + count, kFloat32, count), std::move(bounds)});
  }
  if (values == edges) return open_array_graph(path, {"ibin", rows, count}, {block(0, kInt32, edges)});
  throw InputError(
      "{} is cut short or too long: its header promises {} rows of {} ids, but {} values follow it",
      path.string(), rows, count, values);
}

}  // namespace

GraphFormat ibin_result() {
  return {.extension = ".ibin",
          .make_writer = make_ibin_writer,
          .open = open_ibin_graph,
          .is_result = is_ibin_result,
          .size = {8, 8},
          .traits = {.float32 = true},
          .most_radius_edges = 0x1p31};
}

}  // namespace rankcover
