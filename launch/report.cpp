#include "launch/report.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "coordinator/collectives.h"
#include "coordinator/memory_budget.h"
#include "src/core/error.h"
#include "src/core/parallel.h"
#include "src/distance/kernels/simd.h"
#include "src/index/registry.h"
#include "src/io/graph_writer.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

using Json = nlohmann::ordered_json;

Json rank_figures(const Transport& transport, const JobSummary& summary) {
  return {{"points", summary.points},
          {"distance_evaluations", summary.distance_evaluations},
          {"bytes_sent", transport.bytes_sent()},
          {"cpu_seconds", static_cast<double>(std::clock()) / CLOCKS_PER_SEC},
          {"peak_rss_bytes", peak_resident_bytes()},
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

void write_stats(const std::filesystem::path& path, const Json& stats) {
  std::ofstream file(path);
  file << stats.dump(2) << '\n';
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), path.string());
}

std::string manner_of(const Report& report) {
  if (!report.searched) return "Indexed";
  if (report.search.epsilon != 0) return fmt::format("Searched to within 1 + {}", report.search.epsilon);
  return report.summary.recall ? "Searched approximately" : "Searched exactly";
}

std::string box_in_words(const SearchRequest& search) {
  const std::vector<double>& box = search.metric.box;
  return box.empty() ? "" : fmt::format(" in a periodic box of {}", fmt::join(box, ","));
}

// A shell's * puts snap.10.hdf5 before snap.2.hdf5, which is seldom the order that the ids are meant in.
std::string remark_on_order(const std::vector<std::filesystem::path>& files) {
  const auto without_digits = [](std::string name) {
    std::erase_if(name, is_digit);
    return name;
  };
  const auto misplaced =
      std::ranges::adjacent_find(files, [&](const std::string& one, const std::string& next) {
        return one.size() > next.size() && without_digits(one) == without_digits(next);
      });
  if (misplaced == files.end()) return "";
  return fmt::format("; ids follow the files as given, with {} before {}", misplaced[0].filename().string(),
                     misplaced[1].filename().string());
}

void print_recall(const Report& report, const Json& stats) {
  const JobSummary& summary = report.summary;
  if (summary.recall_rows != 0) {
    fmt::print(
        stderr, "Recall is {:.3f}, measured on {}, with {}={}.\n", summary.recall.value_or(1),
        counted(summary.recall_rows, summary.recall_of_queries ? "sampled query row" : "sampled stored row"),
        find_index(stats["index"].get<std::string>()).effort, summary.effort);
  }
  if (const std::uint64_t rows = stats.value("fallback_rows", std::uint64_t{0}); rows != 0)
    fmt::print(stderr, "Finished {} by a scan.\n", counted(rows, "row"));
}

void print_summary(const Report& report, const Json& stats) {
  const Json& ranks = stats["ranks"];
  fmt::print(stderr, "{}.\n", report.opening);
  if (report.summary.zero_rows != 0)
    fmt::print(stderr, "Found {}, at a right angle to everything.\n",
               counted(report.summary.zero_rows, "zero vector"));
  // A job that was given its graph has no index.
  if (stats["index"] != "none" || report.summary.zero_rows != 0 || !report.searched)
    fmt::print(stderr, "{} by {} distance{} with index {}{} on {}, using {} of {}.\n", manner_of(report),
               report.search.metric.spec.name(), box_in_words(report.search),
               stats["index"].get<std::string>(), report.search.index.name() == "auto" ? " (auto)" : "",
               distinct_values(ranks, "kernels"), counted(ranks.size(), "rank"),
               counted(thread_count(), "thread"));
  print_recall(report, stats);
  fmt::print(stderr, "{}; {:.2f} s in all.\n", report.closing, report.seconds.at("total"));
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string rows_read(std::uint64_t rows, const InputRequest& input, const JobSummary& summary) {
  return fmt::format("Read {} from {} ({}){}", counted(rows, "row"), input.name(), summary.input,
                     remark_on_order(input.files));
}

std::string distance_in_words(const InputRequest& input, const SearchRequest& search) {
  return fmt::format("{}{} distance{}", search.metric.weights.empty() ? "" : "weighted ",
                     search.metric.spec.text(), input.columns.empty() ? "" : " on columns " + input.columns);
}

void check_report(Transport& transport, const ReportOptions& options,
                  const std::vector<std::filesystem::path>& other_files) {
  if (other_files.empty()) return check_report(transport, options, {}, {});
  check_report(transport, options, {other_files.begin(), other_files.end() - 1}, {other_files.back()});
}

void check_report(Transport& transport, const ReportOptions& options,
                  std::vector<std::filesystem::path> inputs,
                  const std::vector<std::filesystem::path>& outputs) {
  namespace fs = std::filesystem;
  agree(transport, [&] {
    const auto piped = std::ranges::count_if(outputs, is_standard_output);
    if (piped > 1) throw InputError("only one of the outputs can be standard output");
    if (options.json && piped != 0)
      throw InputError("--json and -o - both need standard output; use --stats FILE");
    if (transport.rank() != 0 || options.stats.empty()) return;
    const fs::path stats = fs::weakly_canonical(fs::absolute(options.stats));
    inputs.insert(inputs.end(), outputs.begin(), outputs.end());
    for (const fs::path& other : inputs) {
      if (!other.empty() && stats == fs::weakly_canonical(fs::absolute(other)))
        throw InputError("--stats would replace {}", other.string());
    }
    const fs::path place = fs::exists(options.stats) ? options.stats : stats.parent_path();
    if (fs::is_directory(stats) || access(place.c_str(), W_OK) != 0)
      throw InputError("--stats: cannot write {}", options.stats.string());
  });
}

void publish(const Context& context, const ReportOptions& options, const Report& report) {
  Transport& transport = context.transport;
  const JobSummary& summary = report.summary;
  Json ranks = Json::array();
  for (const std::string& figures : transport.all_gather(rank_figures(transport, summary).dump()))
    ranks.push_back(Json::parse(figures));
  Json stats = Json::parse(report.figures);
  stats.update({{"index", distinct_values(ranks, "index")},
                {"metric", report.search.metric.spec.name()},
                {"simd", simd_in_use()},
                {"rows", summary.rows},
                {"edges", summary.edges},
                {"zero_rows", summary.zero_rows},
                {"resumed_rows", summary.resumed_rows}});
  if (report.search.epsilon != 0) stats["epsilon"] = report.search.epsilon;
  if (summary.recall || report.search.recall) {
    const std::uint64_t fallback_rows = sum_over_ranks(transport, summary.fallback_rows);
    stats.update({{"recall", summary.recall.value_or(1)},
                  {"recall_rows", summary.recall_rows},
                  {"effort", summary.effort},
                  {"fallback_rows", fallback_rows}});
  }
  stats.update({{"seconds", report.seconds}, {"ranks", ranks}});
  agree(transport, [&] {
    if (transport.rank() != 0) return;
    if (!options.stats.empty()) write_stats(options.stats, stats);
    if (options.json) fmt::print("{}\n", stats.dump(2));
    if (!context.options.quiet && !report.opening.empty()) print_summary(report, stats);
  });
}

}  // namespace rankcover
