#include "coordinator/analysis/label_job.h"

#include <numeric>

#include "coordinator/analysis/bestmatch.h"
#include "coordinator/analysis/text_output.h"
#include "coordinator/collectives.h"
#include "coordinator/own_graph.h"
#include "src/analysis/accuracy.h"
#include "src/io/graph_reader.h"
#include "src/io/text/text_reader.h"

namespace rankcover {
namespace {

void check_label_request(const LabelRequest& request) {
  SearchRequest search = request.graph.search;
  search.k = 1;
  request.method == LabelMethod::kBestmatch ? check_indexable(search) : check_search(search);
  const PropagationRule& rule = request.rule;
  if (!(rule.damping > 0 && rule.damping < 1))
    throw InputError("--damping must be above 0 and below 1, not {}", rule.damping);
  if (!(rule.tolerance > 0 && rule.tolerance < 1))
    throw InputError("--tolerance must be above 0 and below 1, not {}", rule.tolerance);
  if (!(request.mutual_weight >= 1 && request.mutual_weight <= 1e6))
    throw InputError("--mutual-weight must be from 1 to 1e6, not {}", request.mutual_weight);
  if (request.labels == "-" && std::ranges::count(request.graph.input.files, "-") != 0)
    throw InputError("DATA and LABELS cannot both be standard input");
}

class LabelJob {
 public:
  LabelJob(Transport& transport, const LabelRequest& request, JobObserver& observer)
      : transport_(transport), request_(request), observer_(observer) {}

  LabelOutcome run() {
    agree(transport_, [&] { check_label_request(request_); });
    std::vector<std::filesystem::path> inputs = request_.graph.input.files;
    inputs.insert(inputs.end(), {request_.labels, request_.graph_file});
    TextOutputs outputs(transport_, {request_.output}, inputs, observer_);
    observer_.begin_phase("read");
    agree(transport_, [&] {
      if (transport_.rank() == 0) given_ = read_labels(request_.labels);
    });
    given_ = broadcast(transport_, given_);

    const ScoredRows rows = request_.method == LabelMethod::kBestmatch ? match() : spread();
    observer_.begin_phase("write");
    write(rows, outputs);
    outputs.commit();
    outcome_.labels = given_.names.size();
    outcome_.given_rows = given_.ids.size();
    outcome_.unreached_rows = sum_over_ranks(
        transport_, static_cast<std::uint64_t>(std::ranges::count(rows.best, kNoLabel, &LabelScore::label)));
    return outcome_;
  }

 private:
  void check_ids(std::uint64_t rows) const {
    agree(transport_, [&] {
      if (given_.ids.back() < rows) return;
      refuse_line(request_.labels.string(), given_.last_line,
                  LineFault(fmt::format("id {} is too large: {} has {} rows, and ids start at 0",
                                        given_.ids.back(), request_.graph.input.name(), rows)));
    });
  }

  ScoredRows match() {
    if (!request_.graph_file.empty())
      observer_.note("Bestmatch finds the nearest labelled row in the data, and does not need the graph.");
    SearchRequest search = request_.graph.search;
    search.k = 1;
    Holdings held = hold_data(transport_, request_.graph.input, search);
    check_ids(held.rows);
    return match_best(transport_, std::move(held), given_, observer_, outcome_.summary);
  }

  ScoredRows spread() {
    GraphRows graph = find_graph();
    observer_.begin_phase("propagate");
    const bool weighted = request_.method == LabelMethod::kWeightedKprop;
    Influence influence = build_influence(transport_, std::move(graph), outcome_.summary.rows, given_,
                                          weighted ? std::optional(request_.mutual_weight) : std::nullopt);
    Propagated result = propagate(transport_, influence, given_.names.size(), request_.rule, observer_);
    outcome_.iterations = result.iterations;
    outcome_.settled = result.settled;
    return {std::move(influence.ids), std::move(result.best)};
  }

  GraphRows find_graph() {
    constexpr std::uint64_t kUsualK = 10;
    GraphRequest request = request_.graph;
    request.search.k = request.search.k.value_or(kUsualK);
    LoadedData data = load_for_graph(transport_, request);
    check_ids(data.total_rows);
    if (!request_.graph_file.empty()) {
      outcome_.searched = false;
      outcome_.summary.rows = data.total_rows;
      outcome_.summary.input = data.description;
      data = {};
      return read_graph();
    }
    if (!request_.graph.search.k)
      request.search.k = std::clamp<std::uint64_t>(data.total_rows - 1, 1, kUsualK);
    ShardGraph graph = find_shard_graph(transport_, request, std::move(data), observer_);
    outcome_.summary = graph.summary;
    return std::move(graph.rows);
  }

  void check_graph(const GraphInfo& info) const {
    const std::string file = request_.graph_file.string();
    const std::uint64_t rows = outcome_.summary.rows;
    if (info.rows > rows || (info.rows < rows && !info.may_have_more_rows))
      throw InputError("{} has {} rows, but {} has {}", file, info.rows, request_.graph.input.name(), rows);
    if (request_.method == LabelMethod::kWeightedKprop && !info.has_distances)
      throw InputError("{} has no distances, which --method sw-kprop needs", file);
    if (info.k && request_.graph.search.k > info.k) {
      throw InputError("k = {} is too large: {} lists {} neighbours a row", *request_.graph.search.k, file,
                       *info.k);
    }
  }

  GraphRows read_graph() {
    const IdBlocks blocks(transport_, outcome_.summary.rows);
    GraphRows graph{Buffer<Id>(blocks.end() - blocks.begin()), {}};
    std::iota(graph.ids.begin(), graph.ids.end(), blocks.begin());
    agree(transport_, [&] {
      const std::unique_ptr<GraphReader> reader = open_graph(request_.graph_file);
      check_graph(reader->info());
      const NeighborLists lists = reader->read(graph.ids, outcome_.summary.rows);
      std::vector<Neighbor> others;
      for (std::size_t row = 0; row < lists.size(); ++row) {
        drop_self(lists[row], graph.ids[row], Goal::kAll, others);
        if (!std::ranges::all_of(others,
                                 [](const Neighbor& other) { return std::isfinite(other.distance); })) {
          throw InputError("{}: the row with id {} has a distance that is not a finite number",
                           request_.graph_file.string(), graph.ids[row]);
        }
        if (const std::uint64_t k = request_.graph.search.k.value_or(Goal::kAll); others.size() > k) {
          std::ranges::stable_sort(others, {}, &Neighbor::distance);
          others.resize(k);
        }
        graph.lists.push_back(others);
      }
    });
    outcome_.summary.points = graph.ids.size();
    outcome_.summary.edges = sum_over_ranks(transport_, graph.lists.neighbors.size());
    return graph;
  }

  void write(const ScoredRows& rows, TextOutputs& outputs) const {
    const char separator = separator_for(request_.output);
    std::vector<std::string> cells(given_.names.size());
    for (std::size_t label = 0; label < cells.size(); ++label) spell_label(given_.names[label], cells[label]);
    outputs.append_rows(request_.output, fmt::format("id{0}label{0}score\n", separator),
                        outcome_.summary.rows, rows.ids, std::span(rows.best),
                        [&](const LabelScore& best, std::string& line) {
                          line += separator;
                          if (best.label != kNoLabel) line += cells[best.label];
                          line += separator;
                          spell_number(best.score, line);
                        });
  }

  Transport& transport_;
  const LabelRequest& request_;
  JobObserver& observer_;
  GivenLabels given_;
  LabelOutcome outcome_;
};

}  // namespace

LabelOutcome run_label_job(Transport& transport, const LabelRequest& request, JobObserver& observer) {
  return LabelJob(transport, request, observer).run();
}

}  // namespace rankcover
