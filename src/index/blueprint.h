// What a builder is given besides the space.
#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "src/core/buffer.h"
#include "src/core/neighbor.h"
#include "src/core/spec.h"

namespace rankcover {

// What a saved shard keeps of its index: named arrays of plain numbers. They say which rows go together, and
// nothing that depends on the space's keys, so the index can be made again under other weights.
class IndexState {
 public:
  template <class Array>
  void put(const std::string& name, const Array& values) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
    arrays_[name].assign(bytes.begin(), bytes.end());
  }
  template <class T>
  [[nodiscard]] std::span<const T> get(const std::string& name) const {
    const Bytes& bytes = arrays_.at(name);
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  [[nodiscard]] bool empty() const { return arrays_.empty(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(arrays_);
  }

 private:
  std::map<std::string, Bytes> arrays_;
};

// The ways to compare rows. Saved indexes hold these numbers.
enum class SpaceKind : std::uint8_t { kMetricsOwn, kFloats, kBytes, kSketches, kProjected, kFineSketches };

// What trials settled, so that they need not be run again.
struct IndexChoice {
  std::string name;
  SpaceKind space = SpaceKind::kMetricsOwn;
  bool convoys = false;
  double cycles_per_query = kInfinity;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, space, convoys, cycles_per_query);
  }
};

// An index as it was saved, and how its rows have changed since.
struct EarlierIndex {
  static constexpr Row kRemoved = ~Row{0};

  IndexState state;
  Buffer<Row> new_rows;  // For each row that it had, that row now, or kRemoved. The rest keep their order.
  Buffer<Row> added;     // The space's other rows, ascending.
  IndexChoice choice{};
  // Whether rows still lie much as they did, so that the choice stands. Other weights end that.
  bool same_chart = true;

  [[nodiscard]] bool unchanged() const {
    return added.empty() && std::ranges::find(new_rows, kRemoved) == new_rows.end();
  }
};

enum class Purpose : std::uint8_t {
  kGraph,    // The stored rows are the queries.
  kQueries,  // Queries come from outside, for any goal.
  kSaving,   // Only state() will be called, unless trials are needed.
};

struct Blueprint {
  Spec spec;
  std::uint64_t seed = 0;
  // If given, the builder may update this instead of starting afresh.
  const EarlierIndex* earlier = nullptr;
  Purpose purpose = Purpose::kGraph;
  Goal goal{};  // What the first searches will be for. Set by choose_index().
};

}  // namespace rankcover
