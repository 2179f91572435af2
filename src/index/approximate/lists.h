// Lists of plain values, end to end.
#pragma once

#include <span>

#include "src/core/neighbor.h"

namespace rankcover {

template <class T>
struct Lists {
  Buffer<std::size_t> starts{0};
  Buffer<T> items;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const T> operator[](std::size_t list) const {
    return {items.data() + starts[list], starts[list + 1] - starts[list]};
  }
  [[nodiscard]] std::span<T> edit(std::size_t list) {
    return {items.data() + starts[list], (*this)[list].size()};
  }
  // Ends the list that `items` has been growing.
  void close() { starts.push_back(items.size()); }
  void push_back(std::span<const T> list) {
    items.insert(items.end(), list.begin(), list.end());
    close();
  }
  // For lists that each belong to one of `owners`, whose items come together.
  template <class Owners>
  void add_for(Owners& owners, Row owner, T item) {
    if (owners.empty() || owners.back() != owner) {
      owners.push_back(owner);
      close();
    }
    items.push_back(item);
    ++starts.back();
  }
  void clear() {
    starts.resize(1);
    items.clear();
  }

  // A counting sort. `for_each(put)` is called twice, and calls `put(list, item)` for the same pairs each
  // time. Lists keep that order.
  template <class ForEach>
  [[nodiscard]] static Lists collect(std::size_t lists, const ForEach& for_each) {
    Lists sorted;
    sorted.starts.assign(lists + 2, 0);
    for_each([&](std::size_t list, const auto& /*item*/) { ++sorted.starts[list + 2]; });
    for (std::size_t list = 2; list < lists + 2; ++list) sorted.starts[list] += sorted.starts[list - 1];
    sorted.items.resize(sorted.starts.back());
    for_each([&](std::size_t list, const auto& item) {
      sorted.items[sorted.starts[list + 1]++] = static_cast<T>(item);
    });
    sorted.starts.pop_back();
    return sorted;
  }

  // For each number below `count`, the lists that hold it.
  [[nodiscard]] Lists inverted(std::size_t count) const {
    return collect(count, [&](const auto& put) {
      for (std::size_t holder = 0; holder < size(); ++holder) {
        for (const T number : (*this)[holder]) put(number, holder);
      }
    });
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(starts, items);
  }
};

using RowLists = Lists<Row>;

}  // namespace rankcover
