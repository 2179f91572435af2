#include "src/index/approximate/sash.h"

#include "src/distance/kernels/selection.h"
#include "src/index/index_entry.h"
#include "src/index/shuffle.h"

namespace rankcover {
namespace {

constexpr double kUsualParents = 4;
// How much wider than the number of parents the search for them is.
constexpr double kUsualBuildWidth = 2;
constexpr std::size_t kWidestAdoption = 64;

// Keeps each row's first appearance.
void keep_distinct(Buffer<Row>& rows, std::size_t all) {
  thread_local std::vector<std::uint64_t> storage;
  storage.resize(std::max(storage.size(), all / 64 + 1));
  std::uint64_t* seen = storage.data();
  std::size_t kept = 0;
  for (const Row row : rows) {
    rows[kept] = row;
    kept += ~seen[row / 64] >> row % 64 & 1;
    seen[row / 64] |= std::uint64_t{1} << row % 64;
  }
  rows.resize(kept);
  for (const Row row : rows) seen[row / 64] = 0;
}

double sash_bytes(const IndexLoad& load) {
  return 48 + 16 * load.spec.number("parents").value_or(kUsualParents);
}

}  // namespace

// Levels are cut from one shuffle of all the rows, so any change makes a new hierarchy.
Sash::Sash(const Space& space, const Blueprint& blueprint)
    : space_(space),
      most_parents_(static_cast<std::size_t>(blueprint.spec.number("parents").value_or(kUsualParents))),
      order_(shuffled(all_rows(space.points().size()), blueprint.seed)),
      places_(order_.size()) {
  for (std::size_t end = order_.size(); end > 1; end = (end + 1) / 2) starts_.push_back(end);
  starts_.insert(starts_.end(), {1, 0});
  std::ranges::reverse(starts_);

  const bool saved = blueprint.earlier != nullptr && blueprint.earlier->unchanged();
  if (saved) {
    const IndexState& state = blueprint.earlier->state;
    std::ranges::copy(state.get<Row>("order"), order_.begin());
    std::span<const Row> children = state.get<Row>("children");
    for (const std::size_t count : state.get<std::uint8_t>("child_counts")) {
      children_.push_back(children.first(count));
      children = children.subspan(count);
    }
  }
  for (Row place = 0; place < order_.size(); ++place) places_[order_[place]] = place;
  const auto width = static_cast<std::size_t>(blueprint.spec.number("build").value_or(kUsualBuildWidth) *
                                              static_cast<double>(most_parents_));
  for (std::size_t level = 1; !saved && level < height(); ++level) {
    gather_near_rows(level);
    Families families = admit_applicants(level, width);
    adopt_orphans(level, families);
    for (const std::vector<Row>& family : families) children_.push_back(family);
  }
  tiles_ = space.pack(TileLayout(depth_first_order()));
}

std::vector<std::vector<Sash::Link>> Sash::find_parents(std::span<const Row> rows, std::size_t level,
                                                        std::size_t width, std::size_t count) {
  const std::unique_ptr<QuerySet> queries = space_.encode(space_.points(), rows);
  const std::vector<std::size_t> widths(level, width);
  std::vector<std::vector<Link>> parents(rows.size());
  construction_ += sum_work(rows.size(), kLanes, [&](std::size_t begin, std::size_t end, Work& work) {
    for (std::size_t query = begin; query < end; ++query) {
      const std::span<const Link> found = descend(*queries, query, widths, nullptr, work);
      parents[query].assign(found.data(), found.data() + std::min(count, found.size()));
    }
  });
  return parents;
}

// Searches for near rows meet the same others, and so find those in the cache. A hasty search of a small
// level is enough to bring them together.
void Sash::gather_near_rows(std::size_t level) {
  constexpr std::size_t kLevelsUp = 7;
  constexpr std::size_t kCachedRows = 4096;
  const std::span<const Row> rows = this->level(level);
  if (rows.size() <= kCachedRows) return;
  const std::vector<std::vector<Link>> guides = find_parents(rows, level - kLevelsUp + 1, 2, 1);
  const RowLists groups = RowLists::collect(starts_[level - kLevelsUp + 1], [&](const auto& put) {
    // A search ends early if all that it keeps is childless.
    for (std::size_t i = 0; i < rows.size(); ++i)
      put(guides[i].empty() ? 0 : places_[guides[i].front().row], rows[i]);
  });
  auto place = static_cast<Row>(starts_[level]);
  for (const Row row : groups.items) {
    order_[place] = row;
    places_[row] = place++;
  }
}

// Each row applies to its nearest parents, and each parent keeps its nearest applicants.
Sash::Families Sash::admit_applicants(std::size_t level, std::size_t width) {
  const std::span<const Row> rows = this->level(level);
  const std::vector<std::vector<Link>> wishes = find_parents(rows, level, width, most_parents_);
  Families families(this->level(level - 1).size());
  auto applicants = Lists<Link>::collect(families.size(), [&](const auto& put) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const auto [key, parent] : wishes[i])
        put(places_[parent] - starts_[level - 1], Link{key, rows[i]});
    }
  });
  for (std::size_t parent = 0; parent < families.size(); ++parent) {
    const std::span<Link> links = applicants.edit(parent);
    std::sort(links.begin(), links.end());
    for (const Link& link : links.first(std::min(links.size(), most_children())))
      families[parent].push_back(link.row);
  }
  return families;
}

// A row that no parent kept doubles the width of its search until it finds one with room.
void Sash::adopt_orphans(std::size_t level, Families& families) {
  constexpr std::size_t kBatch = 4096;
  std::vector<bool> placed(this->level(level).size());
  for (const std::vector<Row>& family : families) {
    for (const Row child : family) placed[places_[child] - starts_[level]] = true;
  }
  std::vector<Row> orphans;
  std::ranges::copy_if(this->level(level), std::back_inserter(orphans),
                       [&](Row row) { return !placed[places_[row] - starts_[level]]; });
  const auto joins = [&](Row orphan, std::size_t parent) {
    if (families[parent].size() == most_children()) return false;
    families[parent].push_back(orphan);
    return true;
  };
  for (std::size_t width = 2 * most_parents_; width <= kWidestAdoption; width *= 2) {
    const std::vector<Row> seekers = std::exchange(orphans, {});
    for (std::size_t first = 0; first < seekers.size(); first += kBatch) {
      const auto some = std::span(seekers).subspan(first, std::min(kBatch, seekers.size() - first));
      const std::vector<std::vector<Link>> parents = find_parents(some, level, width, width);
      for (std::size_t i = 0; i < some.size(); ++i) {
        const auto adopts = [&](const Link& link) {
          return joins(some[i], places_[link.row] - starts_[level - 1]);
        };
        if (std::ranges::none_of(parents[i], adopts)) orphans.push_back(some[i]);
      }
    }
  }
  // Among ties every search finds the same parents, and widening further would take quadratic time.
  std::size_t parent = 0;
  for (const Row orphan : orphans) {
    while (!joins(orphan, parent)) ++parent;
  }
}

// Queries in this order meet much the same rows one after another.
Buffer<Row> Sash::depth_first_order() const {
  Buffer<Row> rows;
  std::vector<bool> seen(order_.size());
  for (std::vector<Row> stack{order_.front()}; !stack.empty();) {
    const Row row = stack.back();
    stack.pop_back();
    if (seen[row]) continue;
    seen[row] = true;
    rows.push_back(row);
    stack.insert(stack.end(), children(row).rbegin(), children(row).rend());
  }
  return rows;
}

IndexState Sash::state() const {
  std::vector<std::uint8_t> counts(children_.size());
  for (std::size_t place = 0; place < counts.size(); ++place)
    counts[place] = static_cast<std::uint8_t>(children_[place].size());
  IndexState state;
  state.put("order", order_);
  state.put("child_counts", counts);
  state.put("children", children_.items);
  return state;
}

std::vector<std::size_t> Sash::quotas(Goal goal) const {
  const double wanted = goal.by_radius() ? 1 : static_cast<double>(goal.count);
  const double least = static_cast<double>(most_parents_ * most_children()) / 2;
  const double halvings = std::max(1.0, std::log2(static_cast<double>(order_.size())));
  std::vector<std::size_t> quotas(height());
  for (std::size_t i = 0; i < height(); ++i) {
    const double share = std::pow(wanted, 1 - static_cast<double>(height() - 1 - i) / halvings);
    const double rows = std::ceil(goal.effort * std::max(share, least));
    quotas[i] = static_cast<std::size_t>(std::min(rows, static_cast<double>(level(i).size())));
  }
  return quotas;
}

// Scattered rows cost several times what a scan's do, and strings and sparse rows dozens of times.
bool Sash::exhausted_by(Goal goal) const {
  constexpr std::size_t kAlwaysQuick = 8192;
  const std::size_t most =
      std::max(kAlwaysQuick, order_.size() / 4) / (is_ragged(space_.points().kind()) ? 8 : 1);
  const std::vector<std::size_t> kept = quotas(goal);
  std::size_t met = 1;
  for (std::size_t i = 1; i < height(); ++i) met += std::min(level(i).size(), kept[i - 1] * most_parents_);
  return height() == 1 || kept[height() - 2] == level(height() - 2).size() || met > most;
}

std::span<const Sash::Link> Sash::descend(const QuerySet& queries, std::size_t query,
                                          std::span<const std::size_t> quotas, NearLists* lists,
                                          Work& work) const {
  thread_local std::tuple<Buffer<Row>, Buffer<float>, Buffer<Link>> scratch;
  Buffer<Row>& rows = std::get<0>(scratch);
  Buffer<float>& keys = std::get<1>(scratch);
  Buffer<Link>& kept = std::get<2>(scratch);
  rows.assign(1, order_.front());
  for (std::size_t level = 0; level < quotas.size(); ++level) {
    if (level != 0) {
      rows.clear();
      for (const Link& link : kept) {
        const std::span<const Row> family = children(link.row);
        rows.insert(rows.end(), family.begin(), family.end());
      }
      keep_distinct(rows, order_.size());
    }
    std::size_t count = rows.size();
    rows.resize(count + 2 * kVector);
    keys.resize(rows.size());
    queries.measure(query, {rows.data(), count}, keys.data(), work);
    if (lists != nullptr) lists->offer(query, {keys.data(), count}, rows.data());
    if (level + 1 == height()) break;
    if (float limit = kNoLimit; count > quotas[level])
      count = cut_shortlist(keys.data(), rows.data(), count, quotas[level], KeyScale{}, 0, limit);
    sort_shortlist(keys.data(), rows.data(), count);
    kept.resize(std::min(count, quotas[level]));
    for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = {keys[i], rows[i]};
  }
  return kept;
}

Work Sash::propose(const QuerySet& queries, Goal goal, NearLists& lists) const {
  const std::vector<std::size_t> kept = quotas(goal);
  return sum_work(queries.size(), kLanes, [&](std::size_t begin, std::size_t end, Work& work) {
    for (std::size_t query = begin; query < end; ++query) descend(queries, query, kept, &lists, work);
  });
}

IndexEntry sash_index() {
  return {.name = "sash",
          .build = construct_index<Sash>,
          .bytes_per_row = sash_bytes,
          .parameters = {{"parents", 1, 32, true}, {"build", 1, kMostEffort}, {"effort", 0.01, kMostEffort}},
          .effort = "effort",
          .effort_step = 1.0 / 16};
}

}  // namespace rankcover
