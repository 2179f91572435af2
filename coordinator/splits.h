// A k-d tree over a chart, with one leaf for each of some regions.
#pragma once

#include <array>

#include "shard/shard.h"
#include "src/core/parallel.h"

namespace rankcover {

// A row's place in a chart. Its coordinates are `stride` apart.
struct Located {
  const float* at;
  std::size_t stride;
  Id id;
};

// Calls `take(i, located)` for each row `row_at(i)` with i below `count`, from several threads.
template <class RowAt, class Take>
void locate_each(const Chart& chart, const OwnedRows& rows, std::size_t count, const RowAt& row_at,
                 const Take& take) {
  parallel_ranges(count, 16 * kLanes, [&](std::size_t begin, std::size_t end) {
    PerLane<Row> some;
    std::array<float, Chart::kMostAxes * kLanes> lead{};
    for (std::size_t first = begin; first < end; first += kLanes) {
      const std::size_t size = std::min(kLanes, end - first);
      for (std::size_t lane = 0; lane < size; ++lane) some[lane] = static_cast<Row>(row_at(first + lane));
      chart.locate(rows.points, {some.data(), size}, Role::kStored, lead.data(), kLanes, nullptr);
      for (std::size_t lane = 0; lane < size; ++lane)
        take(first + lane, Located{&lead[lane], kLanes, rows.ids[some[lane]]});
    }
  });
}

// Rows as a chart places them.
struct ChartSample {
  Buffer<float> coordinates;  // Row after row.
  Buffer<Id> ids;

  ChartSample() = default;
  ChartSample(const Chart& chart, const OwnedRows& rows, std::span<const Row> chosen);

  [[nodiscard]] std::size_t axes() const { return ids.empty() ? 0 : coordinates.size() / ids.size(); }
  [[nodiscard]] Located operator[](std::size_t row) const {
    return {&coordinates[row * axes()], 1, ids[row]};
  }
  void append(const ChartSample& other, std::size_t begin, std::size_t end);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(coordinates, ids);
  }
};

// The regions from `first` to before `end`: a node of the tree.
struct Regions {
  std::size_t first;
  std::size_t end;

  [[nodiscard]] std::size_t size() const { return end - first; }
  [[nodiscard]] std::size_t middle() const { return (first + end) / 2; }
  [[nodiscard]] Regions low() const { return {first, middle()}; }
  [[nodiscard]] Regions high() const { return {middle(), end}; }
};

// A cut passes between two values if the regions can be shared out to match, since boxes that overlap draw
// each other's queries. Otherwise rows that tie on the axis are divided on the next widest, and then by id,
// so that shares come out even on small integers and duplicates too.
struct Split {
  struct Key {
    float value = 0;
    float tie_value = 0;
    Id id = 0;

    auto operator<=>(const Key&) const = default;
  };

  std::size_t first_high = 0;  // The first region on the high side.
  std::uint32_t axis = 0;
  std::uint32_t tie_axis = 0;
  Key cut;

  [[nodiscard]] Key key(const Located& row) const {
    return {row.at[axis * row.stride], row.at[tie_axis * row.stride], row.id};
  }
};

inline constexpr std::size_t kAllLevels = SIZE_MAX;

// The splits in the first `levels` below a node that give each of its regions an equal share of the sample.
[[nodiscard]] std::vector<Split> find_splits(const ChartSample& sample, Regions node, std::size_t levels);

class SplitTree {
 public:
  explicit SplitTree(std::size_t regions) : nodes_(regions) {}

  // A split comes after those above it.
  void add(std::span<const Split> splits);
  [[nodiscard]] bool complete() const { return added_ + 1 == nodes_.size(); }

  // The lowest node so far that holds a region, or a row.
  [[nodiscard]] Regions node_of(std::size_t region) const {
    return descend([&](const Split& split) { return region >= split.first_high; });
  }
  [[nodiscard]] Regions node_of(const Located& row) const {
    return descend([&](const Split& split) {
      const float value = row.at[split.axis * row.stride];
      return !(value == split.cut.value ? split.key(row) < split.cut : value < split.cut.value);
    });
  }

 private:
  struct Node {
    Split split;
    std::array<std::size_t, 2> below{};  // 0 where there is no split.
  };

  // Indexing, since a branch here would be mispredicted half the time.
  template <class IsHigh>
  [[nodiscard]] Regions descend(const IsHigh& is_high) const {
    std::array<std::size_t, 2> end_and_first{nodes_.size(), 0};
    for (std::size_t node = nodes_[0].below[1]; node != 0;) {
      const auto side = static_cast<std::size_t>(is_high(nodes_[node].split));
      end_and_first[side] = node;
      node = nodes_[node].below[side];
    }
    return {end_and_first[1], end_and_first[0]};
  }

  std::vector<Node> nodes_;  // By the first region on the high side. The root hangs on that side of 0.
  std::size_t added_ = 0;
};

}  // namespace rankcover
