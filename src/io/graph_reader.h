// Reading the neighbour lists of a result, ours or another tool's.
#pragma once

#include <filesystem>
#include <limits>
#include <memory>
#include <span>

#include "src/core/neighbor.h"
#include "src/io/graph_info.h"

namespace rankcover {

// Every rank may open the file and read its own rows. Every fault is an InputError that names the place.
class GraphReader {
 public:
  static constexpr Id kAnyId = std::numeric_limits<Id>::max();

  virtual ~GraphReader() = default;

  [[nodiscard]] const GraphInfo& info() const { return info_; }

  // One list for each of the strictly ascending `rows`, as stored: another tool's need not be sorted or free
  // of repeats. Neighbours marked -1 are left out, and ids from `targets` up are refused. Distances are 0
  // unless info().has_distances. Text is passed over once a call, so ask for many rows at a time.
  [[nodiscard]] NeighborLists read(std::span<const Id> rows, Id targets = kAnyId);

 protected:
  GraphReader(std::string file, GraphInfo info) : file_(std::move(file)), info_(std::move(info)) {}

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] virtual NeighborLists read_lists(std::span<const Id> rows) = 0;

 private:
  std::string file_;
  GraphInfo info_;
};

// The name gives the format.
[[nodiscard]] std::unique_ptr<GraphReader> open_graph(const std::filesystem::path& path);

}  // namespace rankcover
