#include "coordinator/store/query_stream.h"

#include <numeric>
#include <thread>

#include "coordinator/collectives.h"
#include "coordinator/preparation.h"

namespace rankcover {
namespace {

// MPI would spin for as long as the next line takes to come. Pauses grow with the wait, so a busy stream
// meets none.
void wait_for_all(Transport& transport) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point began = Clock::now();
  while (!transport.all_finished()) {
    const Clock::duration waited = Clock::now() - began;
    if (waited > std::chrono::milliseconds(1))
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 16, std::chrono::milliseconds(2)));
  }
}

}  // namespace

QueryStream::QueryStream(Transport& transport, const InputRequest& input, RowForm form,
                         std::uint64_t batch_bytes, std::uint64_t answer_bytes)
    : transport_(transport),
      name_(input.name()),
      live_(form.live),
      batch_bytes_(batch_bytes),
      answer_bytes_(answer_bytes) {
  agree(transport, [&] {
    if (transport.rank() == 0) reader_ = open_input(input, form);
  });
}

// A query is copied on its way, and may be widened to the index's number type.
std::uint64_t QueryStream::cost(const Points& points, std::size_t row) const {
  constexpr std::uint64_t kCopies = 3;
  constexpr std::uint64_t kBookkeeping = 256;
  const std::uint64_t bytes =
      std::max(points[row].size(), is_dense(points.kind()) ? 4 * points.columns() : 0);
  return kCopies * bytes + answer_bytes_ + kBookkeeping;
}

void QueryStream::fill() {
  batch_ = {};
  std::vector<Row> rows;
  for (std::uint64_t bytes = 0; !ended_;) {
    if (taken_ == ahead_.size()) {
      if (live_ && batch_.points.size() != 0) break;
      std::optional<Points> more = reader_->next_batch();
      ended_ = !more;
      ahead_ = std::move(more).value_or(Points());
      taken_ = 0;
      continue;
    }
    if (bytes >= batch_bytes_) break;
    for (rows.clear(); taken_ < ahead_.size() && bytes < batch_bytes_; ++taken_) {
      rows.push_back(static_cast<Row>(taken_));
      bytes += cost(ahead_, taken_);
    }
    batch_.points.append(ahead_.gather(rows));
  }
  narrow(batch_.points);
  batch_.ids.resize(batch_.points.size());
  std::iota(batch_.ids.begin(), batch_.ids.end(), handed_over_);
}

QueryBatch QueryStream::next() {
  std::exception_ptr failure;
  try {
    if (reader_) fill();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  if (live_) wait_for_all(transport_);
  agree(transport_, [&] {
    if (failure) std::rethrow_exception(failure);
  });
  const Points& points = batch_.points;
  const QueryBatch batch{handed_over_, points.size(), {points.kind(), points.columns()}, ended_};
  handed_over_ += batch.size;
  return broadcast(transport_, batch);
}

void QueryStream::prepare(const Schema& schema, const SharedTables& tables, const Metric& metric) {
  agree(transport_, [&] {
    if (!reader_) return;
    schema.convert(batch_, tables, name_);
    if (schema.weighted()) naming_file(name_, [&] { metric.prepare(batch_.points, batch_.ids); });
  });
}

Points QueryStream::deal(std::span<const Row> rows) {
  std::vector<Points> shares(transport_.size());
  for (std::size_t rank = 0; reader_ && rank < shares.size(); ++rank) {
    const std::size_t begin = rows.size() * rank / shares.size();
    shares[rank] =
        batch_.points.gather(rows.subspan(begin, rows.size() * (rank + 1) / shares.size() - begin));
  }
  return std::move(trade(transport_, std::move(shares)).front());
}

}  // namespace rankcover
