#include "coordinator/accuracy/eval_job.h"

#include "coordinator/accuracy/true_distances.h"
#include "coordinator/collectives.h"
#include "coordinator/preparation.h"
#include "coordinator/store/shard_set.h"
#include "src/core/error.h"
#include "src/core/random.h"
#include "src/io/graph_reader.h"

namespace rankcover {
namespace {

// What some of a result's lists look like.
struct ListShapes {
  std::uint64_t lists = 0;
  std::uint64_t with_self = 0;
  std::uint64_t shortest = UINT64_MAX;
  std::uint64_t longest = 0;
};

class EvalJob {
 public:
  EvalJob(Transport& transport, const EvalRequest& request)
      : transport_(transport), request_(request), graph_(request.queries.files.empty()) {}

  EvalOutcome run(JobObserver& observer) {
    observer.begin_phase("read");
    agree(transport_, [&] {
      check_metric(request_.search.metric);
      result_ = open_graph(request_.result);
    });
    Holdings held = hold_data(transport_, request_.data, request_.search);
    total_ = held.rows;
    take_rows(held);
    settle_goal(*held.schema.metric());

    observer.begin_phase("build");
    SearchRequest& exact = held.schema.search;
    exact.k = goal_.by_radius() ? std::nullopt : std::optional<std::uint64_t>(full());
    exact.radius = goal_.radius;
    agree(transport_, [&] { check_search(exact); });
    ShardSet shards(transport_, std::move(held), false);

    observer.begin_phase("search");
    Accuracy own;
    for_each_batch(shards.metric(), [&](const OwnedRows& queries, NeighborLists& found, double done) {
      const NeighborLists truth = shards.answer(queries.points);
      for (std::size_t i = 0; i < truth.size(); ++i) judge(queries.ids[i], found[i], truth[i], own);
      if (radius_guessed_) check_guess(own);
      observer.progress("searching", done);
    });
    return {sum_over_ranks(transport_, own), goal_};
  }

 private:
  [[nodiscard]] std::size_t full() const { return goal_.count + (graph_ && !goal_.by_radius() ? 1 : 0); }
  [[nodiscard]] const OwnedRows& queries() const { return graph_ ? targets_ : outside_; }

  // Keeps the rows apart from the shards, in the form that the metric compares.
  void take_rows(Holdings& held) {
    std::uint64_t sources = total_;
    if (!graph_) {
      LoadedData loaded = load_data(transport_, request_.queries, held.schema.row_form());
      outside_ = std::move(loaded.rows);
      sources = loaded.total_rows;
      narrow_together(transport_, outside_.points);
      agree(transport_, [&] {
        held.schema.check_fit({outside_.points.kind(), outside_.points.columns()}, loaded.name,
                              request_.data.name());
        held.make_room_for(outside_.points.kind());
        held.schema.convert(outside_, held.tables, loaded.name);
      });
    }
    targets_ = held.shards.front().rows;
    agree(transport_, [&] {
      const GraphInfo& info = result_->info();
      if (info.rows > sources || (info.rows < sources && !info.may_have_more_rows)) {
        throw InputError("{} has {} rows, but {} has {}{}", request_.result.string(), info.rows,
                         (graph_ ? request_.data : request_.queries).name(), sources,
                         graph_ ? "; for the answers to queries, give --queries" : "");
      }
      if (!held.schema.weighted()) return;
      const std::unique_ptr<Metric> metric = held.schema.metric();
      naming_file(request_.data.name(), [&] { metric->prepare(targets_.points, targets_.ids); });
      if (!graph_)
        naming_file(request_.queries.name(), [&] { metric->prepare(outside_.points, outside_.ids); });
    });
    const std::uint64_t step = std::max<std::uint64_t>(1, sources / request_.sample.value_or(sources + 1));
    for (Row row = 0; row < queries().ids.size(); ++row) {
      const Id id = queries().ids[row];
      if (step == 1 || RandomStream(request_.search.seed, id / step).below(step) == id % step)
        judged_.push_back(row);
    }
  }

  [[nodiscard]] NeighborLists read(std::span<const Id> ids) const {
    NeighborLists lists;
    agree(transport_, [&] {
      lists = result_->read({ids.begin(), std::ranges::lower_bound(ids, result_->info().rows)}, total_);
    });
    while (lists.size() < ids.size()) lists.push_back({});
    return lists;
  }

  [[nodiscard]] ListShapes sample_shapes() const {
    std::vector<Id> ids;
    for (const Row row : sample_rows(queries().ids.size(), 1024)) ids.push_back(queries().ids[row]);
    const NeighborLists lists = read(ids);
    ListShapes own{.lists = ids.size()};
    for (std::size_t i = 0; i < ids.size(); ++i) {
      own.with_self += graph_ && std::ranges::count(lists[i], ids[i], &Neighbor::id) != 0 ? 1 : 0;
      own.shortest = std::min(own.shortest, lists[i].size());
      own.longest = std::max(own.longest, lists[i].size());
    }
    ListShapes all;
    for (const ListShapes& part : gather_all(transport_, own))
      all = {all.lists + part.lists, all.with_self + part.with_self, std::min(all.shortest, part.shortest),
             std::max(all.longest, part.longest)};
    return all;
  }

  void settle_goal(const Metric& metric) {
    const GraphInfo& info = result_->info();
    const SearchRequest& search = request_.search;
    const ListShapes shapes = sample_shapes();
    const bool even =
        shapes.shortest == shapes.longest && info.edges == shapes.longest * info.rows && info.edges != 0;
    by_place_ = info.k.has_value() || even;
    // Where most rows list themselves, that takes one of the places.
    const std::uint64_t places =
        info.k.value_or(shapes.longest) - (2 * shapes.with_self > shapes.lists ? 1 : 0);
    if (search.k || (by_place_ && search.radius == kInfinity)) {
      goal_ = {.count = search.k.value_or(places)};
    } else if (search.radius != kInfinity) {
      goal_ = {.radius = search.radius};
    } else {
      goal_ = {.radius = longest_distance(metric)};
      radius_guessed_ = true;
    }
    agree(transport_, [&] {
      const std::string name = request_.result.string();
      if (goal_.count == 0 || goal_.radius == -kInfinity)
        throw InputError("{} lists no neighbours; give -k or --radius", name);
      if (goal_.by_radius()) return;
      if (by_place_ && goal_.count > places)
        throw InputError("k = {} is too large: {} lists {} neighbours a row", goal_.count, name, places);
      if (full() > total_)
        throw InputError("k = {} is too large: {} has {} rows", goal_.count, request_.data.name(), total_);
    });
  }

  [[nodiscard]] double longest_distance(const Metric& metric) const {
    double longest = -kInfinity;
    for_each_batch(metric, [&](const OwnedRows& /*queries*/, NeighborLists& found, double /*done*/) {
      for (const Neighbor& neighbor : found.neighbors) longest = std::max(longest, neighbor.distance);
    });
    return most_over_ranks(transport_, longest);
  }

  // A union or mutual graph also has rows of different lengths.
  void check_guess(const Accuracy& own) const {
    const Accuracy all = sum_over_ranks(transport_, own);
    agree(transport_, [&] {
      if (all.recall() < 0.5)
        throw InputError(
            "the rows of {} differ in length, but it does not look like a radius graph; give -k or --radius",
            request_.result.string());
    });
  }

  // Batches grow from a small one, since a radius may hold very many rows.
  void for_each_batch(const Metric& metric,
                      const std::function<void(const OwnedRows&, NeighborLists&, double)>& take) const {
    constexpr std::size_t kBatchBytes = 1 << 27;
    const TrueDistances distances(transport_, metric, targets_);
    const std::size_t listed = result_->info().edges / (result_->info().rows + 1);
    const std::size_t most_each = sizeof(Neighbor) * std::max(listed, goal_.by_radius() ? 1 : goal_.count) +
                                  queries().points.bytes().size() / (queries().ids.size() + 1);
    std::size_t size = goal_.by_radius() ? 32 : kBatchBytes;
    for (std::size_t first = 0; most_over_ranks(transport_, judged_.size() - first) != 0; size *= 64) {
      size = std::min({size, 1 + kBatchBytes / most_each, judged_.size() - first});
      const OwnedRows batch =
          queries().gather(std::span(judged_).subspan(std::exchange(first, first + size), size));
      NeighborLists found = read(batch.ids);
      distances.fill(batch.points, found);
      take(batch, found, static_cast<double>(first) / static_cast<double>(judged_.size() + 1));
    }
  }

  void judge(Id id, std::span<const Neighbor> listed, std::span<const Neighbor> truth, Accuracy& accuracy) {
    constexpr Id kNobody = ~Id{0};
    drop_self(listed, graph_ ? id : kNobody, Goal::kAll, found_);
    if (by_place_ && found_.size() > goal_.count) found_.resize(goal_.count);
    std::ranges::sort(found_);
    found_.erase(std::unique(found_.begin(), found_.end()), found_.end());
    drop_self(truth, graph_ ? id : kNobody, graph_ ? full() : Goal::kAll, truth_);
    accuracy.add(found_, truth_);
  }

  Transport& transport_;
  const EvalRequest& request_;
  bool graph_;
  std::unique_ptr<GraphReader> result_;
  std::uint64_t total_ = 0;
  OwnedRows targets_;
  OwnedRows outside_;
  std::vector<Row> judged_;  // Of this rank's queries.
  Goal goal_;
  bool by_place_ = false;  // All lists have as many places, and the first count.
  bool radius_guessed_ = false;
  std::vector<Neighbor> found_;
  std::vector<Neighbor> truth_;
};

}  // namespace

EvalOutcome run_eval_job(Transport& transport, const EvalRequest& request, JobObserver& observer) {
  return EvalJob(transport, request).run(observer);
}

}  // namespace rankcover
