#include "coordinator/store/index_jobs.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "coordinator/store/id_list.h"
#include "coordinator/store/index_writer.h"
#include "src/core/error.h"

namespace rankcover {
namespace {

// One change to a locked index. All members are collective.
class Change {
 public:
  Change(Transport& transport, const std::filesystem::path& folder, JobObserver& observer)
      : transport_(transport),
        writer_(transport, folder, Transaction::Aim::kChange, observer),
        snapshot_(transport, folder),
        manifest_(snapshot_.manifest()),
        tables_(snapshot_.read_tables()),
        samples_(snapshot_.read_samples()),
        sizes_(manifest_.shards.size()) {
    std::ranges::transform(manifest_.shards, sizes_.begin(), &ShardEntry::rows);
  }

  IndexOutcome add(LoadedData data) {
    Schema& schema = manifest_.schema;
    const Points& points = data.rows.points;
    const bool widened = data.total_rows != 0 && schema.too_narrow_for(points.kind());
    double longest = 0;
    agree(transport_, [&] {
      if (data.total_rows != 0)
        schema.check_fit({points.kind(), points.columns()}, data.name, snapshot_.folder().string());
      if (widened) schema.kind = points.kind();
      if (schema.kind == Kind::kSparse) schema.columns = std::max(schema.columns, points.columns());
      schema.convert(data.rows, tables_, data.name);
      schema.check_weighted(data.rows, data.name);
      longest = schema.metric()->measure_longest(points);
    });
    added_ = std::move(data.rows);
    const Id first_id = std::exchange(manifest_.next_id, manifest_.next_id + data.total_rows);
    for (Id& id : added_.ids) id += first_id;

    if (!widened) {
      make_geometry(longest);
      owners_ = join_nearest(*geometry_, added_.points, samples_, sizes_);
      std::vector<std::uint64_t> counts(sizes_.size());
      for (const std::uint32_t shard : owners_) ++counts[shard];
      for (const std::vector<std::uint64_t>& some : gather_all(transport_, counts))
        std::ranges::transform(sizes_, some, sizes_.begin(), std::plus());
    }
    // What was settled for half as many rows may no longer be the best.
    const bool outgrown = manifest_.rows() + data.total_rows > 2 * manifest_.planned_rows;
    IndexOutcome outcome = finish(data.total_rows, widened || outgrown);
    outcome.first_new_id = first_id;
    outcome.summary.input = data.description;
    return outcome;
  }

  IndexOutcome remove(const std::vector<ListedId>& listed, const std::string& file) {
    removed_.resize(listed.size());
    std::ranges::transform(listed, removed_.begin(), &ListedId::id);
    std::vector<std::pair<std::size_t, Buffer<Id>>> found;
    agree(transport_, [&] {
      for (const std::size_t number : dealt_to(transport_, sizes_.size())) {
        const ShardEntry& entry = manifest_.shards[number];
        const auto next = std::ranges::lower_bound(removed_, entry.first_id);
        if (next == removed_.end() || *next > entry.last_id) continue;
        std::ranges::set_intersection(snapshot_.shard(number).ids(), removed_,
                                      std::back_inserter(found.emplace_back(number, Buffer<Id>()).second));
      }
    });
    std::vector<Id> present;
    for (const auto& [number, ids] : join_over_ranks(transport_, found)) {
      sizes_[number] -= ids.size();
      present.insert(present.end(), ids.begin(), ids.end());
    }
    agree(transport_, [&] { refuse_absent(listed, std::move(present), file); });
    added_ = manifest_.schema.no_rows();
    make_geometry(0);
    return finish(listed.size(), false);
  }

 private:
  void refuse_absent(const std::vector<ListedId>& listed, std::vector<Id> present,
                     const std::string& file) const {
    if (present.size() == listed.size()) return;
    std::ranges::sort(present);
    std::vector<ListedId> absent;
    std::ranges::copy_if(listed, std::back_inserter(absent),
                         [&](const ListedId& one) { return !std::ranges::binary_search(present, one.id); });
    const ListedId first = std::ranges::min(absent, {}, &ListedId::line);
    throw InputError("{}, line {}: id {} is not in {}: {}; nothing was removed", file, first.line, first.id,
                     snapshot_.folder().string(), why_absent(first.id, manifest_.next_id));
  }

  void make_geometry(double longest) {
    for (const ShardEntry& shard : manifest_.shards) longest = std::max(longest, shard.longest);
    OwnedRows sample = manifest_.schema.no_rows();
    for (const OwnedRows& part : samples_) sample.append(part);
    geometry_.emplace(transport_, manifest_.schema, longest, std::move(sample), manifest_.rows(),
                      &tables_.axes);
  }

  // Returns how many there are.
  std::size_t write_touched_shards() {
    std::vector<std::size_t> touched;
    std::vector<std::uint32_t> places(sizes_.size());
    for (std::size_t number = 0; number < sizes_.size(); ++number) {
      places[number] = static_cast<std::uint32_t>(touched.size());
      if (sizes_[number] != manifest_.shards[number].rows) touched.push_back(number);
    }
    for (std::uint32_t& owner : owners_) owner = places[owner];
    const std::vector<OwnedRows> arrivals =
        send_to_parts(transport_, std::move(added_), owners_, touched.size());
    const std::vector<std::size_t> own = dealt_to(transport_, touched.size());
    writer_.write_some(manifest_, *geometry_, touched, true, [&](std::size_t place) {
      HeldShard held = snapshot_.read_shard(touched[own[place]], arrivals[place].ids.size());
      drop_rows(held.rows, removed_);
      held.rows.append(arrivals[place]);
      return held;
    });
    return touched.size();
  }

  void write_all_shards() {
    OwnedRows rows = manifest_.schema.no_rows();
    agree(transport_, [&] {
      for (const std::size_t number : dealt_to(transport_, sizes_.size())) {
        OwnedRows some = snapshot_.read_shard(number).rows;
        drop_rows(some, removed_);
        rows.append(some);
      }
      rows.append(std::exchange(added_, {}));
      check_share(rows.ids.size());
    });
    writer_.write_all(manifest_, tables_, std::move(rows), &snapshot_);
  }

  IndexOutcome finish(std::uint64_t changed_rows, bool plan_anew) {
    IndexOutcome outcome;
    outcome.search = manifest_.schema.search;
    outcome.changed_rows = changed_rows;
    outcome.shards = sizes_.size();
    outcome.cut_anew = changed_rows != 0 && (plan_anew || lopsided(sizes_));
    if (outcome.cut_anew) {
      write_all_shards();
      outcome.written_shards = sizes_.size();
    } else if (changed_rows != 0) {
      outcome.written_shards = write_touched_shards();
    }
    outcome.summary = writer_.commit(manifest_);
    return outcome;
  }

  Transport& transport_;
  IndexWriter writer_;
  Snapshot snapshot_;
  Manifest manifest_;
  SharedTables tables_;
  std::vector<OwnedRows> samples_;
  std::vector<std::uint64_t> sizes_;  // As they will be.
  std::optional<Geometry> geometry_;
  OwnedRows added_;
  Buffer<std::uint32_t> owners_;  // The shard of each added row.
  std::vector<Id> removed_;
};

}  // namespace

IndexOutcome build_index(Transport& transport, const InputRequest& input, const SearchRequest& search,
                         std::optional<std::size_t> shards, const std::filesystem::path& folder,
                         JobObserver& observer) {
  agree(transport, [&] {
    check_indexable(search);
    if (transport.rank() == 0) check_replaceable(folder);
  });
  observer.begin_phase("read");
  Manifest manifest;
  manifest.schema.search = search;
  manifest.shards.resize(shards.value_or(transport.size()));
  SharedTables tables;
  LoadedData data = load_for_index(transport, input, manifest.schema, tables);
  agree(transport, [&] { manifest.schema.check_weighted(data.rows, data.name); });
  manifest.next_id = data.total_rows;

  observer.begin_phase("open");
  IndexWriter writer(transport, folder, Transaction::Aim::kReplace, observer);
  writer.write_all(manifest, tables, std::move(data.rows), nullptr);
  IndexOutcome outcome{writer.commit(manifest), search, data.total_rows, 0, manifest.shards.size(),
                       manifest.shards.size()};
  outcome.summary.input = data.description;
  return outcome;
}

// The rows are read before the lock is taken, so that a slow pipe holds up no other writer.
IndexOutcome add_to_index(Transport& transport, const std::filesystem::path& folder,
                          const InputRequest& input, JobObserver& observer) {
  observer.begin_phase("read");
  LoadedData data = load_data(transport, input, Snapshot(transport, folder).manifest().schema.row_form());
  narrow_together(transport, data.rows.points);
  observer.begin_phase("open");
  return Change(transport, folder, observer).add(std::move(data));
}

IndexOutcome remove_from_index(Transport& transport, const std::filesystem::path& folder,
                               const std::filesystem::path& ids, JobObserver& observer) {
  observer.begin_phase("read");
  std::vector<ListedId> listed;
  agree(transport, [&] {
    if (transport.rank() != 0) return;
    std::ignore = read_manifest_text(folder);
    listed = read_id_list(ids);
  });
  listed = broadcast(transport, listed);
  observer.begin_phase("open");
  return Change(transport, folder, observer).remove(listed, ids.string());
}

}  // namespace rankcover
