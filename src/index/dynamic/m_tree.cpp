// The M-tree of Ciaccia, Patella and Zezula: a balanced tree of balls, which needs only a metric.
#include "src/index/dynamic/dynamic_entry.h"
#include "src/index/row_lengths.h"

namespace rankcover {
namespace {

// A node's tag is its pivot: a copy of some row, which need not lie below it.
class MTree final : public DynamicTree {
 public:
  MTree(const Space& space, const Blueprint& blueprint)
      : DynamicTree(blueprint.spec, 2, 0.25), lengths_(space) {}

 private:
  // A region is the covering radius, and the length to the pivot above. The root's children have no use for
  // the second.
  static constexpr std::size_t kRadius = 0;
  static constexpr std::size_t kToParent = 1;
  using PerEntry = std::array<float, kTileRows + 1>;

  [[nodiscard]] std::vector<Row> pivots_in(NodeId node) const {
    std::vector<Row> pivots(at(node).entries.ids().begin(), at(node).entries.ids().end());
    if (at(node).level != 0)
      std::ranges::transform(pivots, pivots.begin(), [&](NodeId id) { return at(id).tag; });
    return pivots;
  }

  [[nodiscard]] std::uint32_t revise_tag(NodeId node, const EarlierIndex& earlier) const override {
    const Row pivot = earlier.new_rows[at(node).tag];
    return pivot != EarlierIndex::kRemoved ? pivot : pivots_in(node).front();
  }

  [[nodiscard]] Region enclose(NodeId node) override {
    Node& here = at(node);
    PerEntry lengths;
    lengths_.measure(here.tag, pivots_in(node), lengths.data());
    Region ball{};
    for (std::size_t place = 0; place < here.entries.size(); ++place) {
      const float below = here.level == 0 ? 0 : here.entries.column(kRadius)[place];
      if (here.level != 0) here.entries.column(kToParent)[place] = lengths[place];
      ball[kRadius] = std::max(ball[kRadius], lengths[place] + below);
    }
    if (here.parent != kNoNode) ball[kToParent] = lengths_(here.tag, at(here.parent).tag);
    return ball;
  }

  // The nearest pivot that covers the row, or else the one whose radius grows least. The lengths to the pivot
  // above show without measuring that some cannot cover it.
  NodeId route(NodeId node, Row row, const Region& /*region*/) override {
    Entries& children = at(node).entries;
    float* radii = children.column(kRadius);
    const float* to_parent = children.column(kToParent);
    std::pair least(kNoLimit, kNoLimit);
    std::size_t best = 0;
    for (const bool hopeful : {true, false}) {
      std::array<std::size_t, kTileRows> places;
      std::array<Row, kTileRows> pivots;
      std::size_t count = 0;
      for (std::size_t place = 0; place < children.size(); ++place) {
        const bool may_cover = node == root() || std::abs(to_pivot_ - to_parent[place]) <= radii[place];
        places[count] = place;
        pivots[count] = at(children.ids()[place]).tag;
        count += may_cover == hopeful ? 1 : 0;
      }
      PerEntry lengths;
      lengths_.measure(row, {pivots.data(), count}, lengths.data());
      for (std::size_t i = 0; i < count; ++i) {
        const std::pair cost(std::max(0.0F, lengths[i] - radii[places[i]]), lengths[i]);
        if (cost < least) best = places[i];
        least = std::min(least, cost);
      }
      if (least.first == 0) break;
    }
    to_pivot_ = least.second;
    radii[best] = std::max(radii[best], to_pivot_);
    return children.ids()[best];
  }

  // Promotes the pair for which the larger radius is least, and gives each entry to the nearer. A side that
  // would be underfull takes those that mind least.
  void relieve(NodeId node) override {
    const std::vector<Row> pivots = pivots_in(node);
    const std::size_t count = pivots.size();
    std::vector<PerEntry> lengths(count);
    for (std::size_t a = 0; a < count; ++a) {
      lengths_.measure(pivots[a], std::span(pivots).first(a), lengths[a].data());
      for (std::size_t b = 0; b < a; ++b) lengths[b][a] = lengths[a][b];
    }
    const auto [one, other] = promote(lengths, entries_of(node).column(kRadius));
    PerEntry leaning;
    std::size_t nearer = 0;
    std::size_t tied = 0;
    for (std::size_t place = 0; place < count; ++place) {
      leaning[place] = lengths[one][place] - lengths[other][place];
      nearer += leaning[place] < 0 ? 1 : 0;
      tied += leaning[place] == 0 ? 1 : 0;
    }
    const std::size_t cut =
        std::clamp(std::clamp(count / 2, nearer, nearer + tied), least_fill(node), count - least_fill(node));
    split(node, {places_by(leaning.data(), count), cut, {pivots[one], pivots[other]}});
  }

  [[nodiscard]] static std::pair<std::size_t, std::size_t> promote(std::span<const PerEntry> lengths,
                                                                   const float* radii) {
    std::pair<std::size_t, std::size_t> best(0, 1);
    float least = kNoLimit;
    std::size_t spoiler = 0;  // The entry that ruled out the last pair often rules out the next.
    for (std::size_t a = 0; a < lengths.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const auto reach = [&](std::size_t place) {
          return std::min(lengths[a][place], lengths[b][place]) + radii[place];
        };
        float larger = reach(spoiler);
        for (std::size_t place = 0; place < lengths.size() && larger < least; ++place) {
          if (reach(place) > larger) larger = reach(spoiler = place);
        }
        if (larger < least) best = {a, b};
        least = std::min(least, larger);
      }
    }
    return best;
  }

  RowLengths lengths_;
  float to_pivot_ = 0;  // From the row under way to the pivot that it last passed.
};

}  // namespace

IndexEntry m_tree_index() {
  IndexEntry entry = dynamic_entry<MTree>("mtree", Update::kMend, freeze_balls);
  entry.needs = kNeedsTriangleInequality;
  return entry;
}

}  // namespace rankcover
