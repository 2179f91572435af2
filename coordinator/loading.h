// Reading a data set, each rank its own part.
#pragma once

#include <filesystem>

#include "coordinator/transport.h"
#include "shard/shard.h"
#include "src/io/reader.h"

namespace rankcover {

// On every rank, the rows are of the same kind and width.
struct LoadedData {
  OwnedRows rows;
  std::uint64_t total_rows = 0;
  std::string description;
};

[[nodiscard]] LoadedData load_data(Transport& transport, const std::filesystem::path& path,
                                   const ReadOptions& options);

// Refuses a rank's share if its rows cannot be numbered in 32 bits.
void check_share(std::uint64_t rows);

}  // namespace rankcover
