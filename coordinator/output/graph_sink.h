// Encoding batches of rows and writing them, each rank at its own offsets.
#pragma once

#include <array>

#include "coordinator/row_names.h"
#include "src/io/graph_writer.h"

namespace rankcover {

// All members that are not const are collective. Unless commit() is reached, nothing is left behind.
class GraphSink {
 public:
  GraphSink(Transport& transport, GraphTarget target, std::shared_ptr<const RowNames> names);

  [[nodiscard]] std::vector<std::filesystem::path> hidden_files() const { return writer_->hidden_files(); }
  [[nodiscard]] std::uint64_t edges(Layer layer) const {
    return written_[static_cast<std::size_t>(layer)][1];
  }

  void create();
  // The batches, rank after rank, are the layer's next rows. Their first edges and names are filled in.
  void write(Layer layer, std::span<GraphBatch> batches);
  void commit();

 private:
  // From this rank's counts, which come batch after batch with one for each total, to where each starts. The
  // totals move past all ranks' counts.
  std::vector<std::uint64_t> place(const std::vector<std::uint64_t>& counts, std::span<std::uint64_t> totals);
  void add_names(std::span<GraphBatch> batches);
  void print(std::span<const Bytes> texts);

  Transport& transport_;
  std::shared_ptr<const RowNames> names_;
  bool prints_;
  std::unique_ptr<GraphWriter> writer_;
  std::vector<Layer> sections_;
  std::vector<std::uint64_t> section_bytes_;
  std::array<std::array<std::uint64_t, 2>, 2> written_{};  // Each layer's rows and edges.
  std::vector<Bytes> encoded_;                             // By batch and then by section.
};

}  // namespace rankcover
