// Keeping a graph job within each rank's memory, or refusing it with what it needs.
//
// Until the index stands, its size is estimated. From then on what is resident is measured, and the rest of
// the budget goes to the answers.
#pragma once

#include "coordinator/graph_job.h"

namespace rankcover {

// Such as "312M" or "1.5G", rounded up, as --memory reads it.
[[nodiscard]] std::string spell_size(double bytes);

// This process's memory, now and at its highest.
[[nodiscard]] std::uint64_t resident_bytes();
[[nodiscard]] std::uint64_t peak_resident_bytes();

// What a rank can afford while it searches and writes.
struct SearchRoom {
  double neighbors = 0;         // In the answers at once.
  bool pairs_once = true;       // Whether all rows' shortlists fit too.
  std::size_t batch_edges = 0;  // For each thread that writes.
  // The peak is about the first, plus the second for each neighbour held.
  double fixed_bytes = 0;
  double bytes_per_neighbor = 0;
};

// Members are collective. They refuse with an AgreedError.
class MemoryBudget {
 public:
  MemoryBudget(Transport& transport, const GraphRequest& request);

  // Before reading, from the first megabyte, if reading alone might overrun the budget.
  void check_files(RowForm form) const;
  void check_rows(const OwnedRows& rows, std::uint64_t total_rows);
  // How many times the mean share of the rows a rank could hold. After check_rows().
  [[nodiscard]] double spare_factor() const;
  // `longest_list` and `own_neighbors` are estimates for this rank's rows.
  [[nodiscard]] SearchRoom room_beside(const Shard& shard, double longest_list, double own_neighbors) const;
  // This process's so far, or 0 if there is no limit. Not collective.
  [[nodiscard]] double peak_bytes() const;

 private:
  struct DataSize {
    double rows = 0;
    double row_bytes = 0;
    Kind kind = Kind::kBytes;
    std::size_t columns = 0;
  };

  // Without a limit nothing is measured, since that takes longer than the graph of a hundred rows.
  [[nodiscard]] bool limited() const { return request_.memory_bytes != UINT64_MAX; }
  [[nodiscard]] double index_bytes_per_row(const DataSize& data) const;
  [[nodiscard]] double bookkeeping_bytes(double points, double list_length) const;
  [[nodiscard]] double least_needed(const DataSize& data, double rows_each, bool alone) const;
  [[nodiscard]] double most_needed(const DataSize& data, std::size_t ranks) const;
  void check(const DataSize& data, double needed) const;

  Transport& transport_;
  const GraphRequest& request_;
  double budget_ = 0;
  double start_ = 0;  // What the program and MPI take.
  double threads_ = 0;
  DataSize data_;
};

}  // namespace rankcover
