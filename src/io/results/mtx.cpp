// A graph as a Matrix Market matrix of distances, whose rows and columns count from 1.
#include "src/core/error.h"
#include "src/io/formats/matrix_market.h"
#include "src/io/output/staged_writer.h"
#include "src/io/results/edge_lines.h"
#include "src/io/results/results.h"

namespace rankcover {
namespace {

constexpr EdgeDialect kMtxDialect{.separator = ' ', .first_id = 1};
constexpr std::string_view kMtxOpening =
    "%%MatrixMarket matrix coordinate real general\n% Distances to neighbours, from rankcover";
// The comment is padded, so that entries can be written before their number is known.
constexpr std::size_t kMtxHeaderBytes = kMtxOpening.size() + 64;

class MtxWriter final : public StagedWriter {
 public:
  explicit MtxWriter(const GraphTarget& target) : StagedWriter(target) {
    add_section(kMtxHeaderBytes,
                [](const GraphBatch& batch, Bytes& out) { encode_edge_lines(batch, kMtxDialect, out); });
  }

 private:
  void finish(const GraphTotals& totals) override {
    const std::string sizes = fmt::format("\n{} {} {}\n", totals.rows, shape().id_limit(), totals.edges);
    result().write_at(0, fmt::format("{:<{}}{}", kMtxOpening, kMtxHeaderBytes - sizes.size(), sizes));
  }
};

std::unique_ptr<GraphWriter> make_mtx_writer(const GraphTarget& target) {
  return std::make_unique<MtxWriter>(target);
}

bool is_mtx_result(const std::filesystem::path& path) {
  return Source(path).peek(kMtxOpening.size()) == kMtxOpening;
}

std::unique_ptr<GraphReader> open_mtx_graph(const std::filesystem::path& path) {
  return open_edge_lines(path, "Matrix Market", kMtxDialect, [](Source& source) {
    const MarketHeader header = read_market_header(source);
    if (header.dense || header.mirror != 0)
      throw InputError("{} is not a result, which is a general matrix in coordinate form", source.name());
    return EdgeHeader{header.next_line, !header.pattern, header.shape.rows, header.entries};
  });
}

}  // namespace

GraphFormat mtx_result() {
  return {.extension = ".mtx",
          .make_writer = make_mtx_writer,
          .open = open_mtx_graph,
          .is_result = is_mtx_result,
          .size = kEdgeLine};
}

}  // namespace rankcover
