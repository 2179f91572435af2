// Writing a graph in batches, from many ranks at once, so that it appears whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/core/buffer.h"
#include "src/core/neighbor.h"

namespace rankcover {

struct GraphShape {
  std::uint64_t rows = 0;
  std::optional<std::uint64_t> k;  // Absent for a radius graph.
};

// A format is a few sections, each of which is the bytes of all the rows in order. Ranks encode consecutive
// batches of rows, tell each other the sizes, and write at their own offsets. Until commit() everything is in
// hidden files beside the output, whose names every rank derives from the same token.
class GraphWriter {
 public:
  // Removes the hidden files if this writer created them.
  virtual ~GraphWriter() = default;

  // One rank creates the hidden files; then the others open them.
  virtual void create() = 0;
  virtual void open() = 0;
  // Every file that may exist before commit(), for a signal handler to unlink.
  [[nodiscard]] virtual std::vector<std::filesystem::path> hidden_files() const = 0;

  [[nodiscard]] virtual std::size_t sections() const = 0;
  // Replaces `out` with a section's bytes for the rows from `first_row`, which `first_edge` edges precede.
  // Like write(), it may be called from several threads.
  virtual void encode(std::size_t section, const NeighborLists& lists, std::uint64_t first_row,
                      std::uint64_t first_edge, Bytes& out) const = 0;
  // `offset` counts the bytes encoded for this section's earlier rows.
  virtual void write(std::size_t section, std::uint64_t offset, const Bytes& bytes) const = 0;

  // Every rank closes; then the one that created the files commits.
  virtual void close() = 0;
  virtual void commit(std::uint64_t edges) = 0;
};

// Refuses an unknown format or an unwritable place at once, before any work is spent. Leaves nothing behind.
void check_graph_output(const std::filesystem::path& path);

// Refuses a graph of about this many edges if its format or its disk has no room for it.
void check_graph_room(const std::filesystem::path& path, double edges, bool by_radius);

// Refuses a shape that the format cannot hold.
[[nodiscard]] std::unique_ptr<GraphWriter> make_graph_writer(const std::filesystem::path& path,
                                                             const GraphShape& shape,
                                                             const std::string& token);

}  // namespace rankcover
