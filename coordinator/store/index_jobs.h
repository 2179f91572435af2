// Making a saved index, and changing it. All are collective, and end on all ranks with an AgreedError if they
// fail, leaving the folder as it was.
#pragma once

#include "coordinator/job.h"
#include "coordinator/loading.h"
#include "coordinator/search_request.h"

namespace rankcover {

struct IndexOutcome {
  JobSummary summary;
  SearchRequest search;  // As the index was built.
  std::uint64_t changed_rows = 0;
  Id first_new_id = 0;
  std::size_t shards = 0;
  std::size_t written_shards = 0;
  bool cut_anew = false;
};

// Makes one shard for each rank, or `shards` of them.
IndexOutcome build_index(Transport& transport, const InputRequest& input, const SearchRequest& search,
                         std::optional<std::size_t> shards, const std::filesystem::path& folder,
                         JobObserver& observer);
IndexOutcome add_to_index(Transport& transport, const std::filesystem::path& folder,
                          const InputRequest& input, JobObserver& observer);
IndexOutcome remove_from_index(Transport& transport, const std::filesystem::path& folder,
                               const std::filesystem::path& ids, JobObserver& observer);

}  // namespace rankcover
