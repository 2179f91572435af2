// Reading a data set, each rank its own part.
#pragma once

#include <filesystem>

#include "coordinator/row_names.h"
#include "coordinator/transport.h"
#include "shard/shard.h"
#include "src/io/graph_writer.h"
#include "src/io/reader.h"

namespace rankcover {

// The members are those of ReadOptions, but for the files.
struct InputRequest {
  std::vector<std::filesystem::path> files;  // At least one. Ids run on from each to the next.
  std::string columns{};
  std::string dataset{};
  bool queries = false;
  bool row_names = false;
  std::string name_column{};
  std::filesystem::path names_file{};  // One name a line.

  [[nodiscard]] bool has_names() const { return row_names || !name_column.empty() || !names_file.empty(); }
  // For messages.
  [[nodiscard]] std::string name() const;
};

// How a job wants its rows. See ReadOptions.
struct RowForm {
  bool strings = false;
  bool prefer_bytes = false;
  bool live = false;
};

// On every rank, the rows are of the same kind and width.
struct LoadedData {
  OwnedRows rows;
  std::uint64_t total_rows = 0;
  std::string name;
  std::string description;
  PointFiles source{};
  std::shared_ptr<const RowNames> names{};  // Null unless they were asked for.
};

[[nodiscard]] LoadedData load_data(Transport& transport, const InputRequest& input, RowForm form);

// Numbers the rows that the ranks hold in memory, rank after rank. `name` is for messages.
[[nodiscard]] LoadedData adopt_data(Transport& transport, Points points, std::string name);

// For one rank that goes through the rows in batches.
[[nodiscard]] std::unique_ptr<Reader> open_input(const InputRequest& input, RowForm form);
// How to read the rows a second time. No files if one is a pipe.
[[nodiscard]] PointFiles point_files(const InputRequest& input, RowForm form);

// Refuses a rank's share if its rows cannot be numbered in 32 bits.
void check_share(std::uint64_t rows);

}  // namespace rankcover
