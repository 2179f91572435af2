// Finding the least effort at which approximate shards reach a recall together.
#pragma once

#include "coordinator/accuracy/recall_sample.h"
#include "coordinator/search_request.h"

namespace rankcover {

// What an approximate index aims at when nothing is asked of it.
inline constexpr double kUsualRecall = 0.95;

struct Calibration {
  double effort = 0;
  double cycles_per_query = 0;  // Counted, over all shards.
};

// These are collective, and take a goal whose count includes a stored row's own entry. The shards have the
// request's index, which is approximate.

// The effort that the request's index parameters give, or else the least that reaches its recall.
[[nodiscard]] Calibration calibrate(Transport& transport, std::span<Shard* const> shards, Goal goal,
                                    const SearchRequest& request);

// Other stored rows than calibration uses, with their exact neighbours.
[[nodiscard]] RecallSample measuring_sample(Transport& transport, std::span<Shard* const> shards, Goal goal,
                                            const SearchRequest& request, const Points* outside = nullptr);

// Measures the recall at the goal's effort on that sample, and leaves the shards aimed at the goal.
[[nodiscard]] Accuracy measure_recall(Transport& transport, std::span<Shard* const> shards, Goal goal,
                                      const SearchRequest& request);

// Measures the recall on some of each rank's queries. They may be unlike the stored rows, so if it falls
// short, the goal's effort is first raised to what they need. Here the count is the queries' own.
[[nodiscard]] Accuracy follow_queries(Transport& transport, std::span<Shard* const> shards, Goal& goal,
                                      const SearchRequest& request, const Points& queries);

}  // namespace rankcover
