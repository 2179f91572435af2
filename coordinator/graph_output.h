// Writing a graph, or the answers to queries, in id order and in small batches.
#pragma once

#include <filesystem>

#include "coordinator/graph_rows.h"
#include "coordinator/loading.h"
#include "coordinator/output/graph_join.h"
#include "coordinator/output/graph_sink.h"
#include "coordinator/output/row_slots.h"
#include "coordinator/search_request.h"

namespace rankcover {

enum class Symmetry : std::uint8_t { kDirected, kUnion, kMutual };

struct OutputRequest {
  std::filesystem::path path;  // "-" is CSV on standard output. Empty if the graph stays in memory.
  Symmetry symmetry = Symmetry::kDirected;
  bool answers = false;   // The rows are queries from outside the data.
  bool in_place = false;  // An .h5ad may replace the input, all of which it holds.
};

// Refuses an output that cannot be written, or would replace the input, before any work is spent. One rank
// calls it.
void check_output(const OutputRequest& output, const InputRequest& input);

// A rank's memory for making the graph symmetric, if the output needs that. The rest waits on disk.
[[nodiscard]] std::uint64_t joining_bytes(const OutputRequest& output);

// What a writer may need to know about the graph to come. The references last only while the output is made.
struct GraphFacts {
  GraphShape shape;
  const SearchRequest& search;
  const LoadedData& data;
  bool include_self;
};

// The same for the answers to queries, whose shape has `targets`.
struct AnswerFacts {
  GraphShape shape;
  const SearchRequest& search;
  std::uint64_t columns = 0;  // Of the rows once the metric has prepared them.
  PointFiles data{};          // From point_files(), for the `train` and `test` of an .hdf5.
  PointFiles queries{};
};

// All members that are not const are collective. Unless commit() is reached, nothing is left behind.
class GraphOutput {
 public:
  GraphOutput(Transport& transport, const OutputRequest& request, const GraphFacts& facts);
  GraphOutput(Transport& transport, const OutputRequest& request, const AnswerFacts& facts);

  [[nodiscard]] std::vector<std::filesystem::path> hidden_files() const { return sink_.hidden_files(); }
  // Final only after commit().
  [[nodiscard]] std::uint64_t edges() const {
    return sink_.edges(traits_.distances ? Layer::kDistances : Layer::kWeights);
  }
  // Whether distances that come rounded to float32 give the same file.
  [[nodiscard]] bool rounds_to_float32() const { return traits_.float32 && !join_; }

  // Makes the hidden files. A rank that is to remove them if another dies must know of them before this.
  void create() { sink_.create(); }

  // The most that a thread handles at once. It must be the same on all ranks.
  void limit_batches(std::size_t edges) { most_batch_edges_ = edges; }

  // Writes the rows with ids in [begin, end), which follow those written before.
  void write(const GraphRowSource& source, Id begin, Id end, const std::function<void(double)>& report);
  // Writes a lone rank's whole graph.
  void write(const RowSlots& slots, const std::function<void(double)>& report);
  // Writes the next rows, which the ranks give one after another. Any may give none.
  void write(const NeighborLists& lists);
  void commit();

 private:
  GraphOutput(Transport& transport, const OutputRequest& request, const GraphTarget& target,
              bool include_self, std::shared_ptr<const RowNames> names);

  // `fill(range_of)` gives each batch the rows that `range_of(rank, batch)` names.
  template <class Fill>
  void write_in_rounds(IdSpan rows, std::size_t rows_each, const std::function<void(double)>& report,
                       const Fill& fill);
  void pass_on();

  Transport& transport_;
  GraphTraits traits_;
  bool drops_self_;
  GraphSink sink_;
  std::optional<GraphJoin> join_;
  std::vector<GraphBatch> batches_;  // The same number on every rank.
  std::size_t most_batch_edges_ = std::size_t{1} << 21;
  Id next_row_ = 0;
};

}  // namespace rankcover
