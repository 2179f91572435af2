// The graph of a caller's rows.
#include "coordinator/collectives.h"
#include "coordinator/own_graph.h"
#include "library/arguments.h"
#include "library/neighbors.h"

namespace rankcover {

Neighbors team_graph(Team& team, const Rows& rows, Reach reach, const Options& options) {
  std::optional<Neighbors> found;
  run_call(team, options.threads, options.poll, [&] {
    Transport& transport = team.transport();
    GraphRequest request;
    request.include_self = options.include_self;
    agree(transport, [&] {
      request.search = request_of(options, reach);
      check_search(request.search);
    });
    check_same_call(transport, options.include_self ? "graph with self" : "graph", request.search);
    LoadedData data = adopt_rows(transport, rows, "data", options.distance, Keeping::kBorrowIfAlike);
    NeighborsBuilder builder(transport, data, reach.k);
    const auto take = [&](std::span<const GraphBatch> batches) {
      std::vector<const NeighborLists*> lists;
      for (const GraphBatch& batch : batches) lists.push_back(&batch.lists);
      builder.append(lists);
    };
    const auto place = [&](const GraphRows& some) { builder.place(some); };
    SilentObserver observer;
    found =
        builder.finish(stream_own_graph(transport, request, std::move(data), take, place, observer).recall);
  });
  return *found;
}

Neighbors v0::graph(const Rows& rows, std::size_t k, const Options& options) {
  return team_graph(*make_team_of_one(), rows, {.k = k}, options);
}

Neighbors v0::radius_graph(const Rows& rows, double radius, const Options& options) {
  return team_graph(*make_team_of_one(), rows, {.radius = radius}, options);
}

}  // namespace rankcover
