// What every search job tells its caller, on the way and at the end.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rankcover {

// Told how a job goes, on every rank.
class JobObserver {
 public:
  virtual ~JobObserver() = default;
  // Phases are read, plan, partition, build, search and write. Shards that are rebalanced go through
  // partition and build twice, and the last two alternate if there are several passes.
  virtual void begin_phase(std::string_view phase) = 0;
  virtual void progress(std::string_view step, double fraction) = 0;
  // A sentence for the log.
  virtual void note(std::string_view /*text*/) {}
  // Files to remove if the process is killed.
  virtual void hidden_files(const std::vector<std::filesystem::path>& files) = 0;
};

class SilentObserver final : public JobObserver {
 public:
  void begin_phase(std::string_view /*phase*/) override {}
  void progress(std::string_view /*step*/, double /*fraction*/) override {}
  void hidden_files(const std::vector<std::filesystem::path>& /*files*/) override {}
};

// What a job expects before it searches.
struct Forecast {
  std::size_t passes = 0;
  double edges = 0;
  double output_bytes = 0;
  double peak_bytes = 0;  // Of the rank that needs most.
};

struct JobSummary {
  std::string input;
  std::uint64_t rows = 0;
  std::uint64_t edges = 0;
  std::uint64_t zero_rows = 0;
  std::uint64_t resumed_rows = 0;  // Those that a checkpoint had finished.
  std::optional<double> recall;    // Measured on a sample, if the search was approximate.
  std::uint64_t recall_rows = 0;   // The size of that sample.
  bool recall_of_queries = false;  // Otherwise the sample is of stored rows.
  double effort = 0;
  Forecast forecast;
  // This rank's shard. The names are empty if it is.
  std::string index;
  std::string space;
  std::uint64_t points = 0;
  std::uint64_t distance_evaluations = 0;
  std::uint64_t fallback_rows = 0;
};

}  // namespace rankcover
