#include "src/index/dynamic/box_tree.h"

namespace rankcover {

Region BoxTree::enclose(NodeId node) { return bounds(entries_of(node)); }

Region BoxTree::bounds(const Entries& entries) const {
  Region box;
  for (std::size_t end = 0; end < 2 * axes(); end += 2) {
    const float* lows = entries.column(end);
    const float* highs = entries.column(end + 1);
    float low = kNoLimit;
    float high = -kNoLimit;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (std::size_t place = 0; place < entries.size(); ++place) {
      low = std::min(low, lows[place]);
      high = std::max(high, highs[place]);
    }
    box[end] = low;
    box[end + 1] = high;
  }
  return box;
}

bool BoxTree::contains(const Entries& entries, std::size_t place, const Region& box) const {
  float beyond = 0;
  for (std::size_t end = 0; end < 2 * axes(); end += 2) {
    beyond = std::max(beyond, entries.column(end)[place] - box[end]);
    beyond = std::max(beyond, box[end + 1] - entries.column(end + 1)[place]);
  }
  return beyond == 0;
}

BoxTree::NodeId BoxTree::widen(NodeId node, std::size_t place, const Region& box) {
  Entries& children = at(node).entries;
  // Most boxes hold it already, and a store would stall the next pass over the column.
  if (!contains(children, place, box)) {
    for (std::size_t end = 0; end < 2 * axes(); end += 2) {
      float& low = children.column(end)[place];
      float& high = children.column(end + 1)[place];
      low = std::min(low, box[end]);
      high = std::max(high, box[end + 1]);
    }
  }
  return children.ids()[place];
}

float BoxTree::volume(const Region& box) const {
  float product = 1;
  for (std::size_t end = 0; end < 2 * axes(); end += 2)
    product *= box[end + 1] - box[end] + coordinates_.thickness();
  return product;
}

float BoxTree::overlap(const Region& first, const Region& second) const {
  Region shared;
  for (std::size_t end = 0; end < 2 * axes(); end += 2) {
    shared[end] = std::max(first[end], second[end]);
    shared[end + 1] = std::min(first[end + 1], second[end + 1]);
    if (shared[end] > shared[end + 1]) return 0;
  }
  return volume(shared);
}

float BoxTree::margin(const Region& box) const {
  float sum = 0;
  for (std::size_t end = 0; end < 2 * axes(); end += 2) sum += box[end + 1] - box[end];
  return sum;
}

}  // namespace rankcover
