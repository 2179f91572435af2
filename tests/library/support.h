// Seeded rows and brute force, for tests that see only the public headers.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "rankcover/mpi.h"

namespace rankcover {

using Spot = std::array<double, 3>;
using List = std::vector<std::pair<double, std::int64_t>>;

// Halves make many ties, and sums that are exact in any order.
inline std::vector<Spot> draw_spots(unsigned seed, std::size_t count, double step = 0.5) {
  std::mt19937 random(seed);
  std::vector<Spot> spots(count);
  for (Spot& spot : spots) {
    for (double& value : spot) value = step * static_cast<double>(random() % 40);
  }
  return spots;
}

inline DenseRows rows_of(std::span<const Spot> spots) {
  return {spots.data(), Element::of<double>(), spots.size(), 3, sizeof(Spot), sizeof(double)};
}

inline double between(const Spot& a, const Spot& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum);
}

inline List list_of(const Neighbors& found, std::size_t row) {
  List list;
  for (std::size_t i = 0; i < found.ids(row).size(); ++i)
    list.emplace_back(found.distances(row)[i], found.ids(row)[i]);
  return list;
}

template <class T, class Measure>
List nearest_others(const std::vector<T>& all, std::int64_t row, std::size_t k, const Measure& measure) {
  List list;
  for (std::int64_t id = 0; id < std::ssize(all); ++id) {
    if (id != row) list.emplace_back(measure(all[row], all[id]), id);
  }
  std::ranges::partial_sort(list, list.begin() + static_cast<std::ptrdiff_t>(k));
  list.resize(k);
  return list;
}

template <class T, class Measure>
void expect_graph(const Neighbors& found, const std::vector<T>& all, std::size_t k, const Measure& measure) {
  std::size_t wrong = 0;
  for (std::size_t row = 0; row < found.size(); ++row)
    wrong += list_of(found, row) == nearest_others(all, found.first_row() + row, k, measure) ? 0 : 1;
  EXPECT_EQ(wrong, 0U);
}

// The message of the `Thrown` that a call throws.
template <class Thrown>
std::string complaint(const std::function<void()>& call) {
  try {
    call();
  } catch (const Thrown& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace rankcover
