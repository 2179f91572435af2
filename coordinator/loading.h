// Reading a data set, each rank its own part.
#pragma once

#include <filesystem>

#include "coordinator/transport.h"
#include "shard/shard.h"
#include "src/io/reader.h"

namespace rankcover {

struct InputRequest {
  std::vector<std::filesystem::path> files;  // At least one.
  std::string columns;

  // For messages.
  [[nodiscard]] std::string name() const { return files.front().string(); }
};

// How a job wants its rows. See ReadOptions.
struct RowForm {
  bool strings = false;
  bool prefer_bytes = false;
};

// On every rank, the rows are of the same kind and width.
struct LoadedData {
  OwnedRows rows;
  std::uint64_t total_rows = 0;
  std::string name;
  std::string description;
};

[[nodiscard]] LoadedData load_data(Transport& transport, const InputRequest& input, RowForm form);

// Refuses a rank's share if its rows cannot be numbered in 32 bits.
void check_share(std::uint64_t rows);

}  // namespace rankcover
