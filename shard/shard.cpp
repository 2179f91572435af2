#include "shard/shard.h"

#include <algorithm>

#include "shard/query_order.h"
#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/kernels/columns.h"
#include "src/index/meeting.h"

namespace rankcover {
namespace {

Buffer<double> distances_of(std::span<const Neighbor> bounds) {
  Buffer<double> distances(bounds.size());
  std::ranges::transform(bounds, distances.begin(), &Neighbor::distance);
  return distances;
}

}  // namespace

std::pair<Row, Row> OwnedRows::rows_between(Id begin, Id end) const {
  const auto first_from = [&](Id id) {
    return static_cast<Row>(std::ranges::lower_bound(ids, id) - ids.begin());
  };
  return {first_from(begin), first_from(end)};
}

OwnedRows OwnedRows::gather(std::span<const Row> rows) const {
  OwnedRows gathered{points.gather(rows), Buffer<Id>(rows.size())};
  std::ranges::transform(rows, gathered.ids.begin(), [&](Row row) { return ids[row]; });
  return gathered;
}

void OwnedRows::keep(std::span<const Row> rows) {
  if (is_ragged(points.kind())) {
    *this = gather(rows);
    return;
  }
  for (std::size_t place = 0; place < rows.size(); ++place) {
    if (rows[place] == place) continue;
    const RowBytes row = points[rows[place]];
    std::ranges::copy(row, points.values<std::byte>().data() + place * row.size());
    ids[place] = ids[rows[place]];
  }
  points.resize(rows.size());
  ids.resize(rows.size());
}

void OwnedRows::append(const OwnedRows& other) {
  points.append(other.points);
  ids.insert(ids.end(), other.ids.begin(), other.ids.end());
}

Shard::Shard(OwnedRows rows, const Setting& setting, const Blueprint& index)
    : setting_(setting), rows_(std::move(rows)), twins_(rows_.points) {
  reindex(index);
}

Shard::Shard(OwnedRows rows, const Setting& setting, Blueprint index, SavedIndex saved, bool same_chart)
    : setting_(setting), rows_(std::move(rows)), twins_(rows_.points) {
  EarlierIndex earlier = match(std::move(saved));
  earlier.same_chart = same_chart;
  if (2 * earlier.added.size() <= points().size()) index.earlier = &earlier;
  reindex(index);
}

// A point lives on if its first row is still a point's first row, so the survivors keep their order.
EarlierIndex Shard::match(SavedIndex saved) const {
  const std::span<const Id> before = saved.point_ids;
  EarlierIndex earlier{.state = std::move(saved.state),
                       .new_rows = Buffer<Row>(before.size(), EarlierIndex::kRemoved),
                       .added = {},
                       .choice = std::move(saved.choice)};
  std::size_t old = 0;
  for (Row point = 0; point < points().size(); ++point) {
    const Id id = rows_.ids[twins_.first_row(point)];
    while (old < before.size() && before[old] < id) ++old;
    if (old < before.size() && before[old] == id) {
      earlier.new_rows[old] = point;
    } else {
      earlier.added.push_back(point);
    }
  }
  return earlier;
}

OwnedRows Shard::copy_rows() const {
  Buffer<Row> points(rows_.ids.size());
  for (Row row = 0; row < points.size(); ++row) points[row] = point_of(row);
  return {rows_.points.gather(points), rows_.ids};
}

SavedIndex Shard::save() const {
  if (!chosen_.index) return {};
  SavedIndex saved{chosen_.choice(), chosen_.index->state(), Buffer<Id>(points().size())};
  for (Row point = 0; point < points().size(); ++point)
    saved.point_ids[point] = rows_.ids[twins_.first_row(point)];
  return saved;
}

IndexInputs Shard::inputs() const {
  return {points(), setting_.metric, setting_.frame, setting_.projection, setting_.goal};
}

void Shard::drop_index() {
  chosen_.route.reset();
  chosen_.index.reset();
}

void Shard::reindex(const Blueprint& index) {
  if (points().size() == 0) return;
  drop_index();
  chosen_.space.reset();
  chosen_ = choose_index(index, inputs());
  work_ += chosen_.trials;
}

const TileLayout& Shard::groups() const {
  static const TileLayout none;
  return chosen_.index ? chosen_.index->groups() : none;
}

void Shard::locate(std::span<const Row> points, Role role, float* lead, float* errors) const {
  if (chosen_.space->chart() == &setting_.chart && (role == Role::kStored || setting_.metric.symmetric())) {
    chosen_.space->locate(points, lead, kLanes, errors);
  } else {
    setting_.chart.locate(rows_.points, points, role, lead, kLanes, errors);
  }
}

std::vector<float> Shard::bounding_box() const {
  const std::size_t axes = setting_.chart.axes().count;
  const Buffer<Row> rows = all_rows(points().size());
  std::vector<float> box;
  for (std::size_t axis = 0; axis < axes; ++axis) box.insert(box.end(), {kNoLimit, -kNoLimit});
  std::vector<std::vector<float>> boxes(thread_count(), box);
  parallel_ranges(rows.size(), kLanes, [&](std::size_t begin, std::size_t end) {
    std::array<float, Chart::kMostAxes * kLanes> lead;
    std::array<float, 2 * Chart::kMostAxes> part;
    const auto some = std::span(rows).subspan(begin, end - begin);
    locate(some, Role::kStored, lead.data(), nullptr);
    measure_box({lead.data(), kLanes, axes, nullptr, some.size()}, part.data());
    extend_box(boxes[thread_number()], part.data());
  });
  for (const std::vector<float>& part : boxes) extend_box(box, part.data());
  return box;
}

void Shard::identify(NeighborLists& lists) const {
  if (twins_.collapsed()) {
    NeighborLists expanded;
    std::vector<Neighbor> rows;
    for (std::size_t list = 0; list < lists.size(); ++list) {
      twins_.expand(lists[list], setting_.goal.count, rows);
      expanded.push_back(rows);
    }
    lists = std::move(expanded);
  }
  const std::span<const Id> ids = rows_.ids;
  if (ids.back() - ids.front() + 1 != ids.size()) {
    for (Neighbor& neighbor : lists.neighbors) neighbor.id = ids[neighbor.id];
  } else if (const Id first = ids.front(); first != 0) {
    for (Neighbor& neighbor : lists.neighbors) neighbor.id += first;
  }
}

std::vector<std::uint8_t> Shard::points_between(Id begin, Id end) const {
  const auto [first, last] = rows_between(begin, end);
  if (last - first == ids().size()) return {};
  std::vector<std::uint8_t> marks(points().size());
  for (Row row = first; row < last; ++row) marks[point_of(row)] = 1;
  return marks;
}

Answers Shard::search_own(std::span<const std::uint8_t> wanted, const std::function<void(double)>& report) {
  const Goal goal = setting_.goal;
  Answers answers(points().size(), goal, points().size() * (goal.by_radius() ? 16 : goal.count));
  stream_own(wanted, report, [&](std::span<const Row> queries, const NeighborLists& found) {
    for (const Row query : queries) answers.prefetch_entry(query);
    for (std::size_t i = 0; i < queries.size(); ++i) answers.set(queries[i], found[i]);
  });
  return answers;
}

void Shard::stream_own(std::span<const std::uint8_t> wanted, const std::function<void(double)>& report,
                       const std::function<void(std::span<const Row>, const NeighborLists&)>& take) {
  if (!chosen_.index) return;
  const auto deliver = [&](std::span<const Row> queries, NeighborLists& found) {
    identify(found);
    take(queries, found);
  };
  const SearchTask task{*chosen_.space, *chosen_.index, setting_.goal, deliver, report, chosen_.route.get()};
  work_ += chosen_.pairs_once && wanted.empty() ? search_pairs_once(task) : search_stored(task, wanted);
}

template <class Search>
NeighborLists Shard::answer(const ChosenIndex& chosen, std::span<const Neighbor> bounds,
                            const Search& search) {
  const bool unbounded = !bounds.empty() && bounds.front().distance == kInfinity;
  Answers answers(bounds.size(), setting_.goal,
                  bounds.size() * (unbounded ? std::min(setting_.goal.count, ids().size()) : 1));

  const auto deliver = [&](std::span<const Row> rows, NeighborLists& found) {
    for (const Row row : rows) {
      answers.prefetch_entry(row);
      fetch_early(&bounds[row]);
    }
    identify(found);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      answers.set(rows[i], {found[i].begin(), std::ranges::upper_bound(found[i], bounds[rows[i]])});
    }
  };
  if (chosen.index) {
    work_ += search({.space = *chosen.space,
                     .index = *chosen.index,
                     .goal = setting_.goal,
                     .deliver = deliver,
                     .route = chosen.route.get()});
  }
  return answers.lists();
}

NeighborLists Shard::search(const Points& queries, std::span<const Neighbor> bounds) {
  return answer(chosen_, bounds, [&](const SearchTask& task) {
    return search_outside(task, queries, all_rows(queries.size()), distances_of(bounds));
  });
}

NeighborLists Shard::search_scattered(const Points& queries, std::span<const Neighbor> bounds) {
  const ChosenIndex& chosen = spare_.choose(chosen_, inputs(), queries, distances_of(bounds), work_);
  const Chart& chart = &chosen == &chosen_ ? setting_.chart : *chosen.space->chart();
  const Buffer<Row> order = in_compact_packets(chart, queries);
  Buffer<double> distances(order.size());
  std::ranges::transform(order, distances.begin(), [&](Row query) { return bounds[query].distance; });
  return answer(chosen, bounds,
                [&](const SearchTask& task) { return search_outside(task, queries, order, distances); });
}

NeighborLists Shard::meet(const OwnedRows& queries, std::span<const Neighbor> bounds, std::size_t first_group,
                          Answers& own) {
  std::vector<Encounter> encounters;
  NeighborLists lists = answer(chosen_, bounds, [&](const SearchTask& task) {
    return search_both_ways(
        task, queries.points, distances_of(bounds), first_group,
        [&](Row point) { return own.bound(point).distance; }, encounters);
  });
  std::ranges::sort(encounters, {}, &Encounter::stored);
  std::vector<Neighbor> more;
  for (auto next = encounters.begin(); next != encounters.end();) {
    const Row point = next->stored;
    more.clear();
    for (; next != encounters.end() && next->stored == point; ++next)
      more.push_back({next->distance, queries.ids[next->query]});
    std::ranges::sort(more);
    own.merge(point, more);
  }
  return lists;
}

}  // namespace rankcover
