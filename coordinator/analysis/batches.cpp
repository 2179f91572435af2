#include "coordinator/analysis/batches.h"

#include "coordinator/collectives.h"
#include "src/core/parallel.h"

namespace rankcover {

void for_each_answer(Transport& transport, ShardSet& shards, const Points& points, std::span<const Row> rows,
                     std::size_t list_length, JobObserver& observer, const TakeList& take) {
  const std::size_t size = round_up((std::size_t{1} << 20) / (32 + list_length), kLanes);
  const std::size_t most = most_over_ranks(transport, rows.size());
  for (std::size_t first = 0; first < most; first += size) {
    observer.progress("searching", static_cast<double>(first) / static_cast<double>(most));
    const std::span<const Row> batch = rows.first(std::min(size, rows.size()));
    rows = rows.subspan(batch.size());
    const NeighborLists lists = shards.answer(points.gather(batch));
    parallel_ranges(batch.size(), 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) take(batch[i], lists[i]);
    });
  }
}

}  // namespace rankcover
