// The `graph` command: runs the job, then reports on it.
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "coordinator/collectives.h"
#include "launch/commands.h"
#include "launch/progress.h"
#include "src/core/error.h"
#include "src/core/parallel.h"
#include "src/distance/kernels/simd.h"

namespace rankcover {
namespace {

using Json = nlohmann::ordered_json;

// getrusage() would also count the parent's memory from before the exec.
std::uint64_t peak_rss_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes << 10;
}

Json rank_figures(const Transport& transport, const GraphSummary& summary) {
  return {{"points", summary.points},
          {"distance_evaluations", summary.distance_evaluations},
          {"bytes_sent", transport.bytes_sent()},
          {"cpu_seconds", static_cast<double>(std::clock()) / CLOCKS_PER_SEC},
          {"peak_rss_bytes", peak_rss_bytes()},
          {"threads", thread_count()},
          {"index", summary.index},
          {"kernels", summary.space}};
}

// Shards choose for themselves, and usually alike.
std::string distinct_values(const Json& ranks, const char* key) {
  std::set<std::string> values;
  for (const Json& rank : ranks) values.insert(rank[key].get<std::string>());
  values.erase("");
  return values.empty() ? "none" : fmt::format("{}", fmt::join(values, "+"));
}

void check_stats_file(const GraphCommand& command) {
  namespace fs = std::filesystem;
  const fs::path stats = fs::weakly_canonical(fs::absolute(command.stats));
  for (const fs::path& other : {command.request.data, command.request.output}) {
    if (stats == fs::weakly_canonical(fs::absolute(other)))
      throw InputError("--stats would replace {}", other.string());
  }
  const fs::path place = fs::exists(command.stats) ? command.stats : stats.parent_path();
  if (fs::is_directory(stats) || access(place.c_str(), W_OK) != 0)
    throw InputError("--stats: cannot write {}", command.stats.string());
}

void write_stats(const std::filesystem::path& path, const Json& stats) {
  std::ofstream file(path);
  file << stats.dump(2) << '\n';
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), path.string());
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void print_summary(const GraphRequest& request, const GraphSummary& summary, const Json& stats) {
  const Json& ranks = stats["ranks"];
  fmt::print(stderr, "Read {} from {} ({}).\n", counted(summary.rows, "row"), request.data.string(),
             summary.input);
  if (summary.zero_rows != 0)
    fmt::print(stderr, "Found {}, at a right angle to everything.\n",
               counted(summary.zero_rows, "zero vector"));
  fmt::print(stderr, "Searched exactly by {} distance with index {}{} on {}, using {} of {}.\n",
             request.metric.spec.name(), stats["index"].get<std::string>(),
             request.index.name() == "auto" ? " (auto)" : "", distinct_values(ranks, "kernels"),
             counted(ranks.size(), "rank"), counted(thread_count(), "thread"));
  fmt::print(stderr, "Wrote {} to {}; {:.2f} s in all.\n", counted(summary.edges, "edge"),
             request.output.string(), stats["seconds"]["total"].get<double>());
}

}  // namespace

void run(const Context& context, const GraphCommand& command) {
  Transport& transport = context.transport;
  const bool speaks = transport.rank() == 0;
  agree(transport, [&] {
    if (speaks && !command.stats.empty()) check_stats_file(command);
  });
  GraphRequest request = command.request;
  request.neighbors_per_pass = context.share.memory_bytes / 4 / sizeof(Neighbor);

  Progress progress(speaks && !context.line.quiet);
  const GraphSummary summary = run_graph_job(transport, request, progress);
  const Json seconds = progress.finish();

  Json ranks = Json::array();
  for (const std::string& figures : transport.all_gather(rank_figures(transport, summary).dump()))
    ranks.push_back(Json::parse(figures));
  const Json stats{{"index", distinct_values(ranks, "index")},
                   {"metric", request.metric.spec.name()},
                   {"simd", simd_in_use()},
                   {"rows", summary.rows},
                   {"edges", summary.edges},
                   {"zero_rows", summary.zero_rows},
                   {"seconds", seconds},
                   {"ranks", ranks}};
  agree(transport, [&] {
    if (!speaks) return;
    if (!command.stats.empty()) write_stats(command.stats, stats);
    if (command.json) fmt::print("{}\n", stats.dump(2));
    if (!context.line.quiet) print_summary(request, summary, stats);
  });
}

}  // namespace rankcover
