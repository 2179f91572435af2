// The main job: the neighbours of every row, from a file to a file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "coordinator/transport.h"
#include "src/distance/metrics/registry.h"

namespace rankcover {

struct GraphRequest {
  std::filesystem::path data;
  std::filesystem::path output;
  std::string columns;
  MetricOptions metric;
  bool tfidf = false;
  Spec index{"auto"};
  std::optional<std::uint64_t> k;  // Or else the radius applies.
  double radius = kInfinity;
  bool include_self = false;
  // A rank holds about this many neighbours at most; a larger graph takes several passes.
  std::uint64_t neighbors_per_pass = std::uint64_t{1} << 28;
};

// Told how a job goes, on every rank.
class JobObserver {
 public:
  virtual ~JobObserver() = default;
  // Phases are read, plan, partition, build, search and write. The last two alternate if there are several
  // passes.
  virtual void begin_phase(std::string_view phase) = 0;
  virtual void progress(std::string_view step, double fraction) = 0;
  // Files to remove if the process is killed.
  virtual void hidden_files(const std::vector<std::filesystem::path>& files) = 0;
};

struct GraphSummary {
  std::string input;
  std::uint64_t rows = 0;
  std::uint64_t edges = 0;
  std::uint64_t zero_rows = 0;
  // This rank's shard. The names are empty if it is.
  std::string index;
  std::string space;
  std::uint64_t points = 0;
  std::uint64_t distance_evaluations = 0;
};

// Collective. Bad input and failed writes end it on all ranks with an AgreedError.
GraphSummary run_graph_job(Transport& transport, const GraphRequest& request, JobObserver& observer);

}  // namespace rankcover
