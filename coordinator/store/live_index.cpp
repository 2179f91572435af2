#include "coordinator/store/live_index.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "coordinator/moving.h"
#include "coordinator/own_graph.h"
#include "coordinator/store/id_list.h"
#include "coordinator/store/index_writer.h"
#include "coordinator/store/saved_options.h"
#include "src/core/error.h"
#include "src/core/sampling.h"
#include "src/io/input/parts.h"

namespace rankcover {
namespace {

constexpr const char* kIndexName = "the index";
constexpr double kNeighborsPerBatch = 1 << 22;

}  // namespace

LiveIndex::LiveIndex(Transport& transport, LoadedData data, const SearchRequest& search)
    : transport_(transport) {
  agree(transport, [&] { check_indexable(search); });
  Holdings held;
  held.schema.search = search;
  adopt_for_index(transport, data, held.schema, held.tables);
  agree(transport, [&] { held.schema.check_weighted(data.rows, data.name); });
  held.rows = held.next_id = data.total_rows;
  held.shards.push_back({std::move(data.rows)});
  open(std::move(held), true);
}

LiveIndex::LiveIndex(Transport& transport, const std::filesystem::path& folder, const MetricOptions& metric)
    : transport_(transport) {
  Snapshot snapshot(transport, folder, metric.custom);
  agree(transport, [&] {
    const Spec& saved = snapshot.manifest().schema.search.metric.spec;
    if (metric.custom ? saved.text() == metric.spec.text() : saved.name() != kCustomMetric) return;
    throw InputError("{} was built with the metric {}, but {} was given", folder.string(), saved.text(),
                     metric.custom ? metric.spec.text() : "no distance");
  });
  open(hold_index(transport, snapshot), false);
}

// The old shards stay until the new ones stand on every rank.
void LiveIndex::open(Holdings held, bool may_approximate) {
  const std::uint64_t planned_rows = held.in_shards && shards_ ? planned_rows_ : held.rows;
  const std::pair counts(held.rows, held.next_id);
  held.lasting = true;
  held.schema.search.k = held.schema.search.k.value_or(kLikeliestCount);
  auto shards = std::make_unique<ShardSet>(transport_, std::move(held), may_approximate);
  agree(transport_, [] {});
  shards_ = std::move(shards);
  schema_ = shards_->schema();
  planned_rows_ = planned_rows;
  std::tie(rows_, next_id_) = counts;
  aimed_.reset();
  changed_ = false;
  added_ = schema_.no_rows();
  removed_.clear();
}

Schema LiveIndex::admit(LoadedData& data) const {
  Schema schema = schema_;
  agree(transport_, [&] {
    const DataShape shape{data.rows.points.kind(), data.rows.points.columns()};
    if (data.total_rows != 0) {
      schema.check_fit(shape, data.name, kIndexName);
      if (schema.too_narrow_for(shape.kind)) schema.kind = shape.kind;
    }
    schema.convert(data.rows, shards_->tables(), data.name);
    schema.check_weighted(data.rows, data.name);
  });
  return schema;
}

Id LiveIndex::add(LoadedData data) {
  const std::vector<std::size_t> counts = gather_all(transport_, data.rows.ids.size());
  schema_ = admit(data);
  if (schema_.kind == Kind::kSparse) schema_.columns = std::max(schema_.columns, data.rows.points.columns());
  for (Id& id : data.rows.ids) id += next_id_;
  added_.append(data.rows);
  changed_ |= data.total_rows != 0;
  rows_ += data.total_rows;
  return std::reduce(counts.data(), counts.data() + transport_.rank(),
                     std::exchange(next_id_, next_id_ + data.total_rows));
}

void LiveIndex::remove(std::vector<Id> ids) {
  ids = join_over_ranks(transport_, ids);
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());

  std::vector<std::size_t> own;
  for (std::size_t place = 0; place < ids.size(); ++place) {
    const Id id = ids[place];
    if ((shards_->holds(id) || std::ranges::binary_search(added_.ids, id)) &&
        !std::ranges::binary_search(removed_, id))
      own.push_back(place);
  }
  std::vector<std::uint8_t> present(ids.size());
  for (const std::size_t place : join_over_ranks(transport_, own)) present[place] = 1;
  agree(transport_, [&] {
    const auto absent = std::ranges::find(present, 0);
    if (absent == present.end()) return;
    const Id id = ids[static_cast<std::size_t>(absent - present.begin())];
    throw InputError("id {} is not in the index: {}; nothing was removed", id, why_absent(id, next_id_));
  });
  const auto first_new = removed_.insert(removed_.end(), ids.begin(), ids.end());
  std::inplace_merge(removed_.begin(), first_new, removed_.end());
  changed_ |= !ids.empty();
  rows_ -= ids.size();
}

Holdings LiveIndex::holdings_without_removed() const {
  Holdings held = shards_->copy_holdings();
  for (HeldShard& shard : held.shards) drop_rows(shard.rows, removed_);
  drop_rows(held.aside, removed_);
  held.zero_ids.assign(held.aside.ids.begin(), held.aside.ids.end());
  held.make_room_for(schema_.kind);
  held.schema = schema_;
  held.rows = rows_;
  held.next_id = next_id_;
  return held;
}

OwnedRows LiveIndex::added_rows() const {
  OwnedRows added = schema_.no_rows();
  added.append(added_);
  drop_rows(added, removed_);
  return added;
}

bool LiveIndex::join_shards(Holdings& held, OwnedRows& added) const {
  const Geometry& geometry = shards_->geometry();
  // The longest row sets the scale of all lengths under `dot`.
  const bool plan_stands = schema_.kind == shards_->schema().kind && geometry.longest() == 0 &&
                           geometry.metric().measure_longest(added.points) == 0 && rows_ <= 2 * planned_rows_;
  if (!on_all_ranks(transport_, plan_stands && held.in_shards && held.shards.size() == 1)) return false;
  OwnedRows& rows = held.shards.front().rows;
  const std::size_t ranks = transport_.size();
  const std::size_t sampled =
      ranks == 1 ? 0 : 1 + sample_size(ranks, rows.ids.size(), rows.points.bytes().size()) / ranks;
  const Buffer<std::uint32_t> owners = join_nearest(
      geometry, added.points, gather_all(transport_, rows.gather(sample_rows(rows.ids.size(), sampled))),
      gather_all<std::uint64_t>(transport_, rows.ids.size()));
  rows.append(move_rows(transport_, std::exchange(added, schema_.no_rows()), owners));
  return !lopsided(gather_all<std::uint64_t>(transport_, rows.ids.size()));
}

void LiveIndex::catch_up() {
  if (!changed_ && schema_.kind == shards_->schema().kind) return;
  Holdings held = holdings_without_removed();
  OwnedRows added = added_rows();
  const bool cut_anew = !join_shards(held, added);
  if (cut_anew) {
    held.shards.push_back({std::move(added)});
    held.heap_up();
  }
  open(std::move(held), cut_anew);
}

// Calibration is repeated only when the goal or the accuracy changes.
void LiveIndex::aim(const SearchRequest& asked) {
  const auto wish = [](const SearchRequest& search) {
    return std::tuple(search.k, search.radius, search.recall, search.epsilon);
  };
  if (aimed_ && wish(*aimed_) == wish(asked)) return;
  aimed_.reset();
  QueryRequest request;
  request.source.files = {kIndexName};
  request.search = asked;
  SearchRequest search;
  agree(transport_, [&] {
    search = with_saved(request, schema_.search);
    check_search(search);
    if (search.k > rows_) throw InputError("k = {} is too large: the index has {} rows", *search.k, rows_);
  });
  shards_->search_for(search);
  agree(transport_, [] {});
  aimed_ = asked;
}

// A radius may hold any number of rows, so a few queries go first.
double LiveIndex::neighbors_each(const Points& queries) {
  if (aimed_->k) return static_cast<double>(*aimed_->k);
  const auto rows = static_cast<double>(rows_);
  if (on_all_ranks(transport_, static_cast<double>(queries.size()) * rows <= kNeighborsPerBatch)) return rows;
  const Points probes =
      queries.gather(sample_rows(queries.size(), std::min<std::size_t>(16, queries.size() / 16)));
  return static_cast<double>(shards_->answer(probes).neighbors.size()) /
         static_cast<double>(std::max<std::size_t>(1, probes.size()));
}

JobSummary LiveIndex::answer(LoadedData queries, const SearchRequest& asked,
                             const std::function<void(const NeighborLists&)>& take) {
  schema_ = admit(queries);
  catch_up();
  aim(asked);
  Points& points = queries.rows.points;
  if (schema_.weighted()) shards_->metric().prepare(points, queries.rows.ids);
  const double each = neighbors_each(points);
  check_lists_fit(transport_, each * static_cast<double>(points.size()));

  const std::size_t own_batches =
      1 + static_cast<std::size_t>((each + 1) * static_cast<double>(points.size()) / kNeighborsPerBatch);
  const std::size_t batches = most_over_ranks(transport_, own_batches);
  if (batches == 1) {
    take(shards_->answer(points));
  } else {
    const Buffer<Row> rows = all_rows(points.size());
    for (std::size_t batch = 0; batch < batches; ++batch) {
      const std::size_t begin = part_start(rows.size(), batch, batches);
      const auto some = std::span(rows).subspan(begin, part_start(rows.size(), batch + 1, batches) - begin);
      take(shards_->answer(points.gather(some)));
    }
  }
  JobSummary summary;
  shards_->summarize(summary);
  return summary;
}

void LiveIndex::save(const std::filesystem::path& folder) {
  agree(transport_, [&] {
    if (transport_.rank() == 0) check_replaceable(folder);
  });
  Holdings held = holdings_without_removed();
  held.shards.push_back({added_rows()});
  held.heap_up();
  Manifest manifest;
  manifest.schema = schema_;
  manifest.next_id = next_id_;
  manifest.shards.resize(transport_.size());
  SilentObserver observer;
  IndexWriter writer(transport_, folder, Transaction::Aim::kReplace, observer);
  writer.write_all(manifest, held.tables, std::move(held.shards.front().rows), nullptr);
  writer.commit(manifest);
}

}  // namespace rankcover
