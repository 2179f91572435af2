// How a file of this folder describes its format to the registry in graph_formats.cpp.
#pragma once

#include "src/io/graph_reader.h"
#include "src/io/graph_writer.h"

namespace rankcover {

// Bytes for each edge.
struct EdgeSize {
  double finished;  // Text adds the digits of two ids.
  double at_least;  // On disk, while the file is being written.
  bool is_text = false;
};

inline constexpr EdgeSize kEdgeLine{21, 8, true};

struct GraphFormat {
  std::string_view extension;
  std::unique_ptr<GraphWriter> (*make_writer)(const GraphTarget&);
  std::unique_ptr<GraphReader> (*open)(const std::filesystem::path&);
  // Whether a file with the extension holds a result, rather than data. Null if that cannot be told.
  bool (*is_result)(const std::filesystem::path&) = nullptr;
  EdgeSize size;
  GraphTraits traits{};
  double most_radius_edges = kInfinity;
  bool extends_input = false;  // Given an input of this format, it writes a copy with the graph added.
};

[[nodiscard]] inline bool always_a_result(const std::filesystem::path& /*path*/) { return true; }

[[nodiscard]] std::unique_ptr<GraphWriter> make_standard_output_writer(const GraphTarget& target);

// An HDF5 file holds data and a graph alike. This attribute tells that the graph is its point.
inline constexpr const char* kWriterAttribute = "written-by";
inline constexpr const char* kWriterName = "rankcover";

}  // namespace rankcover
