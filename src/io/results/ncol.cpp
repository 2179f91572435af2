// The weighted undirected edge list that igraph calls NCOL: two vertices and a weight, with no header.
#include "src/core/error.h"
#include "src/io/output/staged_writer.h"
#include "src/io/results/edge_lines.h"
#include "src/io/results/results.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr EdgeDialect kNcolDialect{.separator = ' ', .undirected = true};

class NcolWriter final : public StagedWriter {
 public:
  explicit NcolWriter(const GraphTarget& target) : StagedWriter(target) {
    const auto encode = [this, named = target.named](const GraphBatch& batch, Bytes& out) {
      if (!named) return encode_edge_lines(batch, kNcolDialect, out);
      encode_named_edge_lines(batch, kNcolDialect.separator, std::bind_front(&NcolWriter::spell, this), out);
    };
    add_section(0, encode, Layer::kWeights);
  }

 private:
  // The format has no quotes.
  void spell(std::string_view name, std::string& out) const {
    if (name.empty() || std::ranges::any_of(name, [](unsigned char c) { return c <= ' ' || c == 0x7f; })) {
      throw InputError("{} cannot hold the name {}, which is not one word; rename the row, or write ids",
                       target().path.string(), shown(name));
    }
    out += name;
  }

  void finish(const GraphTotals& /*totals*/) override {}
};

std::unique_ptr<GraphWriter> make_ncol_writer(const GraphTarget& target) {
  return std::make_unique<NcolWriter>(target);
}

std::unique_ptr<GraphReader> open_ncol_graph(const std::filesystem::path& path) {
  return open_edge_lines(path, "NCOL", kNcolDialect, [](Source& /*source*/) { return EdgeHeader{}; });
}

}  // namespace

GraphFormat ncol_result() {
  return {.extension = ".ncol",
          .make_writer = make_ncol_writer,
          .open = open_ncol_graph,
          .is_result = always_a_result,
          .size = kEdgeLine,
          .traits = {.distances = false, .weights = true, .each_edge_once = true, .names = true}};
}

}  // namespace rankcover
