// The steps from rows in memory to their neighbours, whether the graph then goes to a file or stays.
#pragma once

#include "coordinator/checkpoint/checkpoint.h"
#include "coordinator/passes.h"

namespace rankcover {

// Where a graph goes. Members are collective, and are called in this order.
class GraphReceiver {
 public:
  virtual ~GraphReceiver() = default;
  // The metric has prepared the rows, and they have not yet moved.
  virtual void open(const LoadedData& data) = 0;
  virtual void expect(const Schedule& schedule) = 0;
  // The rows with ids in [begin, end), once for each pass.
  virtual void take(const GraphRowSource& source, Id begin, Id end,
                    const std::function<void(double)>& report) = 0;
  // Offered first, where a lone rank's k-NN lists are final as they are found. To accept, call `search` and
  // return true. No answers are then stored, and take() is not called.
  virtual bool take_as_found(const Schedule& /*schedule*/,
                             const std::function<void(const TakeRows&)>& /*search*/) {
    return false;
  }
};

// Collective. `checkpoint` may be null. The summary lacks the number of edges and the size of the output.
JobSummary run_graph_steps(Transport& transport, const GraphRequest& request, LoadedData data,
                           MemoryBudget& memory, Checkpoint* checkpoint, GraphReceiver& receiver,
                           JobObserver& observer);

}  // namespace rankcover
