#include "src/distance/spaces/postings.h"

#include <numeric>

namespace rankcover {

Postings::Postings(const SparseSpace& space, std::span<const Row> rows)
    : terms_(round_up(rows.size(), kVector), 0) {
  const Points& points = space.points();
  std::size_t values = 0;
  for (const Row row : rows) values += points.row<SparseEntry>(row).size();
  Buffer<std::uint32_t> lists(values);
  std::uint32_t* list = lists.data();
  for (const Row row : rows) {
    for (const SparseEntry& entry : points.row<SparseEntry>(row)) *list++ = columns_.add(entry.column);
  }

  starts_.assign(columns_.size() + 2, 0);
  for (const std::uint32_t number : lists) ++starts_[number + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  postings_.resize(values);

  Buffer<std::uint64_t> ends = starts_;
  Buffer<float> weights;
  list = lists.data();
  for (Row place = 0; place < rows.size(); ++place) {
    weights.clear();
    terms_[place] = space.weigh(points[rows[place]], Role::kStored, weights).term;
    for (const float weight : weights) postings_[ends[*list++]++] = {place, weight};
  }
}

}  // namespace rankcover
