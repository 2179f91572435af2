// nanoflann's k-d tree, with queries in tree order. Compiled for each input with -DDIMENSION and -DMETRIC.
// Usage: nanoflann_kd INPUT.fbin OUTPUT_FOLDER LEAF_SIZE K RADIUS [QUERIES.fbin], where a radius of 0 asks
// for k neighbours.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <memory>
#include <nanoflann.hpp>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace {

constexpr std::size_t kDimension = DIMENSION;

// Unlike std::vector, it leaves its memory untouched until first use.
template <class T>
class Array {
 public:
  explicit Array(std::size_t size) : values_(std::allocator<T>().allocate(size), size) {}
  Array(Array&& other) noexcept : values_(std::exchange(other.values_, {})) {}
  ~Array() { std::allocator<T>().deallocate(values_.data(), values_.size()); }
  std::span<T> span() const { return values_; }
  T& operator[](std::size_t i) const { return values_[i]; }

 private:
  std::span<T> values_;
};

struct Cloud {
  Array<float> values;

  const float* row(std::size_t id) const { return &values[id * kDimension]; }
  std::size_t kdtree_get_point_count() const { return values.span().size() / kDimension; }
  float kdtree_get_pt(std::size_t id, std::size_t axis) const { return row(id)[axis]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

struct Euclidean {
  using Adaptor = std::conditional_t<(kDimension > 4), nanoflann::L2_Adaptor<float, Cloud>,
                                     nanoflann::L2_Simple_Adaptor<float, Cloud>>;
  static constexpr float kEpsilon = 0;
  static float to_key(float distance) { return distance * distance; }
  static float to_distance(float key) { return std::sqrt(key); }
};

struct Manhattan {
  using Adaptor = nanoflann::L1_Adaptor<float, Cloud>;
  static constexpr float kEpsilon = 0;
  static float to_key(float distance) { return distance; }
  static float to_distance(float key) { return key; }
};

// nanoflann bounds a box by a sum over axes, and has no maximum metric. Of 32nd powers, the sum is below
// kDimension + 1 times the largest, so a negative epsilon keeps the search exact for a slightly wider reach.
struct Chebyshev {
  static constexpr float kEpsilon = 1.0F / (kDimension + 1) - 1;
  static double to_key(double distance) {
    for (int squarings = 0; squarings < 5; ++squarings) distance *= distance;
    return distance;
  }
  static float to_distance(double key) { return static_cast<float>(std::pow(key, 1.0 / 32)); }

  struct Adaptor {
    using ElementType = float;
    using DistanceType = double;
    const Cloud* cloud;

    explicit Adaptor(const Cloud& points) : cloud(&points) {}
    double evalMetric(const float* query, std::uint32_t id, std::size_t /*size*/) const {
      const float* row = cloud->row(id);
      float largest = 0;
#pragma omp simd reduction(max : largest)
      for (std::size_t axis = 0; axis < kDimension; ++axis) {
        largest = std::max(largest, std::abs(query[axis] - row[axis]));
      }
      return to_key(largest);
    }
    static double accum_dist(double a, double b, std::size_t /*axis*/) { return to_key(a - b); }
  };
};

using Metric = METRIC;
using Key = Metric::Adaptor::DistanceType;
using Tree = nanoflann::KDTreeSingleIndexAdaptor<Metric::Adaptor, Cloud, static_cast<int>(kDimension)>;

// The big-ann layouts: `counts` is empty for k neighbours.
struct Graph {
  std::array<std::uint32_t, 2> header;
  std::vector<std::uint32_t> counts;
  Array<std::uint32_t> ids;
  Array<float> distances;
};

Cloud read_cloud(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  std::array<std::uint32_t, 2> shape{};
  file.read(reinterpret_cast<char*>(shape.data()), sizeof shape);
  Cloud cloud{Array<float>(shape[0] * kDimension)};
  const auto values = cloud.values.span();
  file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
  return cloud;
}

void write_graph(const std::string& folder, const Graph& graph) {
  std::ofstream file(folder + (graph.counts.empty() ? "/graph.ibin" : "/graph.range"), std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  for (const auto bytes :
       {std::as_bytes(std::span<const std::uint32_t>(graph.header)), std::as_bytes(std::span(graph.counts)),
        std::as_bytes(graph.ids.span()), std::as_bytes(graph.distances.span())}) {
    file.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
  }
}

// Outside queries, in the order of the leaves that they fall in.
std::vector<std::uint32_t> in_tree_order(const Tree& tree, const Cloud& queries) {
  std::vector<std::pair<std::size_t, std::uint32_t>> leaves;
  for (std::uint32_t row = 0; row < queries.kdtree_get_point_count(); ++row) {
    const auto* node = tree.root_node;
    while (node->child1 != nullptr) {
      const auto& split = node->node_type.sub;
      node = 2 * queries.row(row)[split.divfeat] < split.divlow + split.divhigh ? node->child1 : node->child2;
    }
    leaves.emplace_back(node->node_type.lr.left, row);
  }
  std::ranges::sort(leaves);
  std::vector<std::uint32_t> order(leaves.size());
  std::ranges::transform(leaves, order.begin(), [](const auto& leaf) { return leaf.second; });
  return order;
}

Graph nearest(const Tree& tree, const Cloud& cloud, std::span<const std::uint32_t> order, std::uint32_t k) {
  const auto rows = static_cast<std::uint32_t>(order.size());
  const std::size_t edges = std::size_t{rows} * k;
  Graph graph{{rows, k}, {}, Array<std::uint32_t>(edges), Array<float>(edges)};
#pragma omp parallel
  {
    std::vector<std::uint32_t> ids(k);
    std::vector<Key> keys(k);
#pragma omp for schedule(dynamic, std::clamp<std::size_t>(rows / 64, 1, 1024))
    for (std::size_t position = 0; position < rows; ++position) {
      const std::size_t row = order[position];
      nanoflann::KNNResultSet<Key, std::uint32_t> found(k);
      found.init(ids.data(), keys.data());
      tree.findNeighbors(found, cloud.row(row), {0, Metric::kEpsilon});
      std::ranges::copy(ids, &graph.ids[row * k]);
      std::ranges::transform(keys, &graph.distances[row * k], Metric::to_distance);
    }
  }
  return graph;
}

Graph within_radius(const Tree& tree, const Cloud& cloud, float radius) {
  using Matches = std::vector<std::pair<std::uint32_t, Key>>;
  const auto rows = static_cast<std::uint32_t>(cloud.kdtree_get_point_count());
  std::vector<Matches> lists(rows);
#pragma omp parallel
  {
    Matches matches;
#pragma omp for schedule(dynamic, 1024)
    for (std::size_t position = 0; position < rows; ++position) {
      const std::size_t row = tree.vAcc[position];
      tree.radiusSearch(cloud.row(row), Metric::to_key(radius), matches, {0, Metric::kEpsilon});
      lists[row] = matches;
    }
  }

  std::vector<std::uint32_t> counts(rows);
  std::vector<std::uint32_t> starts(rows + 1);
  for (std::size_t row = 0; row < rows; ++row) {
    counts[row] = static_cast<std::uint32_t>(lists[row].size());
    starts[row + 1] = starts[row] + counts[row];
  }
  const std::uint32_t edges = starts.back();
  Graph graph{{rows, edges}, std::move(counts), Array<std::uint32_t>(edges), Array<float>(edges)};
#pragma omp parallel for
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t edge = starts[row]; const auto& [id, key] : lists[row]) {
      graph.ids[edge] = id;
      graph.distances[edge++] = Metric::to_distance(key);
    }
  }
  return graph;
}

// The mean time of a query that comes alone.
double single_seconds(const Tree& tree, const Cloud& queries, std::uint32_t k) {
  std::vector<std::uint32_t> rows(std::min<std::size_t>(200, queries.kdtree_get_point_count()));
  std::iota(rows.begin(), rows.end(), 0);
  omp_set_num_threads(1);
  const double started = omp_get_wtime();
  nearest(tree, queries, rows, k);
  return (omp_get_wtime() - started) / static_cast<double>(rows.size());
}

void run(const std::vector<std::string>& arguments) {
  const float radius = std::stof(arguments.at(4));
  std::cout << "ready\n" << std::flush;

  const double started = omp_get_wtime();
  const Cloud cloud = read_cloud(arguments.at(0));
  const auto queries = arguments.size() > 5 ? std::optional(read_cloud(arguments[5])) : std::nullopt;
  const double read = omp_get_wtime();
  const Tree tree(kDimension, cloud, {std::stoul(arguments.at(2))});
  const double built = omp_get_wtime();
  const auto k = static_cast<std::uint32_t>(std::stoi(arguments.at(3)));
  const auto answer = [&] {
    if (queries) return nearest(tree, *queries, in_tree_order(tree, *queries), k);
    return radius > 0 ? within_radius(tree, cloud, radius) : nearest(tree, cloud, tree.vAcc, k);
  };
  const Graph graph = answer();
  const double searched = omp_get_wtime();
  write_graph(arguments.at(1), graph);
  std::cout << R"({"read": )" << read - started << R"(, "build": )" << built - read << R"(, "search": )"
            << searched - built << R"(, "write": )" << omp_get_wtime() - searched;
  if (queries) std::cout << R"(, "single": )" << single_seconds(tree, *queries, k);
  std::cout << "}\n";
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "nanoflann_kd: " << error.what() << '\n';
    return 1;
  }
}
