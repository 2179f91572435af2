// Answering any number of queries in bounded memory.
#pragma once

#include "coordinator/store/shard_set.h"

namespace rankcover {

using TakeList = std::function<void(Row, std::span<const Neighbor>)>;

// Collective. Answers this rank's rows, and passes the lists on from all threads.
void for_each_answer(Transport& transport, ShardSet& shards, const Points& points, std::span<const Row> rows,
                     std::size_t list_length, JobObserver& observer, const TakeList& take);

}  // namespace rankcover
