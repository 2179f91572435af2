// Putting a job's points into its HDF5 output, by reading them a second time.
#pragma once

#include "src/io/graph_writer.h"
#include "src/io/hdf5/hdf5_output.h"

namespace rankcover {

struct CopiedPoints {
  Kind kind = Kind::kText;  // Also if nothing was copied.
  std::uint64_t columns = 0;
  std::vector<std::string> column_names{};
};

enum class SparseRows : std::uint8_t { kLeaveOut, kAsCsrGroup };

// Dense rows become float32, or float64 where they need it. Strings are left out.
CopiedPoints copy_points(const PointFiles& points, std::uint64_t rows, SparseRows sparse,
                         const std::string& path, Hdf5Output& file);

}  // namespace rankcover
