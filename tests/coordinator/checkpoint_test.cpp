#include "coordinator/checkpoint/checkpoint.h"

#include <numeric>

#include "coordinator/checkpoint/saved_rows.h"
#include "coordinator/partition.h"
#include "coordinator/routing.h"
#include "tests/coordinator/ranks.h"

namespace rankcover {
namespace {

class Checkpoints : public Ranks {
 protected:
  void progress(std::string_view step, double /*fraction*/) override { stop = stop || step != "writing"; }

  // Runs a job that is asked to stop as soon as it has searched a little. Returns nothing if it did.
  std::optional<JobSummary> attempt(Transport& ranks, GraphRequest request) {
    stop = false;
    request.checkpoint = {folder / "saved", 0, {}, [&] { return stop && ranks.rank() + 1 == ranks.size(); }};
    try {
      return run_graph_job(ranks, request, *this);
    } catch (const Suspended&) {
      return std::nullopt;
    }
  }

  // Stops the job several times, with every second attempt on one rank if `vary_ranks`, and lets it finish.
  JobSummary expect_same_graph_after_stops(GraphRequest request, bool vary_ranks) {
    GraphRequest plain = request;
    plain.output.path = folder / "plain.csv";
    unbroken = run_graph_job(*transport, plain, *this);
    EXPECT_FALSE(attempt(*transport, request));
    EXPECT_FALSE(std::filesystem::exists(request.output.path));
    for (int more = 0; more < 2; ++more) {
      transport->all_gather("");
      if (!vary_ranks || more == 1) {
        EXPECT_FALSE(attempt(*transport, request));
      } else if (transport->rank() == 0) {
        EXPECT_FALSE(attempt(*make_solo_transport(), request));
      }
    }
    request.checkpoint = {.folder = folder / "saved", .settings = {}};
    JobSummary summary = run_graph_job(*transport, request, *this);
    transport->all_gather("");
    EXPECT_TRUE(text_of(request.output.path) == text_of(plain.output.path));
    EXPECT_FALSE(std::filesystem::exists(folder / "saved"));
    transport->all_gather("");
    if (transport->rank() == 0) std::filesystem::remove(request.output.path);
    return summary;
  }

  std::uint64_t total_evaluations(const JobSummary& summary) {
    const std::vector<std::uint64_t> all = gather_all(*transport, summary.distance_evaluations);
    return std::reduce(all.begin(), all.end());
  }

  std::atomic<bool> stop = false;
  JobSummary unbroken;
};

TEST_F(Checkpoints, FinishedRowsCountOnAnyRankCount) {
  GraphRequest request = request_for(deal_poker_hands(1, 0, 8000));
  request.search.index = Spec("cover:sketch=no");
  request.search.k = 4;
  const JobSummary summary = expect_same_graph_after_stops(request, true);
  EXPECT_GT(summary.resumed_rows, 0U);
  EXPECT_LT(total_evaluations(summary), total_evaluations(unbroken));
}

TEST_F(Checkpoints, PassesTwinsAndZeroRowsResume) {
  Points points = deal_poker_hands(2, 0, 1500);
  points.append(deal_poker_hands(2, 0, 1500));
  points.append(deal_poker_hands(2, 0, 1500));
  std::ranges::fill(points.values<std::uint8_t>().subspan(700, 50), 0);
  GraphRequest request = request_for(points);
  request.search.metric.spec = Spec("cosine");
  request.search.radius = 0.01;
  request.neighbors_per_pass = 800;
  EXPECT_GT(expect_same_graph_after_stops(request, true).resumed_rows, 0U);
}

TEST_F(Checkpoints, PairsAreStillComparedOnce) {
  GraphRequest request = request_for(draw_blobs(2, 20, 0, 6000));
  request.search.index = Spec("scan:sketch=yes");
  request.search.k = 4;
  const JobSummary summary = expect_same_graph_after_stops(request, false);
  EXPECT_LT(total_evaluations(summary), total_evaluations(unbroken) * 99 / 100);
  expect_same_graph_after_stops(request, true);
}

TEST_F(Checkpoints, DamagedRecordsArePassedOver) {
  const std::filesystem::path path = folder / std::to_string(transport->rank());
  {
    RecordWriter writer(path);
    for (Id id = 0; id < 3; ++id) writer.append({id, id}, Bytes(100, std::byte{7}));
  }
  std::fstream(path).seekp(50).put('x');
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
  std::vector<Id> whole;
  RecordReader reader(path);
  while (const std::optional<IdRange> ids = reader.next()) {
    if (reader.body()) whole.push_back(ids->first);
  }
  EXPECT_EQ(whole, std::vector<Id>{1});
}

// Rows on a line, whose ids straddle 2^32, go through partitioning, routing, saving and restoring.
TEST_F(Checkpoints, IdsPassThirtyTwoBits) {
  constexpr Id kFirst = (Id{1} << 32) - 150;
  constexpr std::size_t kEach = 300;
  OwnedRows rows{Points(Kind::kFloats, 1, kEach), Buffer<Id>(kEach)};
  std::iota(rows.ids.begin(), rows.ids.end(), kFirst + kEach * transport->rank());
  std::ranges::transform(rows.ids, rows.points.values<float>().begin(),
                         [](Id id) { return -static_cast<float>(id - kFirst); });
  const std::unique_ptr<Metric> metric = make_metric({}, {Kind::kFloats, 1});
  const Plan plan(*transport, rows, *metric, false);
  Shard shard(partition(*transport, plan, rows), plan.setting({.count = 2}), {Spec("kd")});
  Answers answers = shard.search_own({}, [](double) {});
  Router(*transport, shard).complete(answers, {}, true, [](double) {});

  const Id end = kFirst + kEach * transport->size();
  const std::string own_file = folder / std::to_string(transport->rank());
  std::vector<std::uint8_t> marks(shard.points().size(), 1);
  {
    RecordWriter writer(own_file);
    save_rows(writer, shard, answers, marks, kFirst, end);
  }
  const Shard unmoved(rows, plan.setting({.count = 2}), {Spec("kd")});
  Answers restored(kEach, {.count = 2}, 0);
  marks.assign(kEach, 1);
  restore_rows(*transport, gather_all(*transport, own_file), unmoved, kFirst, end, restored, marks);
  for (std::size_t row = 0; row < kEach; ++row) {
    const Id id = rows.ids[row];
    const std::array<Neighbor, 2> expected{{{0, id}, {1, id == kFirst ? id + 1 : id - 1}}};
    EXPECT_TRUE(std::ranges::equal(restored[row], expected)) << id;
  }
}

}  // namespace
}  // namespace rankcover
