// Queries in bounded batches, read by one rank and dealt out.
#pragma once

#include "coordinator/store/schema.h"

namespace rankcover {

// What all ranks know of a batch.
struct QueryBatch {
  std::uint64_t first = 0;  // How many queries came before.
  std::uint64_t size = 0;   // 0 at the end.
  DataShape shape{};
  bool last = false;  // Known to be, without waiting for more.
};

// All members are collective.
class QueryStream {
 public:
  // A `live` stream hands over lines as they arrive. A batch takes about `batch_bytes`, with `answer_bytes`
  // for each query's answer.
  QueryStream(Transport& transport, const InputRequest& input, RowForm form, std::uint64_t batch_bytes,
              std::uint64_t answer_bytes);

  // Reads on. The batch is in its narrowest number type.
  QueryBatch next();
  // Prepares the batch for a search under the schema, which it fits.
  void prepare(const Schema& schema, const SharedTables& tables, const Metric& metric);
  // Gives each rank in turn an even share of some of the prepared batch's rows.
  [[nodiscard]] Points deal(std::span<const Row> rows);

 private:
  [[nodiscard]] std::uint64_t cost(const Points& points, std::size_t row) const;
  void fill();

  Transport& transport_;
  std::string name_;
  bool live_;
  std::uint64_t batch_bytes_;
  std::uint64_t answer_bytes_;
  // The rest is rank 0's.
  std::unique_ptr<Reader> reader_;
  bool ended_ = false;
  Points ahead_;
  std::size_t taken_ = 0;  // Of ahead_.
  OwnedRows batch_;
  std::uint64_t handed_over_ = 0;
};

}  // namespace rankcover
