#include "coordinator/graph_output.h"

#include <fmt/core.h>

#include <random>

#include "coordinator/collectives.h"
#include "src/core/error.h"
#include "src/core/parallel.h"

namespace rankcover {

void check_output(const OutputRequest& output, const InputRequest& input) {
  for (const std::filesystem::path& file : input.files) {
    if (std::error_code missing; std::filesystem::equivalent(file, output.path, missing))
      throw InputError("{}: the output would replace the input", output.path.string());
  }
  check_graph_output(output.path);
}

GraphOutput::GraphOutput(Transport& transport, const OutputRequest& request, const GraphFacts& facts)
    : transport_(transport), batches_(std::ranges::max(gather_all(transport, thread_count()))) {
  const std::string token = broadcast(transport, fmt::format("{:08x}", std::random_device()()));
  agree(transport, [&] {
    writer_ = make_graph_writer(request.path, facts.shape, token);
    if (transport.rank() == 0) writer_->create();
  });
  agree(transport, [&] {
    if (transport.rank() != 0) writer_->open();
  });
  section_bytes_.resize(writer_->sections());
  for (Batch& batch : batches_) batch.sections.resize(writer_->sections());
}

void GraphOutput::write(const GraphRowSource& source, Id begin, Id end,
                        const std::function<void(double)>& report) {
  // Batches stay in the cache from the answers to the file. With many ranks they grow, to keep messages
  // large.
  const std::size_t edges_each = std::clamp<std::size_t>(transport_.size() << 12, 1 << 15, 1 << 20)
                                 << (transport_.size() > 1 ? 1 : 0);
  std::size_t held = 0;
  for (auto [row, last] = source.shard.rows_between(begin, end); row < last; ++row) {
    held += source.answers[source.shard.point_of(row)].size() + 1;
  }
  std::size_t expected = 1;
  for (const std::size_t count : gather_all(transport_, held)) expected += count;
  const std::size_t rows_each =
      1 + edges_each / (1 + expected / (end - begin) + source.zero_rows.as_neighbors().size());

  const std::size_t rows_a_round = rows_each * batches_.size() * transport_.size();
  for (Id first = begin; first < end; first += rows_a_round) {
    fetch(source, first, end, rows_each);
    encode_and_write();
    report(static_cast<double>(first - begin) / static_cast<double>(end - begin));
  }
}

void GraphOutput::fetch(const GraphRowSource& source, Id begin, Id end, std::size_t rows_each) {
  const auto start = [&](std::size_t rank, std::size_t batch) {
    return std::min(end, begin + (rank * batches_.size() + batch) * rows_each);
  };
  for (std::size_t batch = 0; batch < batches_.size(); ++batch)
    batches_[batch].first = start(transport_.rank(), batch);
  if (transport_.size() == 1) {
    parallel_for(batches_.size(), [&](std::size_t batch) {
      source.collect(start(0, batch), start(0, batch + 1), batches_[batch].rows);
    });
    return;
  }
  std::vector<std::vector<GraphRows>> parts(transport_.size(), std::vector<GraphRows>(batches_.size()));
  parallel_for(transport_.size() * batches_.size(), [&](std::size_t task) {
    const std::size_t rank = task / batches_.size();
    const std::size_t batch = task % batches_.size();
    source.collect(start(rank, batch), start(rank, batch + 1), parts[rank][batch]);
  });
  parts = trade(transport_, std::move(parts));
  parallel_for(batches_.size(), [&](std::size_t batch) {
    std::vector<GraphRows> pieces;
    pieces.reserve(parts.size());
    for (std::vector<GraphRows>& part : parts) pieces.push_back(std::move(part[batch]));
    interleave(pieces, batches_[batch].first, batches_[batch].rows.lists);
  });
}

// Counts come batch after batch, one for each total.
std::vector<std::uint64_t> GraphOutput::place(const std::vector<std::uint64_t>& counts,
                                              std::span<std::uint64_t> totals) {
  std::vector<std::uint64_t> starts;
  const auto all = gather_all(transport_, counts);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (rank == transport_.rank()) starts.push_back(totals[i % totals.size()]);
      totals[i % totals.size()] += all[rank][i];
    }
  }
  return starts;
}

void GraphOutput::encode_and_write() {
  const std::size_t sections = section_bytes_.size();
  std::vector<std::uint64_t> counts;
  counts.reserve(batches_.size());
  for (const Batch& batch : batches_) counts.push_back(batch.rows.lists.neighbors.size());
  const std::vector<std::uint64_t> first_edges = place(counts, {&edges_, 1});

  counts.assign(batches_.size() * sections, 0);
  agree(transport_, [&] {
    parallel_for(batches_.size(), [&](std::size_t i) {
      Batch& batch = batches_[i];
      for (std::size_t section = 0; section < sections && batch.rows.lists.size() != 0; ++section) {
        writer_->encode(section, batch.rows.lists, batch.first, first_edges[i], batch.sections[section]);
        counts[i * sections + section] = batch.sections[section].size();
      }
    });
  });
  const std::vector<std::uint64_t> offsets = place(counts, section_bytes_);

  agree(transport_, [&] {
    parallel_for(batches_.size(), [&](std::size_t i) {
      for (std::size_t section = 0; section < sections; ++section) {
        if (counts[i * sections + section] != 0)
          writer_->write(section, offsets[i * sections + section], batches_[i].sections[section]);
      }
    });
  });
}

void GraphOutput::commit() {
  agree(transport_, [&] { writer_->close(); });
  agree(transport_, [&] {
    if (transport_.rank() == 0) writer_->commit(edges_);
  });
}

}  // namespace rankcover
