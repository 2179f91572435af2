// A graph as .csv or .tsv, or as CSV on standard output: a header, then source, target and distance.
#include "src/io/file_name.h"
#include "src/io/output/staged_writer.h"
#include "src/io/output/standard_output.h"
#include "src/io/results/edge_lines.h"
#include "src/io/results/results.h"
#include "src/io/text/cells.h"
#include "src/io/text/lines.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

std::string header_of(char separator) { return fmt::format("source{0}target{0}distance\n", separator); }

void encode_edge_list(const GraphBatch& batch, char separator, bool named, Bytes& out) {
  if (named) return encode_named_edge_lines(batch, separator, spell_cell, out);
  encode_edge_lines(batch, {separator}, out);
}

class EdgeListWriter final : public StagedWriter {
 public:
  EdgeListWriter(const GraphTarget& target, char separator)
      : StagedWriter(target), header_(header_of(separator)) {
    add_section(header_.size(), [separator, named = target.named](const GraphBatch& batch, Bytes& out) {
      encode_edge_list(batch, separator, named, out);
    });
  }

 private:
  void finish(const GraphTotals& /*totals*/) override { result().write_at(0, header_); }

  std::string header_;
};

class StandardOutputWriter final : public GraphWriter {
 public:
  explicit StandardOutputWriter(bool named) : named_(named) {}

  void create() override { print_now(header_of(',')); }
  void open() override {}
  std::vector<std::filesystem::path> hidden_files() const override { return {}; }
  std::vector<Layer> sections() const override { return {Layer::kDistances}; }
  void encode(std::size_t /*section*/, const GraphBatch& batch, Bytes& out) const override {
    encode_edge_list(batch, ',', named_, out);
  }
  void write(std::size_t /*section*/, std::uint64_t /*offset*/, const Bytes& bytes) const override {
    print_now(bytes);
  }
  void close() override {}
  void commit(const GraphTotals& /*totals*/) override {}

 private:
  bool named_;
};

// Nothing unless the source starts with an edge list's header, which it consumes.
std::optional<EdgeHeader> take_list_header(Source& source, char separator) {
  const std::string head = lower_case(source.peek(256));
  const std::string_view text = without_byte_order_mark(head);
  const std::string_view line = Lines(text).next().value_or("");
  Cells cells;
  split_cells(line, separator, cells);
  if (cells != Cells{"source", "target", "distance"} && cells != Cells{"source", "target"})
    return std::nullopt;
  source.skip(head.size() - text.size() + line.size());
  return EdgeHeader{.has_values = cells.size() == 3};
}

bool is_edge_list(const std::filesystem::path& path, char separator) {
  Source source(path);
  return take_list_header(source, separator).has_value();
}

std::unique_ptr<GraphReader> open_edge_list(const std::filesystem::path& path, const char* format,
                                            char separator) {
  return open_edge_lines(path, format, {separator}, [separator](Source& source) {
    if (const auto header = take_list_header(source, separator)) return *header;
    refuse_line(source.name(), 1, LineFault("a result starts with the header source, target, distance"));
  });
}

std::unique_ptr<GraphWriter> make_csv_writer(const GraphTarget& target) {
  return std::make_unique<EdgeListWriter>(target, ',');
}

bool is_csv_result(const std::filesystem::path& path) { return is_edge_list(path, ','); }

std::unique_ptr<GraphReader> open_csv_graph(const std::filesystem::path& path) {
  return open_edge_list(path, "CSV", ',');
}

std::unique_ptr<GraphWriter> make_tsv_writer(const GraphTarget& target) {
  return std::make_unique<EdgeListWriter>(target, '\t');
}

bool is_tsv_result(const std::filesystem::path& path) { return is_edge_list(path, '\t'); }

std::unique_ptr<GraphReader> open_tsv_graph(const std::filesystem::path& path) {
  return open_edge_list(path, "TSV", '\t');
}

}  // namespace

std::unique_ptr<GraphWriter> make_standard_output_writer(const GraphTarget& target) {
  return std::make_unique<StandardOutputWriter>(target.named);
}

GraphFormat csv_result() {
  return {.extension = ".csv",
          .make_writer = make_csv_writer,
          .open = open_csv_graph,
          .is_result = is_csv_result,
          .size = kEdgeLine,
          .traits = {.names = true}};
}

GraphFormat tsv_result() {
  return {.extension = ".tsv",
          .make_writer = make_tsv_writer,
          .open = open_tsv_graph,
          .is_result = is_tsv_result,
          .size = kEdgeLine,
          .traits = {.names = true}};
}

}  // namespace rankcover
