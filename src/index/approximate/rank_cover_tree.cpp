#include "src/index/approximate/rank_cover_tree.h"

#include <string_view>
#include <unordered_map>

#include "src/core/error.h"
#include "src/core/random.h"
#include "src/index/index_entry.h"

namespace rankcover {
namespace {

constexpr Row kNoParent = EarlierIndex::kRemoved;
// Families of about this size fill a tile well.
constexpr double kUsualRate = 48;
constexpr double kUsualBuildCoverage = 8;

void check_height_or_rate(const Spec& spec) {
  if (spec.number("height") && spec.number("rate"))
    throw InputError("--index: give height or rate; each sets the other");
}

}  // namespace

RankCoverTree::RankCoverTree(const Space& space, const Blueprint& blueprint)
    : space_(space), tops_(space.points().size()), parents_(space.points().size(), kNoParent) {
  draw_levels(blueprint);
  levels_.resize(std::ranges::max(tops_) + 1);
  for (std::size_t level = height(); level-- > 0;) {
    if (level + 1 < height())
      find_parents(level, blueprint.spec.number("build").value_or(kUsualBuildCoverage));
    freeze(level);
  }
}

// Rows of an earlier tree keep their levels, and their parents if those remain.
void RankCoverTree::draw_levels(const Blueprint& blueprint) {
  const auto rows = static_cast<double>(tops_.size());
  const std::optional<double> rate = blueprint.spec.number("rate");
  const double natural = std::max(2.0, std::round(std::log(rows) / std::log(rate.value_or(kUsualRate))));
  double height = blueprint.spec.number("height").value_or(natural);
  rate_ = rate.value_or(std::max(2.0, std::pow(rows, 1 / height)));

  const EarlierIndex* earlier = blueprint.earlier;
  if (earlier != nullptr) {
    const std::span<const std::uint8_t> tops = earlier->state.get<std::uint8_t>("tops");
    const std::span<const Row> parents = earlier->state.get<Row>("parents");
    rate_ = earlier->state.get<double>("rate").front();
    height = std::max<double>(std::ranges::max(tops) + 1, std::round(std::log(rows) / std::log(rate_)));
    for (std::size_t old = 0; old < tops.size(); ++old) {
      const Row row = earlier->new_rows[old];
      if (row == EarlierIndex::kRemoved) continue;
      tops_[row] = tops[old];
      if (parents[old] != kNoParent) parents_[row] = earlier->new_rows[parents[old]];
    }
  }
  // Row numbers are reused after a removal, so the draws are not.
  RandomStream random(blueprint.seed, tops_.size());
  for (const Row row : earlier != nullptr ? earlier->added : all_rows(tops_.size())) {
    tops_[row] = 0;
    while (tops_[row] + 1 < height && random.uniform() * rate_ <= 1) ++tops_[row];
  }
}

void RankCoverTree::find_parents(std::size_t level, double coverage) {
  constexpr std::size_t kBatch = 1 << 16;
  Buffer<Row> orphans;
  for (Row row = 0; row < tops_.size(); ++row) {
    if (tops_[row] == level && parents_[row] == kNoParent) orphans.push_back(row);
  }
  const Goal goal{.count = 1, .effort = coverage};
  const std::size_t batch = std::clamp<std::size_t>(128 * kBatch / quota(level + 2, goal), kLanes, kBatch);
  for (std::size_t first = 0; first < orphans.size(); first += batch) {
    const auto some = std::span(orphans).subspan(first, std::min(batch, orphans.size() - first));
    NearLists nearest(some.size(), 1, repeats());
    construction_ += descend(*space_.encode(space_.points(), some), goal, level + 1, nearest);
    nearest.settle_all();
    for (std::size_t i = 0; i < some.size(); ++i) parents_[some[i]] = nearest.rows(i).front();
  }
  spread_among_twins(level, orphans);
}

// Ties go to the smaller row, so one of many identical parents would get all the children.
void RankCoverTree::spread_among_twins(std::size_t level, std::span<const Row> rows) {
  const Level& above = levels_[level + 1];
  std::unordered_map<std::string_view, std::vector<Row>> by_content;
  std::vector<const std::vector<Row>*> twins;
  for (const Row row : above.rows) {
    const RowBytes bytes = space_.points()[row];
    std::vector<Row>& same = by_content[{reinterpret_cast<const char*>(bytes.data()), bytes.size()}];
    same.push_back(row);
    twins.push_back(&same);
  }
  for (const Row row : rows) {
    const std::vector<Row>& same = *twins[above.places[parents_[row]]];
    parents_[row] = same[scramble(row) % same.size()];
  }
}

void RankCoverTree::freeze(std::size_t level) {
  const bool top = level + 1 == height();
  RowLists families = RowLists::collect(top ? 1 : levels_[level + 1].rows.size(), [&](const auto& put) {
    for (Row row = 0; row < tops_.size(); ++row) {
      if (tops_[row] >= level) put(top ? 0 : levels_[level + 1].places[parent(row, level)], row);
    }
  });
  Level& here = levels_[level];
  here.families.emplace(space_, families);
  here.rows = std::move(families.items);
  if (level == 0) return;
  here.places.resize(tops_.size());
  for (Row place = 0; place < here.rows.size(); ++place) here.places[here.rows[place]] = place;
}

IndexState RankCoverTree::state() const {
  IndexState state;
  state.put("rate", std::array{rate_});
  state.put("tops", tops_);
  state.put("parents", parents_);
  return state;
}

std::size_t RankCoverTree::quota(std::size_t level, Goal goal) const {
  if (level >= height()) return 1;
  const double wanted = goal.by_radius() ? 1 : static_cast<double>(goal.count);
  const double rows = std::ceil(goal.effort * std::max(wanted / std::pow(rate_, level), 1.0));
  return static_cast<std::size_t>(std::min(rows, static_cast<double>(levels_[level].rows.size())));
}

bool RankCoverTree::exhausted_by(Goal goal) const {
  return height() == 1 || quota(1, goal) == levels_[1].rows.size();
}

Work RankCoverTree::descend(const QuerySet& queries, Goal goal, std::size_t last_level,
                            NearLists& lists) const {
  Work work;
  // Every query keeps the whole top level, so its rows need no ranking unless the search ends there.
  std::size_t level = height() - 1;
  RowLists visitors;
  const Buffer<Row> everyone = all_rows(queries.size());
  visitors.push_back(everyone);
  for (; level > last_level; --level) {
    NearLists kept(queries.size(), quota(level, goal), repeats());
    work += visit_buckets(queries, visitors, *levels_[level].families, kept);
    kept.settle_all();
    visitors = RowLists::collect(levels_[level].rows.size(), [&](const auto& put) {
      for (const Row query : everyone) {
        for (const Row row : kept.rows(query)) put(levels_[level].places[row], query);
      }
    });
  }
  return work += visit_buckets(queries, visitors, *levels_[level].families, lists);
}

IndexEntry rct_index() {
  return {.name = "rct",
          .build = construct_index<RankCoverTree>,
          .bytes_per_row = fixed_bytes<32>,
          .parameters = {{"height", 1, 32, true},
                         {"rate", 2, 1e9},
                         {"build", 1, kMostEffort},
                         {"coverage", 1, kMostEffort}},
          .check = check_height_or_rate,
          .effort = "coverage"};
}

}  // namespace rankcover
