// Writing dense points as .csv, .tsv, .npy, .fbin, .u8bin or .fvecs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>

#include "src/core/points.h"

namespace rankcover {

// Asks `make_rows` for consecutive batches, in order. The file appears whole or not at all. Text has no
// header. Float64 rows are rounded for .fbin and .fvecs. `on_hidden_file` learns what to remove if the
// process is killed.
void write_points(const std::filesystem::path& path, Kind kind, std::size_t columns, std::uint64_t rows,
                  const std::function<Points(std::uint64_t first, std::size_t count)>& make_rows,
                  const std::function<void(const std::filesystem::path&)>& on_hidden_file = {});

}  // namespace rankcover
