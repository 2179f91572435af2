#include "coordinator/analysis/bestmatch.h"

#include "coordinator/analysis/batches.h"
#include "coordinator/collectives.h"

namespace rankcover {

ScoredRows match_best(Transport& transport, Holdings held, const GivenLabels& given, JobObserver& observer,
                      JobSummary& summary) {
  const std::uint64_t all = std::exchange(held.rows, given.ids.size());
  OwnedRows rows = std::move(held.shards.front().rows);
  ScoredRows scored{rows.ids, std::vector<LabelScore>(rows.ids.size())};
  std::vector<Row> labelled;
  std::vector<Row> unlabelled;
  for (Row row = 0; row < rows.ids.size(); ++row) {
    scored.best[row].label = given.of(rows.ids[row]);
    (scored.best[row].label == kNoLabel ? unlabelled : labelled).push_back(row);
  }

  observer.begin_phase("build");
  held.shards.front().rows = rows.gather(labelled);
  ShardSet shards(transport, std::move(held), false);
  shards.calibrate_effort();
  agree(transport, [&] {
    if (shards.schema().weighted()) shards.metric().prepare(rows.points, rows.ids);
  });

  observer.begin_phase("search");
  for_each_answer(transport, shards, rows.points, unlabelled, 1, observer,
                  [&](Row row, std::span<const Neighbor> nearest) {
                    scored.best[row] = {given.of(nearest.front().id), nearest.front().distance};
                  });
  shards.summarize(summary);
  summary.rows = all;
  return scored;
}

}  // namespace rankcover
