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
#include "src/io/names.h"
#include "src/io/reader.h"

namespace rankcover {

struct GraphShape {
  std::optional<std::uint64_t> rows{};  // Absent if queries stream, and their number shows only at the end.
  std::optional<std::uint64_t> k{};     // Absent if lists differ in length.
  // For the answers to queries, one past the largest id of a neighbour. Absent if neighbours are rows too.
  std::optional<std::uint64_t> targets{};

  [[nodiscard]] std::uint64_t id_limit() const { return targets.value_or(rows.value_or(0)); }
};

// Points that a writer can read again, to put them beside the graph. No files if it cannot.
struct PointFiles {
  std::vector<std::filesystem::path> files{};
  ReadOptions options{};
};

// What the HDF5 formats record beside the graph.
struct GraphOrigin {
  std::string metric = "euclidean";
  std::uint64_t seed = 0;
  std::uint64_t columns = 0;  // As the metric sees them.
  PointFiles data{};
  PointFiles queries{};
};

struct GraphTarget {
  std::filesystem::path path;  // "-" is CSV on standard output.
  GraphShape shape{};
  GraphOrigin origin{};
  bool named = false;   // Whether batches come with names.
  std::string token{};  // The same on all ranks, to name the hidden files.
};

// A format holds one of these or both.
enum class Layer : std::uint8_t {
  kDistances,
  kWeights,  // Symmetric similarities, by ascending id. A Neighbor's `distance` is its weight.
};

struct GraphTraits {
  bool distances = true;
  bool weights = false;
  bool each_edge_once = false;  // Of the weights: from the smaller id. Otherwise both ways, without zeros.
  bool one_length = false;      // All lists must be equally long.
  bool names = false;
  bool float32 = false;  // Nothing finer of a distance reaches the file.
};

// Consecutive rows of one layer.
struct GraphBatch {
  Id first_row = 0;
  std::uint64_t first_edge = 0;
  NeighborLists lists{};
  Names names{};  // Of each row, then of each neighbour.
};

struct GraphTotals {
  std::uint64_t rows = 0;
  std::uint64_t edges = 0;
  std::uint64_t weights = 0;
};

// A format is a few sections, each of which is the bytes of all the rows in order. Ranks encode consecutive
// batches of rows, tell each other the sizes, and write at their own offsets. Until commit() everything is in
// hidden files beside the output.
class GraphWriter {
 public:
  // Removes the hidden files if this writer created them.
  virtual ~GraphWriter() = default;

  // One rank creates the hidden files; then the others open them.
  virtual void create() = 0;
  virtual void open() = 0;
  // Every file that may exist before commit(), for a signal handler to unlink.
  [[nodiscard]] virtual std::vector<std::filesystem::path> hidden_files() const = 0;

  // The layer of each section.
  [[nodiscard]] virtual std::vector<Layer> sections() const = 0;
  // Replaces `out` with a section's bytes for the batch. Like write(), it may be called from several threads.
  virtual void encode(std::size_t section, const GraphBatch& batch, Bytes& out) const = 0;
  // `offset` counts the bytes encoded for this section's earlier rows. Standard output takes its bytes from
  // the rank that created it, in order.
  virtual void write(std::size_t section, std::uint64_t offset, const Bytes& bytes) const = 0;

  // Every rank closes; then the one that created the files commits.
  virtual void close() = 0;
  virtual void commit(const GraphTotals& totals) = 0;
};

[[nodiscard]] inline bool is_standard_output(const std::filesystem::path& path) { return path == "-"; }

// Whether the output is a copy of the input, with the graph added.
[[nodiscard]] bool extends_input(const std::filesystem::path& output, const std::filesystem::path& input);

// Refuses an unknown format.
[[nodiscard]] GraphTraits graph_traits(const std::filesystem::path& path);

// Refuses an unknown format or an unwritable place at once, before any work is spent. Leaves nothing behind.
void check_graph_output(const std::filesystem::path& path);

// About how large the finished file is, without the points that HDF5 formats add.
[[nodiscard]] double graph_file_bytes(const std::filesystem::path& path, double rows, double edges,
                                      bool by_radius);

// Refuses a graph of about this many edges if its format or its disk has no room for it.
void check_graph_room(const std::filesystem::path& path, double edges, bool by_radius);

// Refuses a shape that the format cannot hold.
[[nodiscard]] std::unique_ptr<GraphWriter> make_graph_writer(const GraphTarget& target);

}  // namespace rankcover
