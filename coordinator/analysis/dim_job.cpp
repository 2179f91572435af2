#include "coordinator/analysis/dim_job.h"

#include "coordinator/analysis/batches.h"
#include "coordinator/analysis/covers.h"
#include "coordinator/analysis/drawn_rows.h"
#include "coordinator/collectives.h"
#include "src/analysis/local_dimension.h"
#include "src/core/error.h"
#include "src/core/parallel.h"

namespace rankcover {
namespace {

// Ball sizes are counted up to the first, and estimated from a sample of the second beyond.
constexpr std::uint64_t kCountedRows = 1000;
constexpr std::size_t kSampledRows = 8192;

// The true distances to a stored row's neighbours.
std::vector<double> radii_of(const Ruler& ruler, RowBytes centre, Id id, std::span<const Neighbor> list) {
  std::vector<Neighbor> others;
  drop_self(list, id, list.size(), others);
  std::vector<double> radii(others.size());
  std::ranges::transform(others, radii.begin(),
                         [&](const Neighbor& other) { return ruler.radius(centre, other.distance); });
  return radii;
}

class DimJob {
 public:
  DimJob(Transport& transport, Holdings held, JobObserver& observer)
      : transport_(transport),
        observer_(observer),
        rows_(sum_over_ranks(transport, held.shards.front().rows.ids.size())),
        shards_(transport, std::move(held), false),
        ruler_(shards_.metric(), !metric_traits(shards_.schema().search.metric).true_distance) {}

  [[nodiscard]] const ShardSet& shards() const { return shards_; }

  Dimensions estimate(std::size_t centres, std::uint64_t seed) {
    const OwnedRows drawn = draw_rows(transport_, shards_, std::max(centres, kSampledRows), seed);
    const auto affordable =
        static_cast<std::size_t>(kSampledRows / std::min(8.0, pair_dearness(drawn.points)));
    const OwnedRows sample = drawn.gather(all_rows(std::min(affordable, drawn.ids.size())));
    Dimensions dimensions;
    dimensions.rows = rows_;
    dimensions.centres = std::min(centres, drawn.ids.size());
    dimensions.by_chords = ruler_.by_chords();
    measure_centres(deal_rows(transport_, drawn, centres), sample, dimensions);
    dimensions.scales = measure_doubling(transport_, shards_, ruler_, sample, rows_, seed);
    return dimensions;
  }

  // For each of the shard's rows.
  std::vector<std::optional<double>> local_dimensions() {
    const Shard& shard = *shards_.shards().front();
    Buffer<Id> id_of_point(shard.points().size());
    for (Row row = 0; row < shard.ids().size(); ++row) id_of_point[shard.point_of(row)] = shard.ids()[row];
    // In this order a packet's rows lie close together.
    Buffer<Row> order;
    for (std::size_t group = 0; group < shard.groups().size(); ++group)
      order.insert(order.end(), shard.groups()[group].begin(), shard.groups()[group].end());

    std::vector<std::optional<double>> by_point(order.size());
    for_each_list(shard.points(), order, kLocalNeighbors, [&](Row point, std::span<const Neighbor> list) {
      by_point[point] = local_dimension(radii_of(ruler_, shard.points()[point], id_of_point[point], list));
    });
    std::vector<std::optional<double>> by_row(shard.ids().size());
    for (Row row = 0; row < by_row.size(); ++row) by_row[row] = by_point[shard.point_of(row)];
    return by_row;
  }

 private:
  // A stored row finds itself too.
  void for_each_list(const Points& points, std::span<const Row> rows, std::uint64_t neighbors,
                     const TakeList& take) {
    shards_.aim({.count = std::min(rows_, neighbors + 1)});
    for_each_answer(transport_, shards_, points, rows, neighbors, observer_, take);
  }

  void measure_centres(const OwnedRows& centres, const OwnedRows& sample, Dimensions& dimensions) {
    struct Findings {
      std::vector<double> expansions;
      std::vector<double> local;
      PairCounts pairs;
    };
    std::vector<Findings> by_thread(thread_count());
    const Buffer<Row> sampled_rows = all_rows(sample.ids.size());
    const auto measure = [&](Row centre, std::span<const Neighbor> list) {
      const std::size_t place = transport_.rank() + centre * transport_.size();
      const std::vector<double> nearest = radii_of(ruler_, centres.points[centre], centres.ids[centre], list);
      std::vector<double> sampled = nearest;
      if (nearest.size() + 1 < rows_) {
        ruler_.measure(centres.points[centre], sample.points, sampled_rows, sampled);
        if (place < sampled.size()) sampled.erase(sampled.begin() + static_cast<std::ptrdiff_t>(place));
      }
      const BallSizes balls(nearest, sampled, rows_ - 1);
      Findings& findings = by_thread[thread_number()];
      findings.pairs.add(balls, place);
      if (const auto expansion = balls.expansion_dimension()) findings.expansions.push_back(*expansion);
      if (const auto local = local_dimension(nearest)) findings.local.push_back(*local);
    };
    for_each_list(centres.points, all_rows(centres.ids.size()), kCountedRows, measure);

    Findings own;
    for (const Findings& some : by_thread) {
      own.expansions.insert(own.expansions.end(), some.expansions.begin(), some.expansions.end());
      own.local.insert(own.local.end(), some.local.begin(), some.local.end());
      own.pairs.add(some.pairs.shells());
    }
    dimensions.expansions = join_over_ranks(transport_, own.expansions);
    dimensions.local = join_over_ranks(transport_, own.local);
    PairCounts pairs;
    pairs.add(join_over_ranks(transport_, own.pairs.shells()));
    dimensions.correlation = pairs.correlation();
  }

  Transport& transport_;
  JobObserver& observer_;
  std::uint64_t rows_;
  ShardSet shards_;
  Ruler ruler_;
};

}  // namespace

DimOutcome run_dim_job(Transport& transport, const DimRequest& request, TextOutputs& outputs,
                       JobObserver& observer) {
  SearchRequest search = request.search;
  search.k = kLocalNeighbors + 1;
  agree(transport, [&] { check_search(search); });
  observer.begin_phase("read");
  Holdings held = hold_data(transport, request.input, search);
  const std::uint64_t all = held.rows;
  // Rows without direction lie nowhere, and so have no dimension.
  const std::uint64_t zero_rows =
      sum_over_ranks(transport, take_zero_rows(held.shards.front().rows, *held.schema.metric()).size());
  agree(transport, [&] {
    if (all - zero_rows >= 3) return;
    throw InputError("{} has {} rows{}, and a dimension needs at least 3", request.input.name(),
                     all - zero_rows, zero_rows == 0 ? "" : " that are not zero vectors");
  });
  held.schema.search.k = std::min(*search.k, all - zero_rows);

  observer.begin_phase("build");
  DimJob job(transport, std::move(held), observer);
  observer.begin_phase("search");
  DimOutcome outcome{job.estimate(request.centres, search.seed), {}};
  if (!request.local.empty()) {
    const std::vector<std::optional<double>> local = job.local_dimensions();
    observer.begin_phase("write");
    const char separator = separator_for(request.local);
    outputs.append_rows(request.local, fmt::format("id{}dimension\n", separator), all,
                        job.shards().shards().front()->ids(), std::span(local),
                        [&](std::optional<double> dimension, std::string& line) {
                          line += separator;
                          if (dimension) line += fmt::format("{:.6g}", *dimension);
                        });
  }
  job.shards().summarize(outcome.summary);
  outcome.summary.zero_rows = zero_rows;
  return outcome;
}

}  // namespace rankcover
