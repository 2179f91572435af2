// Usage: simulate_ranks (blobs|poker) ROWS RANKS
//
// Takes generated rows through the real plan, partition, shards and routing of a k = 10 graph, on ranks that
// are threads. Only a sample of the rows is searched for, and nothing is read or written. Prints a line of
// JSON for each phase of each rank.
#include <fmt/format.h>

#include <numeric>

#include "bench/cluster/thread_transport.h"
#include "coordinator/preparation.h"
#include "coordinator/sharding.h"
#include "src/core/generators.h"
#include "src/io/input/parts.h"

namespace rankcover {
namespace {

constexpr std::size_t kNeighbors = 10;

// Runs of whole groups, as in a real search's order.
std::vector<std::uint8_t> mark_sample(const Shard& shard, std::size_t one_in) {
  const std::size_t run = std::clamp<std::size_t>(shard.groups().size() / one_in / 32, 1, 256);
  std::vector<std::uint8_t> marks(shard.points().size());
  for (std::size_t group = 0; group < shard.groups().size(); ++group) {
    if (group / run % one_in != scramble(group / run / one_in) % one_in) continue;
    for (const Row point : shard.groups()[group]) marks[point] = 1;
  }
  return marks;
}

void simulate_rank(CountingTransport& transport, bool poker, std::uint64_t rows) {
  const Id first = part_start(rows, transport.rank(), transport.size());
  const std::size_t count = part_start(rows, transport.rank() + 1, transport.size()) - first;
  LoadedData data{
      {poker ? deal_poker_hands(0, first, count) : draw_blobs(0, 3, first, count), Buffer<Id>(count)},
      rows,
      "",
      ""};
  std::iota(data.rows.ids.begin(), data.rows.ids.end(), first);

  std::string phase = "generate";
  std::string lines;
  const auto begin_phase = [&](std::string_view next, const std::string& more = "") {
    const Tally tally = transport.take_tally();
    lines += fmt::format(
        R"({{"rank":{},"phase":"{}","times":1,"cpu":{},"reductions":{},"gathers":{},"exchanges":{},"gathered":{},"messages":{},"bytes":{}{}}})"
        "\n",
        transport.rank(), std::exchange(phase, next), tally.cpu_seconds, tally.reductions, tally.gathers,
        tally.exchanges, tally.gathered_bytes, tally.messages,
        std::max(tally.bytes_sent, tally.bytes_received), more);
  };

  begin_phase("plan");
  SearchRequest request;
  request.k = kNeighbors;
  const std::unique_ptr<Metric> metric = prepare_metric(transport, request, data);
  const Plan plan(transport, data.rows, *metric, wants_projection(request));
  const std::unique_ptr<GraphSearch> search =
      build_shards(transport, plan, std::move(data.rows), {.count = kNeighbors + 1}, request,
                   {.begin_phase = [&](std::string_view next) { begin_phase(next); }});
  const Shard& shard = search->shard();
  const std::vector<std::uint8_t> marks =
      mark_sample(shard, std::clamp<std::uint64_t>(rows / (poker ? 500'000 : 2'000'000), 1, 48));
  const Work before = shard.work();
  begin_phase("search");
  static_cast<void>(search->answer(marks, false, [](std::string_view, double) {}));
  begin_phase(
      "", fmt::format(R"(,"rows":{},"points":{},"sampled":{},"cycles":{})", shard.ids().size(), marks.size(),
                      std::ranges::count(marks, 1), shard.work().cycles - before.cycles));
  fmt::print("{}", lines);
}

}  // namespace
}  // namespace rankcover

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 3 || (words[0] != "blobs" && words[0] != "poker")) {
    std::fputs("usage: simulate_ranks (blobs|poker) ROWS RANKS\n", stderr);
    return 2;
  }
  rankcover::run_as_threads(std::stoul(words[2]), [&](rankcover::CountingTransport& transport) {
    rankcover::simulate_rank(transport, words[0] == "poker", std::stoull(words[1]));
  });
}
