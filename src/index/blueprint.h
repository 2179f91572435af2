// What a builder is given besides the space.
#pragma once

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

  template <class Archive>
  void serialize(Archive& archive) {
    archive(arrays_);
  }

 private:
  std::map<std::string, Bytes> arrays_;
};

// An index as it was saved, and how its rows have changed since.
struct EarlierIndex {
  static constexpr Row kRemoved = ~Row{0};

  IndexState state;
  Buffer<Row> new_rows;  // For each row that it had, that row now, or kRemoved.
  Buffer<Row> added;     // The space's other rows, ascending.
};

struct Blueprint {
  Spec spec;
  std::uint64_t seed = 0;
  // If given, the builder may update this instead of starting afresh.
  const EarlierIndex* earlier = nullptr;
};

}  // namespace rankcover
