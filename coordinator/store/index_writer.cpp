#include "coordinator/store/index_writer.h"

#include <numeric>

#include <fmt/format.h>

#include "coordinator/collectives.h"
#include "coordinator/store/approximation.h"
#include "coordinator/store/shard_names.h"
#include "src/core/sampling.h"

namespace rankcover {
namespace {

Goal likeliest_goal(const SearchRequest& search) { return {.count = search.k.value_or(kLikeliestCount)}; }

}  // namespace

IndexWriter::IndexWriter(Transport& transport, const std::filesystem::path& folder, Transaction::Aim aim,
                         JobObserver& observer)
    : transport_(transport), observer_(observer) {
  std::pair<std::string, std::string> names;
  agree(transport, [&] {
    if (transport.rank() != 0) return;
    transaction_.emplace(folder, aim, [&] {
      observer.note(fmt::format("Waiting for another job that is writing {}.", folder.string()));
    });
    names = {transaction_->workplace().string(), transaction_->token()};
  });
  std::tie(workplace_, token_) = broadcast(transport, names);
}

void IndexWriter::write_all(Manifest& manifest, SharedTables& tables, OwnedRows rows,
                            const Snapshot* earlier) {
  observer_.begin_phase("plan");
  const std::size_t count = manifest.shards.size();
  const std::vector<std::size_t> sizes = gather_all(transport_, rows.ids.size());
  manifest.planned_rows = std::reduce(sizes.begin(), sizes.end());
  const Geometry geometry(transport_, manifest.schema, manifest.schema.metric()->measure_longest(rows.points),
                          draw_sample(transport_, rows, count), manifest.planned_rows, nullptr);
  tables.axes = geometry.plan().axes();
  SearchRequest& search = manifest.schema.search;
  // Only a build may settle on approximate answers.
  if (earlier == nullptr) {
    const Setting setting = geometry.plan().setting(likeliest_goal(search));
    if (const auto approximation =
            worthwhile_approximation(transport_, search, setting, rows.ids.size(), true))
      search.index = approximation->index;
  }

  observer_.begin_phase("partition");
  const Buffer<std::uint32_t> owners = cut_evenly(geometry, rows, count);
  std::vector<OwnedRows> parts = send_to_parts(transport_, std::move(rows), owners, count);

  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::vector<std::size_t> own = dealt_to(transport_, count);
  write_some(manifest, geometry, numbers, false, [&](std::size_t place) {
    return HeldShard{std::move(parts[place]),
                     earlier != nullptr ? earlier->shard(own[place]).index() : SavedIndex{}};
  });
  manifest.shared.reset();
  agree(transport_, [&] {
    if (transport_.rank() == 0 && !tables.empty())
      manifest.shared = write_shared_tables(workplace_ / shared_file_name(token_), tables);
  });
}

void IndexWriter::write_some(Manifest& manifest, const Geometry& geometry,
                             std::span<const std::size_t> numbers, bool same_chart,
                             const std::function<HeldShard(std::size_t)>& make) {
  std::vector<std::pair<std::size_t, ShardEntry>> written;
  agree(transport_, [&] {
    const std::vector<std::size_t> own = dealt_to(transport_, numbers.size());
    for (std::size_t place = 0; place < own.size(); ++place) {
      observer_.begin_phase("open");
      const std::size_t number = numbers[own[place]];
      written.emplace_back(number, write_shard(manifest, geometry, number, make(place), same_chart));
      observer_.progress("writing shards", static_cast<double>(place + 1) / static_cast<double>(own.size()));
    }
  });
  for (const auto& [number, entry] : join_over_ranks(transport_, written)) manifest.shards[number] = entry;
}

ShardEntry IndexWriter::write_shard(const Manifest& manifest, const Geometry& geometry, std::size_t number,
                                    HeldShard held, bool same_chart) {
  observer_.begin_phase("write");
  OwnedRows& rows = held.rows;
  const std::size_t size = rows.ids.size();
  check_share(size);
  const std::size_t count = manifest.shards.size();
  const std::size_t sampled = 1 + (sample_size(count, size, rows.points.bytes().size()) - 1) / count;
  ShardWriter file(workplace_ / shard_file_name(number, token_), rows.gather(sample_rows(size, sampled)),
                   rows);
  ShardEntry entry;
  entry.rows = size;
  if (size != 0) std::tie(entry.first_id, entry.last_id) = std::pair(rows.ids.front(), rows.ids.back());

  observer_.begin_phase("build");
  const SearchRequest& search = manifest.schema.search;
  make_searchable(manifest.schema, geometry.metric(), rows);
  entry.longest = geometry.metric().measure_longest(rows.points);
  entry.scale = geometry.longest();
  // On another scale all lengths differ, and what held of the old index no longer does.
  if (entry.scale != manifest.shards[number].scale) held.index = {};
  const Shard shard(std::move(rows), geometry.plan().setting(likeliest_goal(search)),
                    {.spec = search.index, .seed = search.seed, .purpose = Purpose::kSaving},
                    std::move(held.index), same_chart);
  entry.index = shard.index_name();
  entry.kernels = shard.space_name();
  summary_.points += size;
  summary_.distance_evaluations += shard.work().evaluations;

  observer_.begin_phase("write");
  entry.file = file.finish(shard.save());
  return entry;
}

JobSummary IndexWriter::commit(const Manifest& manifest) {
  observer_.begin_phase("write");
  agree(transport_, [&] {
    if (transaction_) transaction_->commit(manifest);
    transaction_.reset();
  });
  summary_.rows = manifest.rows();
  for (const ShardEntry& shard : manifest.shards) {
    add_name(summary_.index, shard.index);
    add_name(summary_.space, shard.kernels);
  }
  return summary_;
}

}  // namespace rankcover
