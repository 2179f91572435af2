// Navigating nets as an index. Lists grow exponentially with the dimension, so only a sample of the rows
// joins the nets, and the others lie in a bucket at their nearest member.
#include "src/index/index_entry.h"
#include "src/index/nets/navigating_net.h"
#include "src/index/search.h"
#include "src/index/shuffle.h"
#include "src/index/state_only.h"

namespace rankcover {
namespace {

constexpr double kUsualRowsPerMember = 32;
// Once the lists are this long the nets take no more members, and the buckets grow instead.
constexpr std::size_t kLinksPerRow = 16;
constexpr std::size_t kFreeLinks = 1 << 18;

// The members that remain, coarsest first, so that any which has lost its cover is promoted. Then the new
// rows' share.
std::vector<Row> first_candidates(const Space& space, const Blueprint& blueprint, double rows_per_member) {
  std::vector<Row> rows;
  const EarlierIndex* earlier = blueprint.earlier;
  if (earlier == nullptr) return rows;
  const CoverTree tree = cover_tree_from(earlier->state, space);
  std::vector<std::pair<int, Row>> members;
  members.reserve(tree.nodes.size());
  for (const CoverTree::Node& node : tree.nodes)
    members.emplace_back(-node.top, earlier->new_rows[node.point]);
  std::sort(members.begin(), members.end());
  for (const auto& [depth, row] : members) {
    if (row != EarlierIndex::kRemoved) rows.push_back(row);
  }
  const auto share = static_cast<std::size_t>(static_cast<double>(earlier->added.size()) / rows_per_member);
  std::copy_n(shuffled(earlier->added, blueprint.seed).begin(), share, std::back_inserter(rows));
  return rows;
}

CoverTree weave_nets(const Space& space, const Blueprint& blueprint) {
  const std::size_t count = space.points().size();
  const double rows_per_member = blueprint.spec.number("bucket").value_or(kUsualRowsPerMember);
  std::vector<Row> candidates = first_candidates(space, blueprint, rows_per_member);
  const auto wanted = std::max(
      candidates.size(), static_cast<std::size_t>(std::ceil(static_cast<double>(count) / rows_per_member)));
  std::ranges::copy(shuffled(all_rows(count), blueprint.seed), std::back_inserter(candidates));
  NavigatingNet net(space);
  std::vector<bool> tried(count);
  for (const Row row : candidates) {
    if (net.members().size() == wanted || net.links() > kFreeLinks + kLinksPerRow * count) break;
    if (!tried[row]) net.insert(row);
    tried[row] = true;
  }
  return net.as_tree();
}

void fill_buckets(const Space& space, CoverTree& tree) {
  constexpr std::uint32_t kNoMember = ~0U;
  Buffer<std::uint32_t> members(space.points().size(), kNoMember);
  for (std::uint32_t member = 0; member < tree.nodes.size(); ++member)
    members[tree.nodes[member].point] = member;
  Buffer<Row> others = space.scan_order();
  std::erase_if(others, [&](Row row) { return members[row] != kNoMember; });
  const auto note_nearest = [&](std::span<const Row> rows, NeighborLists& nearest) {
    for (std::size_t i = 0; i < rows.size(); ++i) members[rows[i]] = members[nearest[i].front().id];
  };
  search_rows({space, *freeze_cover_tree(space, tree, {}), {.count = 1}, note_nearest}, space.points(),
              others);
  for (const Row row : others) tree.nodes[members[row]].bucket.push_back(row);
}

std::unique_ptr<Index> build_navigating_nets(const Space& space, const Blueprint& blueprint) {
  const bool saved = blueprint.earlier != nullptr && blueprint.earlier->unchanged();
  CoverTree tree = saved ? cover_tree_from(blueprint.earlier->state, space) : weave_nets(space, blueprint);
  if (!saved) fill_buckets(space, tree);
  if (blueprint.purpose == Purpose::kSaving) return std::make_unique<StateOnly>(state_of(tree, space));
  return freeze_cover_tree(space, tree, state_of(tree, space));
}

}  // namespace

IndexEntry nets_index() {
  return {.name = "nets",
          .build = build_navigating_nets,
          .needs = kNeedsTriangleInequality,
          .bytes_per_row = fixed_bytes<200>,
          .parameters = {{"bucket", 1, 1e9}}};
}

}  // namespace rankcover
