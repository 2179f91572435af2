#include "coordinator/checkpoint/saved_rows.h"

#include <bit>

#include "coordinator/collectives.h"
#include "src/core/parallel.h"

namespace rankcover {
namespace {

constexpr std::size_t kNeighborsPerRecord = 1 << 15;
constexpr std::size_t kRecordsPerRound = 4;

// Twelve bytes a neighbour, or four if it ties with the one before, until ids pass 2^32.
struct PackedLists {
  Buffer<Id> ids;
  Buffer<std::uint32_t> sizes;
  Buffer<double> distances;
  Buffer<std::uint64_t> changes;  // A bit for each neighbour: whether it takes the next distance.
  Buffer<std::uint32_t> low_halves;
  Buffer<std::uint32_t> high_halves;  // Left out after the last that is not zero.

  void add(Id id, std::span<const Neighbor> list) {
    ids.push_back(id);
    sizes.push_back(static_cast<std::uint32_t>(list.size()));
    const std::size_t start = low_halves.size();
    std::size_t kept = distances.size();
    distances.resize(kept + list.size());
    low_halves.resize(start + list.size());
    changes.resize(low_halves.size() / 64 + 1, 0);
    Id all_bits = 0;
    std::uint64_t previous = ~std::uint64_t{0};  // A NaN.
    for (std::size_t i = 0; i < list.size(); ++i) {
      const auto bits = std::bit_cast<std::uint64_t>(list[i].distance);
      const std::uint64_t changed = std::exchange(previous, bits) != bits ? 1 : 0;
      changes[(start + i) / 64] |= changed << (start + i) % 64;
      distances[kept] = list[i].distance;
      kept += changed;
      low_halves[start + i] = static_cast<std::uint32_t>(list[i].id);
      all_bits |= list[i].id;
    }
    distances.resize(kept);
    if (all_bits >> 32 == 0) return;
    high_halves.resize(start, 0);
    for (const Neighbor& neighbor : list)
      high_halves.push_back(static_cast<std::uint32_t>(neighbor.id >> 32));
  }

  template <class Take>
  void for_each(const Take& take) const {
    Buffer<Neighbor> list;
    for (std::size_t row = 0, next = 0, taken = 0; row < ids.size(); ++row) {
      list.resize(sizes[row]);
      for (Neighbor& neighbor : list) {
        const Id high = next < high_halves.size() ? high_halves[next] : 0;
        taken += changes[next / 64] >> next % 64 & 1;
        neighbor = {distances[taken - 1], high << 32 | low_halves[next]};
        ++next;
      }
      take(ids[row], list);
    }
  }

  void clear() {
    const auto clear_all = [](auto&... parts) { (parts.clear(), ...); };
    serialize(clear_all);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(ids, sizes, distances, changes, low_halves, high_halves);
  }
};

// This rank's share of the files' records that hold ids in a range. With few files, several ranks share each.
class RecordShare {
 public:
  RecordShare(const Transport& transport, std::span<const std::string> files, IdRange wanted)
      : files_(files),
        wanted_(wanted),
        ranks_(transport.size()),
        sharers_(std::max<std::size_t>(1, ranks_ / files.size())),
        task_(transport.rank()) {}

  std::optional<PackedLists> next() {
    for (; task_ < files_.size() * sharers_; task_ += ranks_, reader_.reset(), passed_ = 0) {
      if (!reader_) reader_.emplace(files_[task_ / sharers_]);
      while (const std::optional<IdRange> ids = reader_->next()) {
        if (passed_++ % sharers_ != task_ % sharers_ || ids->last < wanted_.first ||
            ids->first > wanted_.last)
          continue;
        if (const std::optional<Bytes> body = reader_->body()) return from_wire<PackedLists>(*body);
      }
    }
    return std::nullopt;
  }

 private:
  std::span<const std::string> files_;
  IdRange wanted_;
  std::size_t ranks_;
  std::size_t sharers_;
  std::size_t task_;
  std::optional<RecordReader> reader_;
  std::size_t passed_ = 0;
};

// Where the rows of a range of ids now are. Ids are dealt out in turn, and each rank knows the places of its
// own.
class Directory {
 public:
  struct Place {
    std::uint32_t rank = ~0U;  // A zero row is in no shard.
    Row point = 0;
  };

  Directory(Transport& transport, const Shard& shard, Id begin, Id end)
      : transport_(transport), begin_(begin), places_((end - begin) / transport.size() + 1, Place()) {
    struct Entry {
      Id id;
      Place place;
    };
    std::vector<Buffer<Entry>> entries(transport.size());
    for (auto [row, last] = shard.rows_between(begin, end); row < last; ++row) {
      const Id id = shard.ids()[row];
      entries[keeper(id)].push_back(
          {id, {static_cast<std::uint32_t>(transport.rank()), shard.point_of(row)}});
    }
    for (const Buffer<Entry>& part : trade(transport, std::move(entries))) {
      for (const Entry& entry : part) places_[slot(entry.id)] = entry.place;
    }
  }

  // Collective.
  std::vector<Place> find(std::span<const Id> ids) {
    std::vector<Buffer<Id>> asked(transport_.size());
    for (const Id id : ids) asked[keeper(id)].push_back(id);
    asked = trade(transport_, std::move(asked));
    std::vector<Buffer<Place>> told(transport_.size());
    for (std::size_t rank = 0; rank < asked.size(); ++rank) {
      for (const Id id : asked[rank]) told[rank].push_back(places_[slot(id)]);
    }
    told = trade(transport_, std::move(told));
    std::vector<std::size_t> taken(transport_.size());
    std::vector<Place> places;
    for (const Id id : ids) places.push_back(told[keeper(id)][taken[keeper(id)]++]);
    return places;
  }

 private:
  [[nodiscard]] std::size_t keeper(Id id) const { return (id - begin_) % transport_.size(); }
  [[nodiscard]] std::size_t slot(Id id) const { return (id - begin_) / transport_.size(); }

  Transport& transport_;
  Id begin_;
  Buffer<Place> places_;
};

}  // namespace

void save_rows(RecordWriter& writer, const Shard& shard, const Answers& answers,
               std::span<const std::uint8_t> marks, Id begin, Id end) {
  constexpr std::size_t kAhead = 12;
  const std::pair<Row, Row> rows = shard.rows_between(begin, end);
  std::vector<PackedLists> records(thread_count());
  parallel_ranges(rows.second - rows.first, 1 << 17, [&](std::size_t from, std::size_t to) {
    std::vector<Row> marked;
    for (auto row = static_cast<Row>(rows.first + from); row < rows.first + to; ++row) {
      if (marks[shard.point_of(row)] != 0) marked.push_back(row);
    }
    PackedLists& record = records[thread_number()];
    for (std::size_t i = 0; i < marked.size(); ++i) {
      if (i + 2 * kAhead < marked.size()) answers.prefetch_entry(shard.point_of(marked[i + 2 * kAhead]));
      if (i + kAhead < marked.size()) answers.prefetch_list(shard.point_of(marked[i + kAhead]));
      record.add(shard.ids()[marked[i]], answers[shard.point_of(marked[i])]);
      if (record.low_halves.size() < kNeighborsPerRecord && i + 1 < marked.size()) continue;
      writer.append({record.ids.front(), record.ids.back()}, to_wire(record));
      record.clear();
    }
  });
}

void restore_rows(Transport& transport, std::span<const std::string> files, const Shard& shard, Id begin,
                  Id end, Answers& answers, std::span<std::uint8_t> pending) {
  if (files.empty()) return;
  Directory directory(transport, shard, begin, end);
  RecordShare share(transport, files, {begin, end - 1});
  for (bool more = true; more;) {
    PackedLists read;
    agree(transport, [&] {
      for (std::size_t count = 0; count < kRecordsPerRound && more; ++count) {
        const std::optional<PackedLists> record = share.next();
        more = record.has_value();
        if (!more) break;
        record->for_each([&](Id id, std::span<const Neighbor> list) {
          if (begin <= id && id < end) read.add(id, list);
        });
      }
    });
    const std::vector<Directory::Place> places = directory.find(read.ids);
    std::vector<PackedLists> parts(transport.size());
    auto place = places.begin();
    read.for_each([&](Id /*id*/, std::span<const Neighbor> list) {
      if (place->rank < parts.size()) parts[place->rank].add(place->point, list);
      ++place;
    });
    for (const PackedLists& part : trade(transport, std::move(parts))) {
      part.for_each([&](Id point, std::span<const Neighbor> list) {
        if (std::exchange(pending[point], 0) != 0) answers.set(point, list);
      });
    }
    more = !on_all_ranks(transport, !more);
  }
}

}  // namespace rankcover
