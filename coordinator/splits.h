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

  [[nodiscard]] std::size_t axes() const { return coordinates.size() / ids.size(); }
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

// Rows that tie on the axis are divided on the next widest, and then by id, so that shares come out even on
// small integers and duplicates too.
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

inline constexpr std::size_t kAllLevels = 64;

// The splits in the first `levels` below a node that give each of its regions an equal share of the sample.
[[nodiscard]] std::vector<Split> find_splits(const ChartSample& sample, Regions node, std::size_t levels);

class SplitTree {
 public:
  explicit SplitTree(std::size_t regions) : splits_(regions) {}

  void add(std::span<const Split> splits) {
    for (const Split& split : splits) splits_[split.first_high] = split;
  }

  // The node that holds a row, at most `levels` below the root.
  [[nodiscard]] Regions node_of(const Located& row, std::size_t levels = kAllLevels) const {
    Regions node{0, splits_.size()};
    for (; levels > 0 && node.size() > 1; --levels) {
      const Split& split = splits_[node.middle()];
      const float value = row.at[split.axis * row.stride];
      // Arithmetic, since a branch here would be mispredicted half the time.
      const auto low = static_cast<std::size_t>(value == split.cut.value ? split.key(row) < split.cut
                                                                         : value < split.cut.value);
      node = {node.first + (1 - low) * (node.size() / 2), node.end - low * (node.end - node.middle())};
    }
    return node;
  }

 private:
  std::vector<Split> splits_;  // By the first region on the high side.
};

}  // namespace rankcover
