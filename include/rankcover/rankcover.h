// Nearest neighbours of rows in memory, in one process. Link with rankcover::rankcover.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rankcover/rows.h"

namespace rankcover {
inline namespace v0 {

// Most are the command line's options of the same names.
struct Options {
  std::string metric = "euclidean";
  std::vector<double> weights{};
  std::vector<double> box{};
  bool packed = false;
  bool tfidf = false;
  std::optional<Distance> distance{};  // For objects, in place of a metric.

  std::string index = "auto";
  std::optional<double> recall{};
  double epsilon = 0;
  std::uint64_t seed = 0;
  bool include_self = false;  // For a graph: the row itself comes first, and counts toward k.

  // By default OpenMP's number, or under MPI this rank's share of its host's cores.
  std::size_t threads = 0;
  // Called on the calling thread about ten times a second. If it throws, the call ends.
  std::function<void()> poll{};
};

// What a saved index does not hold.
struct LoadOptions {
  std::optional<Distance> distance{};
  std::size_t threads = 0;
  std::function<void()> poll{};
};

// For one call, in place of the index's own.
struct Tolerance {
  std::optional<double> recall{};
  std::optional<double> epsilon{};
};

// One list for each of the caller's rows, nearest first, with ties going to the smaller id. Copies share the
// arrays, which last as long as any copy.
class RANKCOVER_API Neighbors {
 public:
  struct Arrays;
  explicit Neighbors(std::shared_ptr<const Arrays> arrays) : arrays_(std::move(arrays)) {}

  [[nodiscard]] std::size_t size() const { return offsets().size() - 1; }
  [[nodiscard]] std::span<const std::int64_t> ids(std::size_t row) const { return part(ids(), row); }
  [[nodiscard]] std::span<const double> distances(std::size_t row) const { return part(distances(), row); }

  // All lists end to end, in CSR form. For a search by k, they are matrices of size() by k.
  [[nodiscard]] std::span<const std::int64_t> offsets() const;
  [[nodiscard]] std::span<const std::int64_t> ids() const;
  [[nodiscard]] std::span<const double> distances() const;

  // Under MPI, the number of rows that lower ranks brought. In a graph, it is the id of this rank's first
  // row.
  [[nodiscard]] std::int64_t first_row() const;
  // Measured on a sample, if an approximate index answered.
  [[nodiscard]] std::optional<double> recall() const;

 private:
  template <class T>
  [[nodiscard]] std::span<const T> part(std::span<const T> all, std::size_t row) const {
    return {all.begin() + offsets()[row], all.begin() + offsets()[row + 1]};
  }

  std::shared_ptr<const Arrays> arrays_;
};

// The k nearest other rows of every row. Ids are row numbers, from 0.
[[nodiscard]] RANKCOVER_API Neighbors graph(const Rows& rows, std::size_t k, const Options& options = {});
// All other rows within the radius of every row, boundary included.
[[nodiscard]] RANKCOVER_API Neighbors radius_graph(const Rows& rows, double radius,
                                                   const Options& options = {});

// A copy of some rows, indexed for queries. Calls from several threads take turns, and one that throws
// changes nothing.
class RANKCOVER_API SearchIndex {
 public:
  class State;

  explicit SearchIndex(const Rows& rows, const Options& options = {});
  // Opens a folder from save() or from `rankcover build`.
  [[nodiscard]] static SearchIndex load(const std::filesystem::path& folder, const LoadOptions& options = {});

  explicit SearchIndex(std::unique_ptr<State> state);
  SearchIndex(SearchIndex&& other) noexcept;
  SearchIndex& operator=(SearchIndex&& other) noexcept;
  ~SearchIndex();

  [[nodiscard]] std::size_t size() const;

  [[nodiscard]] Neighbors query(const Rows& queries, std::size_t k, Tolerance tolerance = {}) const;
  [[nodiscard]] Neighbors query_radius(const Rows& queries, double radius, Tolerance tolerance = {}) const;

  // The rows take the next ids, of which the first is returned. Ids are never reused.
  std::int64_t add(const Rows& rows);
  // Throws BadInput if an id is not in the index.
  void remove(std::span<const std::int64_t> ids);

  // Writes a folder that the command line can use too. It replaces an index, but nothing else.
  void save(const std::filesystem::path& folder) const;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace v0
}  // namespace rankcover
