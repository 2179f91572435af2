// The clustering approximation of Ferhatosmanoglu, Tuncel, Agrawal and El Abbadi: k-means on the leading
// principal coordinates. A query reads the clusters of its nearest centroids, ranks their rows on a prefix of
// the coordinates, and measures the best of those on all.
#include "src/distance/numbering.h"
#include "src/index/approximate/approximate_index.h"
#include "src/index/cluster/centroids.h"
#include "src/index/cluster/leading_coordinates.h"
#include "src/index/index_entry.h"
#include "src/index/shuffle.h"

namespace rankcover {
namespace {

constexpr std::size_t kClusteredAxes = 32;
constexpr double kUsualPrefix = 96;
constexpr std::size_t kTrainingRowsPerCluster = 32;
// Coordinates are made for this many rows at a time.
constexpr std::size_t kLeadingBatch = 1 << 13;

class ClusterIndex final : public ApproximateIndex {
 public:
  ClusterIndex(const Space& space, const Blueprint& blueprint)
      : space_(space),
        leading_(dynamic_cast<const Frame&>(*space.chart()), space.points()),
        clustered_axes_(leading_.rotated() ? std::min(kClusteredAxes, leading_.size()) : leading_.size()),
        clusters_(space.points().size(), kNoCluster) {
    const std::size_t count = clusters_.size();
    const auto wanted = static_cast<std::size_t>(
        std::min(blueprint.spec.number("clusters").value_or(std::sqrt(count)), static_cast<double>(count)));
    if (blueprint.earlier == nullptr || !inherit(*blueprint.earlier, wanted)) train(wanted, blueprint.seed);
    if (std::ranges::count(clusters_, kNoCluster) != 0) {
      assign_the_rest();
      recentre();
    }
    const RowLists members = RowLists::collect(centroids_->size(), [&](const auto& put) {
      for (Row row = 0; row < count; ++row) put(clusters_[row], row);
    });
    packed_.emplace(space, members);
    if (!leading_.rotated()) return;
    const auto prefix = static_cast<std::size_t>(blueprint.spec.number("prefix").value_or(kUsualPrefix));
    prefixes_.emplace(
        leading_.of(space.points(), all_rows(count), Role::kStored, std::min(prefix, leading_.size())),
        blueprint.spec);
    packed_prefixes_.emplace(prefixes_->space(), members);
  }

  const Tiles* tiles() const override { return packed_->tiles.get(); }
  Work construction_work() const override { return construction_; }
  IndexState state() const override {
    IndexState state;
    state.put("clusters", clusters_);
    return state;
  }

  // The effort is the number of clusters read.
  bool exhausted_by(Goal goal) const override {
    return goal.effort >= static_cast<double>(centroids_->size());
  }
  double visits_each(Goal goal) const override {
    return goal.effort + static_cast<double>(leading_.size()) / 2 +
           (prefixes_ && !goal.by_radius() ? static_cast<double>(finalists(goal)) : 0);
  }
  NearLists::Repeats repeats() const override { return NearLists::Repeats::kNever; }

  Work propose(const QuerySet& queries, Goal goal, NearLists& lists) const override {
    Work work;
    const NearLists nearest =
        centroids_->nearest(leading_.of(queries.points(), queries.rows(), Role::kQuery, clustered_axes_),
                            std::min(static_cast<std::size_t>(goal.effort), centroids_->size()), work);
    const RowLists readers = RowLists::collect(centroids_->size(), [&](const auto& put) {
      for (std::size_t query = 0; query < queries.size(); ++query) {
        for (const Row cluster : nearest.rows(query)) put(cluster, query);
      }
    });
    return work += prefixes_ ? read_prefixes_first(queries, goal, readers, lists)
                             : visit_buckets(queries, readers, *packed_, lists);
  }

 private:
  static constexpr Row kNoCluster = ~Row{0};

  // More effort also trusts the prefix less.
  [[nodiscard]] std::size_t finalists(Goal goal) const {
    const double rows = static_cast<double>(goal.count + 2) * (1.5 + std::sqrt(goal.effort) / 2);
    return static_cast<std::size_t>(std::min(rows, static_cast<double>(clusters_.size())));
  }

  Work read_prefixes_first(const QuerySet& queries, Goal goal, const RowLists& readers,
                           NearLists& lists) const {
    const Space& space = prefixes_->space();
    const Points prefixes =
        leading_.of(queries.points(), queries.rows(), Role::kQuery, space.points().columns());
    NearLists best(queries.size(), goal.by_radius() ? Goal::kAll : finalists(goal), repeats());
    for (std::size_t query = 0; query < queries.size(); ++query)
      best.set_limit(query, space.limit_for(prefixes[query], space_.scale().root(lists.limit(query)), 0));
    const Buffer<Row> everyone = all_rows(queries.size());
    Work work = visit_buckets(*space.encode(prefixes, everyone), readers, *packed_prefixes_, best);
    return work += sum_work(queries.size(), kLanes, [&](std::size_t begin, std::size_t end, Work& part) {
             for (std::size_t query = begin; query < end; ++query) {
               best.settle(query);
               visit_rows(queries, query, best.rows(query), lists, part);
             }
           });
  }

  // Calls `take(rows, coordinates)` for the rows that have a cluster, or for those that have none.
  template <class Take>
  void in_batches(bool assigned, const Take& take) const {
    Buffer<Row> rows = all_rows(clusters_.size());
    std::erase_if(rows, [&](Row row) { return (clusters_[row] != kNoCluster) != assigned; });
    for (std::size_t first = 0; first < rows.size(); first += kLeadingBatch) {
      const auto some = std::span(rows).subspan(first, std::min(kLeadingBatch, rows.size() - first));
      take(some, leading_.of(space_.points(), some, Role::kStored, clustered_axes_));
    }
  }

  void train(std::size_t wanted, std::uint64_t seed) {
    std::ranges::fill(clusters_, kNoCluster);
    const Buffer<Row> sample =
        shuffled(sample_rows(clusters_.size(), kTrainingRowsPerCluster * wanted), seed);
    centroids_.emplace(
        k_means(leading_.of(space_.points(), sample, Role::kStored, clustered_axes_), wanted, construction_));
  }

  // Rows keep their clusters, unless there are now far too few or too many of those.
  bool inherit(const EarlierIndex& earlier, std::size_t wanted) {
    const std::span<const Row> before = earlier.state.get<Row>("clusters");
    if (earlier.added.size() == clusters_.size()) return false;
    for (std::size_t old = 0; old < before.size(); ++old) {
      if (earlier.new_rows[old] != EarlierIndex::kRemoved) clusters_[earlier.new_rows[old]] = before[old];
    }
    recentre();
    const std::size_t count = centroids_->size();
    return earlier.unchanged() || (2 * count > wanted && count < 2 * wanted);
  }

  void assign_the_rest() {
    in_batches(false, [&](std::span<const Row> rows, const Points& coordinates) {
      const NearLists nearest = centroids_->nearest(coordinates, 1, construction_);
      for (std::size_t i = 0; i < rows.size(); ++i) clusters_[rows[i]] = nearest.rows(i).front();
    });
  }

  // Drops the empty clusters, and moves the centroids to the means of the others.
  void recentre() {
    Numbering numbers;
    for (Row& cluster : clusters_) cluster = cluster == kNoCluster ? cluster : numbers.add(cluster) - 1;
    Means means(numbers.size(), clustered_axes_);
    in_batches(true, [&](std::span<const Row> rows, const Points& coordinates) {
      for (std::size_t i = 0; i < rows.size(); ++i) means.add(coordinates.row<float>(i), clusters_[rows[i]]);
    });
    centroids_.emplace(means.points());
  }

  const Space& space_;
  LeadingCoordinates leading_;
  std::size_t clustered_axes_;
  Buffer<Row> clusters_;  // By row.
  std::optional<Centroids> centroids_;
  std::optional<PackedBuckets> packed_;
  std::optional<Cloud> prefixes_;
  std::optional<PackedBuckets> packed_prefixes_;
  Work construction_;
};

bool has_euclidean_coordinates(const Metric& metric) {
  const auto* vectors = dynamic_cast<const VectorMetric*>(&metric);
  return vectors != nullptr && vectors->geometry().norm == Norm::kSquares &&
         vectors->geometry().periods.empty();
}

// The prefixes, as floats and in tiles.
double cluster_bytes(const IndexLoad& load) {
  return 24 + 6 * std::min(load.spec.number("prefix").value_or(kUsualPrefix),
                           static_cast<double>(load.columns) / 3);
}

}  // namespace

IndexEntry cluster_index() {
  return {.name = "cluster",
          .build = construct_index<ClusterIndex>,
          .needs = {"dense rows under a Euclidean norm", has_euclidean_coordinates},
          .bytes_per_row = cluster_bytes,
          .parameters = {{"clusters", 1, 65536, true},
                         {"prefix", 1, 192, true},
                         {"probes", 1, kMostEffort, true}},
          .effort = "probes"};
}

}  // namespace rankcover
