#include "src/index/unrelated_rows.h"

#include "src/core/sampling.h"

namespace rankcover {

UnrelatedRows::UnrelatedRows(const SparseSpace& space, const float* terms)
    : space_(space), terms_(terms), rows_(all_rows(space.points().size())) {
  Buffer<double> bulks(rows_.size());
  for (const Row row : rows_) bulks[row] = space.sparse_metric().bulk(space.points()[row]);
  if (!std::ranges::is_sorted(bulks))
    std::ranges::stable_sort(rows_, {}, [&](Row row) { return bulks[row]; });
  for (std::size_t end = 1; end <= rows_.size(); ++end) {
    if (end == rows_.size() || bulks[rows_[end]] != bulks[rows_[end - 1]]) run_ends_.push_back(end);
  }
}

// A run's rows tie, so only its first few can win. Rounding can make later runs tie with it too, and their
// rows may be smaller, so the walk ends only at a distance strictly above that of enough rows.
void UnrelatedRows::offer(Collector& collector, std::size_t lane) const {
  const auto& packet = static_cast<const SparsePacket&>(collector.packet());
  const auto distance_to = [&](Row row) {
    return space_.metric().distance(packet.query(lane), space_.points(), row);
  };
  const std::size_t wanted = collector.wanted();
  std::size_t offered = 0;
  double enough = kInfinity;
  std::size_t at = 0;
  for (const std::size_t end : run_ends_) {
    for (std::size_t from_run = 0; at < end && from_run < wanted; ++at) {
      const Row row = rows_[at];
      const float key = space_.key(packet.term(lane) + terms_[row], 0);
      if (key > collector.limits()[lane]) return;
      if (count_shared(packet.entries(lane), space_.points().row<SparseEntry>(row)) != 0) continue;
      if (from_run == 0 && offered >= wanted && distance_to(row) > enough) return;
      collector.offer(lane, key, row);
      ++from_run;
      if (++offered == wanted) enough = distance_to(row);
    }
    at = end;
  }
}

}  // namespace rankcover
