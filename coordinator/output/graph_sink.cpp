#include "coordinator/output/graph_sink.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "src/core/parallel.h"
#include "src/io/output/hidden_file.h"

namespace rankcover {
namespace {

constexpr std::uint64_t kFewRowsAndEdges = 4096;

}  // namespace

GraphSink::GraphSink(Transport& transport, GraphTarget target, std::shared_ptr<const RowNames> names)
    : transport_(transport), names_(std::move(names)), prints_(is_standard_output(target.path)) {
  target.named = names_ != nullptr;
  target.token = broadcast(transport, random_token());
  agree(transport, [&] { writer_ = make_graph_writer(target); });
  sections_ = writer_->sections();
  section_bytes_.resize(sections_.size());
}

void GraphSink::create() {
  agree(transport_, [&] {
    if (transport_.rank() == 0) writer_->create();
  });
  agree(transport_, [&] {
    if (transport_.rank() != 0) writer_->open();
  });
}

std::vector<std::uint64_t> GraphSink::place(const std::vector<std::uint64_t>& counts,
                                            std::span<std::uint64_t> totals) {
  std::vector<std::uint64_t> starts;
  const auto all = gather_all(transport_, counts);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    for (std::size_t i = 0; i < all[rank].size(); ++i) {
      if (rank == transport_.rank()) starts.push_back(totals[i % totals.size()]);
      totals[i % totals.size()] += all[rank][i];
    }
  }
  return starts;
}

void GraphSink::add_names(std::span<GraphBatch> batches) {
  std::vector<Buffer<Id>> ids(batches.size());
  for (std::size_t i = 0; i < batches.size(); ++i) {
    ids[i].resize(batches[i].lists.size());
    std::iota(ids[i].begin(), ids[i].end(), batches[i].first_row);
    for (const Neighbor& neighbor : batches[i].lists.neighbors) ids[i].push_back(neighbor.id);
  }
  std::vector<Names> names = names_->find(transport_, ids);
  for (std::size_t i = 0; i < batches.size(); ++i) batches[i].names = std::move(names[i]);
}

void GraphSink::write(Layer layer, std::span<GraphBatch> batches) {
  if (names_) add_names(batches);
  std::vector<std::uint64_t> counts;
  for (const GraphBatch& batch : batches)
    counts.insert(counts.end(), {batch.lists.size(), batch.lists.neighbors.size()});
  const std::vector<std::uint64_t> firsts = place(counts, written_[static_cast<std::size_t>(layer)]);

  // Waking threads for one query's answer would take far longer than writing it.
  const bool few = std::reduce(counts.begin(), counts.end()) < kFewRowsAndEdges;
  const auto for_each = [few](std::size_t tasks, const std::function<void(std::size_t)>& run) {
    if (!few) return parallel_for(tasks, run);
    for (std::size_t task = 0; task < tasks; ++task) run(task);
  };
  const std::size_t sections = sections_.size();
  counts.assign(batches.size() * sections, 0);
  if (encoded_.size() < counts.size()) encoded_.resize(counts.size());
  agree(transport_, [&] {
    for_each(batches.size(), [&](std::size_t i) {
      batches[i].first_edge = firsts[2 * i + 1];
      for (std::size_t section = 0; section < sections; ++section) {
        Bytes& bytes = encoded_[i * sections + section];
        bytes.clear();
        if (sections_[section] == layer && batches[i].lists.size() != 0)
          writer_->encode(section, batches[i], bytes);
        counts[i * sections + section] = bytes.size();
      }
    });
  });
  if (prints_) return print(std::span(encoded_).first(counts.size()));

  const std::vector<std::uint64_t> offsets = place(counts, section_bytes_);
  agree(transport_, [&] {
    for_each(counts.size(), [&](std::size_t i) { writer_->write(i % sections, offsets[i], encoded_[i]); });
  });
}

// Only one rank's standard output keeps its order.
void GraphSink::print(std::span<const Bytes> texts) {
  std::vector<std::vector<Bytes>> parts(transport_.size());
  parts[0].assign(texts.begin(), texts.end());
  parts = trade(transport_, std::move(parts));
  agree(transport_, [&] {
    for (const std::vector<Bytes>& part : parts) {
      for (const Bytes& text : part) {
        if (!text.empty()) writer_->write(0, 0, text);
      }
    }
  });
}

void GraphSink::commit() {
  agree(transport_, [&] { writer_->close(); });
  agree(transport_, [&] {
    if (transport_.rank() != 0) return;
    const auto& [distances, weights] = written_;
    writer_->commit({std::max(distances[0], weights[0]), distances[1], weights[1]});
  });
}

}  // namespace rankcover
