// Choosing a space and an index for some rows, by counting the work of a few trial packets.
#pragma once

#include <string>

#include "src/core/spec.h"
#include "src/distance/frame.h"
#include "src/distance/projection.h"
#include "src/index/convoy.h"

namespace rankcover {

// All of it outlives the chosen index.
struct IndexInputs {
  const Points& points;  // At least one.
  const Metric& metric;
  const Frame* frame;            // Null for rows without coordinates.
  const Projection* projection;  // Null where projecting does not pay.
  Goal goal;
};

struct ChosenIndex {
  std::string name;
  std::unique_ptr<Space> space;
  std::unique_ptr<Index> index;
  bool pairs_once = false;               // The stored rows' own graph is quickest by search_pairs_once().
  std::unique_ptr<ConvoyRoute> route{};  // Null unless packets should travel together.
  Work trials;
  double cycles_per_query = kInfinity;  // If a trial was run.
  SpaceKind space_kind = SpaceKind::kMetricsOwn;

  [[nodiscard]] IndexChoice choice() const { return {name, space_kind, route != nullptr, cycles_per_query}; }
};

// Null if the rows do not allow it. Sketches are made to reach as far as the queries.
[[nodiscard]] std::unique_ptr<Space> make_space(SpaceKind kind, const IndexInputs& inputs,
                                                const Points& queries = {});

// Decides whatever the spec leaves open. The same inputs give the same choice on one kind of processor.
// An earlier index's choice stands if its chart does.
[[nodiscard]] ChosenIndex choose_index(const Blueprint& blueprint, const IndexInputs& inputs);

}  // namespace rankcover
