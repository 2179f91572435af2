// Boost.Geometry's R-trees of 3-d points, built by insertion, with queries in tree order. boost_rtree.py
// compiles it as a library, with -DRULES=quadratic or rstar and -DCAPACITY.
#include <boost/geometry.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/iterator/function_output_iterator.hpp>
#include <cstdint>
#include <memory>
#include <utility>

namespace {

namespace geometry = boost::geometry;

using Point = geometry::model::point<float, 3, geometry::cs::cartesian>;
using Value = std::pair<Point, std::uint32_t>;
using Tree = geometry::index::rtree<Value, geometry::index::RULES<CAPACITY>>;

}  // namespace

// The tree lasts until the process ends, so that freeing it is not timed.
extern "C" void* build(const float* rows, std::uint32_t count) {
  auto tree = std::make_unique<Tree>();
  for (std::uint32_t row = 0; row < count; ++row, rows += 3) tree->insert({{rows[0], rows[1], rows[2]}, row});
  return tree.release();
}

extern "C" void search(const void* built, std::uint32_t k, std::uint32_t* ids, float* distances) {
  const Tree& tree = *static_cast<const Tree*>(built);
  for (const Value& query : tree) {
    std::size_t next = std::size_t{query.second} * k;
    const auto keep = [&](const Value& found) {
      ids[next] = found.second;
      distances[next++] = static_cast<float>(geometry::distance(query.first, found.first));
    };
    tree.query(geometry::index::nearest(query.first, k), boost::make_function_output_iterator(keep));
  }
}
