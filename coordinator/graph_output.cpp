#include "coordinator/graph_output.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "src/core/error.h"
#include "src/core/parallel.h"
#include "src/io/graph_formats.h"
#include "src/io/input/parts.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

GraphOrigin origin_of(const SearchRequest& search, std::uint64_t columns, const PointFiles& data,
                      const PointFiles& queries) {
  // Packed bytes are not the points that the metric compares.
  if (search.metric.packed) return {search.metric.spec.name(), search.seed, columns};
  return {search.metric.spec.name(), search.seed, columns, data, queries};
}

// Refuses weights that would have no meaning, or vertices that a reader of the file would merge.
GraphTarget checked_target(Transport& transport, const OutputRequest& request, const GraphFacts& facts) {
  const GraphOrigin origin = origin_of(facts.search, facts.data.rows.points.columns(), facts.data.source, {});
  const std::string file = request.path.string();
  GraphTraits traits;
  agree(transport, [&] {
    traits = graph_traits(request.path);
    if (traits.weights && metric_traits(facts.search.metric).may_be_negative)
      throw InputError("{} holds weights, which need distances from 0 up; use --metric cosine, not {}", file,
                       origin.metric);
    if (traits.weights && facts.include_self && facts.shape.k == 1)
      throw InputError("{} leaves the row itself out, so with --include-self k must be at least 2", file);
  });
  if (traits.each_edge_once && facts.data.names) {
    const std::optional<std::string> repeat = facts.data.names->find_repeat(transport);
    agree(transport, [&] {
      if (!repeat) return;
      throw InputError("{}: several rows are named {}, and would be one vertex in {}; write ids instead",
                       facts.data.name, shown(*repeat), file);
    });
  }
  return {request.path, facts.shape, origin};
}

GraphTarget as_written(GraphTarget target, const OutputRequest& request, bool drops_self) {
  if (drops_self && target.shape.k) --*target.shape.k;
  if (request.symmetry != Symmetry::kDirected) target.shape.k.reset();
  return target;
}

// With --include-self, every list starts with its own row.
void drop_self(NeighborLists& lists) {
  NeighborLists others;
  for (std::size_t row = 0; row < lists.size(); ++row) others.push_back(lists[row].subspan(1));
  lists = std::move(others);
}

bool needs_join(const OutputRequest& output) {
  return graph_traits(output.path).weights || output.symmetry != Symmetry::kDirected;
}

void check_not_replaced(const OutputRequest& output, const InputRequest& input) {
  const auto is_output = [&](const std::filesystem::path& file) {
    std::error_code missing;
    return std::filesystem::equivalent(file == "-" ? "/dev/stdin" : file, output.path, missing);
  };
  const bool could_extend = input.files.size() == 1 && extends_input(output.path, input.files[0]);
  if (output.in_place && !(could_extend && is_output(input.files[0])))
    throw InputError("--in-place needs one .h5ad file as both the input and the output");
  if (output.in_place || (std::ranges::none_of(input.files, is_output) && !is_output(input.names_file)))
    return;
  throw InputError("{}: the output would replace the input{}", output.path.string(),
                   could_extend ? "; to add the graph to it, pass --in-place" : "");
}

}  // namespace

std::uint64_t joining_bytes(const OutputRequest& output) {
  // Vectors grow by doubling.
  return !output.path.empty() && needs_join(output) ? 2 * GraphJoin::kMostHeld * sizeof(Edge) : 0;
}

void check_output(const OutputRequest& output, const InputRequest& input) {
  check_not_replaced(output, input);
  check_graph_output(output.path);
  const GraphTraits traits = graph_traits(output.path);
  const std::string file = output.path.string();
  if (output.answers && traits.weights)
    throw InputError("{} holds a graph among the rows of one set, not answers to queries; write .npz instead",
                     file);
  if (traits.one_length && output.symmetry != Symmetry::kDirected) {
    throw InputError(
        "{} holds k neighbours for every row, which --union and --mutual do not give; write "
        ".csr.npz or .ncol instead",
        file);
  }
  if (input.has_names() && !traits.names)
    throw InputError("{} has no place for row names; write one of {} instead", file,
                     graph_extensions(&GraphTraits::names));
}

GraphOutput::GraphOutput(Transport& transport, const OutputRequest& request, const GraphFacts& facts)
    : GraphOutput(transport, request, checked_target(transport, request, facts), facts.include_self,
                  facts.data.names) {}

GraphOutput::GraphOutput(Transport& transport, const OutputRequest& request, const AnswerFacts& facts)
    : GraphOutput(
          transport, request,
          {request.path, facts.shape, origin_of(facts.search, facts.columns, facts.data, facts.queries)},
          false, nullptr) {}

GraphOutput::GraphOutput(Transport& transport, const OutputRequest& request, const GraphTarget& target,
                         bool include_self, std::shared_ptr<const RowNames> names)
    : transport_(transport),
      traits_(graph_traits(request.path)),
      drops_self_(include_self && traits_.weights),
      sink_(transport, as_written(target, request, drops_self_), std::move(names)),
      batches_(most_over_ranks(transport, thread_count())) {
  if (!needs_join(request)) return;
  join_.emplace(transport,
                JoinRule{request.symmetry == Symmetry::kMutual,
                         traits_.weights ? Layer::kWeights : Layer::kDistances, traits_.each_edge_once},
                target);
}

template <class Fill>
void GraphOutput::write_in_rounds(IdSpan rows, std::size_t rows_each,
                                  const std::function<void(double)>& report, const Fill& fill) {
  const std::size_t rows_a_round = rows_each * batches_.size() * transport_.size();
  for (Id first = rows.begin; first < rows.end; first += rows_a_round) {
    fill([&](std::size_t rank, std::size_t batch) {
      const Id start = std::min(rows.end, first + (rank * batches_.size() + batch) * rows_each);
      return IdSpan{start, std::min(rows.end, start + rows_each)};
    });
    pass_on();
    report(static_cast<double>(first - rows.begin) / static_cast<double>(rows.end - rows.begin));
  }
  next_row_ = rows.end;
}

void GraphOutput::write(const GraphRowSource& source, Id begin, Id end,
                        const std::function<void(double)>& report) {
  write_in_rounds({begin, end}, rows_per_batch(transport_, source, begin, end, most_batch_edges_), report,
                  [&](const auto& range_of) { fetch_rows(transport_, source, range_of, batches_); });
}

void GraphOutput::write(const RowSlots& slots, const std::function<void(double)>& report) {
  const std::size_t rows_each = 1 + std::min(most_batch_edges_, kCachedEdges) / (slots.k() + 1);
  write_in_rounds({0, slots.size()}, rows_each, report, [&](const auto& range_of) {
    parallel_for(batches_.size(), [&](std::size_t batch) {
      const IdSpan rows = range_of(0, batch);
      batches_[batch].first_row = rows.begin;
      slots.copy(rows, batches_[batch].lists);
    });
  });
}

void GraphOutput::write(const NeighborLists& lists) {
  constexpr std::size_t kEdgesEach = 1 << 16;
  const std::vector<std::size_t> rows = gather_all(transport_, lists.size());
  const Id first = std::reduce(rows.data(), rows.data() + transport_.rank(), next_row_);
  next_row_ = std::reduce(rows.begin(), rows.end(), next_row_);
  // Ranks write in turn within a round, so only a lone one can take several, which stay in the cache.
  const std::size_t pieces = 1 + lists.neighbors.size() / kEdgesEach;
  const std::size_t used = transport_.size() == 1 ? pieces : std::min(batches_.size(), pieces);
  for (std::size_t done = 0; done < used; done += batches_.size()) {
    for (GraphBatch& batch : batches_) batch.lists.clear();
    parallel_for(std::min(batches_.size(), used - done), [&](std::size_t i) {
      const std::size_t begin = part_start(lists.size(), done + i, used);
      const std::size_t end = part_start(lists.size(), done + i + 1, used);
      batches_[i].first_row = first + begin;
      for (std::size_t row = begin; row < end; ++row) batches_[i].lists.push_back(lists[row]);
    });
    pass_on();
  }
}

void GraphOutput::pass_on() {
  if (drops_self_) parallel_for(batches_.size(), [&](std::size_t i) { drop_self(batches_[i].lists); });
  if (join_) join_->add(batches_);
  if (traits_.distances && (!join_ || traits_.weights)) sink_.write(Layer::kDistances, batches_);
}

void GraphOutput::commit() {
  const Layer joined = traits_.weights ? Layer::kWeights : Layer::kDistances;
  if (join_) join_->drain([&](std::span<GraphBatch> batches) { sink_.write(joined, batches); });
  join_.reset();
  sink_.commit();
}

}  // namespace rankcover
