// Lengths between single rows of a space, for builders that have only a metric.
#pragma once

#include "src/distance/query_set.h"

namespace rankcover {

class RowLengths {
 public:
  explicit RowLengths(const Space& space)
      : rows_(all_rows(space.points().size())), queries_(space.encode(space.points(), rows_)) {}

  // Lengths are cut off where keys saturate, which leaves them a metric.
  void measure(Row from, std::span<const Row> rows, float* lengths) {
    if (rows.empty()) return;
    queries_->measure(from, rows, lengths, work_);
    const KeyScale& scale = queries_->space().scale();
    for (float& length : std::span(lengths, rows.size()))
      length = scale.root(std::min(length, KeyScale::kSaturated / 2));
  }
  [[nodiscard]] float operator()(Row from, Row to) {
    float length = 0;
    measure(from, {&to, 1}, &length);
    return length;
  }

  [[nodiscard]] const Work& work() const { return work_; }

 private:
  Buffer<Row> rows_;
  std::unique_ptr<QuerySet> queries_;
  Work work_;
};

}  // namespace rankcover
