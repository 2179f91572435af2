// Writing the graph in id order, in small batches, each rank at its own offsets.
#pragma once

#include <filesystem>

#include "coordinator/graph_rows.h"
#include "coordinator/loading.h"
#include "coordinator/search_request.h"
#include "src/io/graph_writer.h"

namespace rankcover {

struct OutputRequest {
  std::filesystem::path path;
};

// Refuses an output that cannot be written, or would replace the input, before any work is spent. One rank
// calls it.
void check_output(const OutputRequest& output, const InputRequest& input);

// What a writer may need to know about the graph to come. The references last only while the output is made.
struct GraphFacts {
  GraphShape shape;
  const SearchRequest& search;
  const LoadedData& data;
  bool include_self;
};

// All members are collective. Unless commit() is reached, nothing is left behind.
class GraphOutput {
 public:
  GraphOutput(Transport& transport, const OutputRequest& request, const GraphFacts& facts);

  [[nodiscard]] std::vector<std::filesystem::path> hidden_files() const { return writer_->hidden_files(); }
  [[nodiscard]] std::uint64_t edges() const { return edges_; }

  // Writes the rows with ids in [begin, end), which follow those written before.
  void write(const GraphRowSource& source, Id begin, Id end, const std::function<void(double)>& report);
  void commit();

 private:
  // The rows that one thread of one rank encodes and writes in a round.
  struct Batch {
    Id first = 0;
    GraphRows rows;
    std::vector<Bytes> sections;
  };

  void fetch(const GraphRowSource& source, Id begin, Id end, std::size_t rows_each);
  // From this rank's counts for its batches to where each batch starts, with `total` moved past all ranks'.
  std::vector<std::uint64_t> place(const std::vector<std::uint64_t>& counts, std::span<std::uint64_t> totals);
  void encode_and_write();

  Transport& transport_;
  std::unique_ptr<GraphWriter> writer_;
  std::vector<Batch> batches_;  // The same number on every rank.
  std::uint64_t edges_ = 0;
  std::vector<std::uint64_t> section_bytes_;
};

}  // namespace rankcover
