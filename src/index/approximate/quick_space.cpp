#include "src/index/approximate/quick_space.h"

#include "src/distance/query_set.h"
#include "src/distance/spaces/vector_spaces.h"

namespace rankcover {
namespace {

// Whether the worst that rounding can do is small beside the distances to near rows. One outlier is enough to
// make the step too coarse.
bool sketches_rank_well(const Space& sketches) {
  constexpr float kMostError = 0.15F;
  const Buffer<Row> queries = sample_rows(sketches.points().size(), kLanes);
  const Buffer<Row> rows = sample_rows(sketches.points().size(), 256);
  const std::unique_ptr<Packet> packet = sketches.make_packet();
  packet->load(sketches.points(), queries, Role::kQuery);
  const QuerySet by_reference(sketches, sketches.points(), queries);
  std::vector<float> keys(rows.size());
  std::size_t blurred = 0;
  for (std::size_t query = 0; query < queries.size(); ++query) {
    by_reference.measure(query, rows, keys.data(), packet->work);
    // The query itself and its twins need no ranking.
    std::ranges::replace(keys, 0.0F, kNoLimit);
    const float near = sketches.scale().root(std::ranges::min(keys));
    blurred += packet->errors[query] > kMostError * near ? 1 : 0;
  }
  return 32 * blurred <= queries.size();
}

}  // namespace

std::unique_ptr<Space> make_quick_space(const Points& points, const Metric& metric, const Frame* frame,
                                        const Spec& spec) {
  if (frame == nullptr) return metric.make_space(points);
  const std::optional<bool> asked = spec.flag("sketch");
  if (asked.value_or(frame->dimensions() > 4)) {
    if (std::unique_ptr<Space> exact = make_exact_byte_space(points, *frame)) return exact;
  }
  if (asked.value_or(frame->share() < 0.9)) {
    std::unique_ptr<Space> sketches = make_sketch_space(points, *frame);
    if (sketches && (asked || sketches_rank_well(*sketches))) return sketches;
  }
  return make_float_space(points, *frame);
}

double quick_pair_cycles(const Frame& frame) {
  return frame.euclidean() ? byte_pair_cycles(frame.dimensions()) : float_pair_cycles(frame);
}

}  // namespace rankcover
