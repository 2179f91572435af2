// Hash tables in which near rows tend to share a bucket. The effort is the number of buckets that a query
// looks in, over all the tables.
#include "src/core/parallel.h"
#include "src/index/approximate/approximate_index.h"
#include "src/index/index_entry.h"
#include "src/index/lsh/design.h"
#include "src/index/lsh/probing.h"
#include "src/index/scan.h"

namespace rankcover {
namespace {

constexpr Row kNoBucket = ~Row{0};

// Keys that fall in one slot share a bucket, which only adds candidates.
class Table {
 public:
  // Queries go to a bucket of this size together. Smaller ones are read by each query alone.
  static constexpr std::size_t kCrowd = 12;

  struct Slot {
    std::uint32_t size;
    Row first;  // Its place in rows(), or for a crowd its number in crowds().
  };

  Table() = default;
  explicit Table(std::span<const std::uint32_t> keys)
      : bits_(std::clamp<int>(static_cast<int>(std::bit_width(keys.size())), 4, 31)) {
    std::vector<bool> taken(std::size_t{1} << bits_);
    std::size_t distinct = 0;
    for (const std::uint32_t key : keys) {
      distinct += taken[place_of(key)] ? 0 : 1;
      taken[place_of(key)] = true;
    }
    bits_ = std::min(bits_, static_cast<int>(std::bit_width(32 * distinct)));
    const RowLists buckets = RowLists::collect(std::size_t{1} << bits_, [&](const auto& put) {
      for (std::size_t row = 0; row < keys.size(); ++row) put(place_of(keys[row]), row);
    });
    slots_.resize(buckets.size());
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
      const std::span<const Row> bucket = buckets[slot];
      const bool crowd = bucket.size() >= kCrowd;
      slots_[slot] = {static_cast<std::uint32_t>(bucket.size()),
                      static_cast<Row>(crowd ? crowds_.size() : rows_.size())};
      crowd ? crowds_.push_back(bucket) : void(rows_.insert(rows_.end(), bucket.begin(), bucket.end()));
      company_ += static_cast<double>(bucket.size() * bucket.size()) / static_cast<double>(keys.size());
    }
  }

  [[nodiscard]] const Slot& find(std::uint32_t key) const { return slots_[place_of(key)]; }
  [[nodiscard]] const Row* rows() const { return rows_.data(); }
  [[nodiscard]] const RowLists& crowds() const { return crowds_; }
  // The mean size of a row's own bucket.
  [[nodiscard]] double company() const { return company_; }

 private:
  [[nodiscard]] std::size_t place_of(std::uint32_t key) const { return scramble(key) >> (64 - bits_); }

  int bits_ = 0;
  Buffer<Slot> slots_;
  Buffer<Row> rows_;
  RowLists crowds_;
  double company_ = 0;
};

class Lsh final : public ApproximateIndex {
 public:
  Lsh(const Space& space, const Blueprint& blueprint) : space_(space), scan_(build_scan(space, blueprint)) {
    if (blueprint.earlier == nullptr || !take_over(*blueprint.earlier, blueprint.seed))
      start_afresh(blueprint);
    tables_.resize(design_.tables);
    parallel_for(tables_.size(), [&](std::size_t table) {
      tables_[table] = Table({&keys_[table * rows()], rows()});
    });
  }

  const Tiles* tiles() const override { return scan_->tiles(); }
  Work construction_work() const override { return construction_; }
  IndexState state() const override {
    IndexState state;
    state.put("shape", std::array<std::uint64_t, 2>{design_.hashes, design_.tables});
    state.put("width", std::array{design_.width});
    state.put("origin", origin_);
    state.put("keys", keys_);
    return state;
  }

  bool exhausted_by(Goal goal) const override {
    return goal.effort > static_cast<double>(design_.tables * probing_->most_probes()) ||
           goal.effort * tables_.front().company() > 4 * static_cast<double>(rows());
  }
  double visits_each(Goal goal) const override { return goal.effort; }
  NearLists::Repeats repeats() const override { return NearLists::Repeats::kPossible; }

  Work propose(const QuerySet& queries, Goal goal, NearLists& lists) const override {
    const auto probes = static_cast<std::size_t>(std::ceil(goal.effort));
    // Probe p of a query is in table p % tables.
    Buffer<Row> crowds(probes * queries.size());
    Work work = sum_work(queries.size(), kLanes, [&](std::size_t begin, std::size_t end, Work& some) {
      probe(queries, begin, end, crowds, lists, some);
    });
    for (std::size_t table = 0; table < std::min(probes, tables_.size()); ++table) {
      const RowLists visitors = RowLists::collect(tables_[table].crowds().size(), [&](const auto& put) {
        for (std::size_t probe = table; probe < probes; probe += tables_.size()) {
          for (std::size_t query = 0; query < queries.size(); ++query) {
            if (const Row crowd = crowds[probe * queries.size() + query]; crowd != kNoBucket)
              put(crowd, query);
          }
        }
      });
      work += visit_buckets(queries, visitors, tables_[table].crowds(), lists);
    }
    return work;
  }

 private:
  [[nodiscard]] std::size_t rows() const { return space_.points().size(); }

  void make_functions(std::uint64_t seed) {
    const Metric& metric = space_.metric();
    hashes_ =
        make_hashes(metric, space_.points(), {design_.hashes * design_.tables, seed, design_.width, origin_});
    probing_ = std::make_unique<Probing>(design_.hashes, metric.hash_family() != HashFamily::kBitSampling);
    keys_.resize(design_.tables * rows());
  }

  void start_afresh(const Blueprint& blueprint) {
    design_ = design_tables(space_, *scan_, blueprint, construction_);
    origin_.clear();
    if (const auto* dense = dynamic_cast<const VectorMetric*>(&space_.metric());
        dense != nullptr && has_cells(dense->hash_family())) {
      origin_.resize(dense->geometry().dimensions);
      dense->place(space_.points()[rows() / 2], Role::kStored, origin_.data());
    }
    make_functions(blueprint.seed);
    hash_stored(all_rows(rows()));
  }

  // Hashes only the added rows. Fails if the others no longer hash as they did, as under other weights.
  bool take_over(const EarlierIndex& earlier, std::uint64_t seed) {
    const std::span<const std::uint64_t> shape = earlier.state.get<std::uint64_t>("shape");
    const std::span<const double> origin = earlier.state.get<double>("origin");
    const std::span<const std::uint32_t> keys = earlier.state.get<std::uint32_t>("keys");
    design_ = {shape[0], shape[1], earlier.state.get<double>("width").front()};
    origin_.assign(origin.begin(), origin.end());
    make_functions(seed);
    const std::size_t old_rows = earlier.new_rows.size();
    for (const Row old : sample_rows(old_rows, 16)) {
      const Row row = earlier.new_rows[old];
      if (row == EarlierIndex::kRemoved) continue;
      hash_stored({&row, 1});
      for (std::size_t table = 0; table < design_.tables; ++table) {
        if (keys_[table * rows() + row] != keys[table * old_rows + old]) return false;
      }
    }
    for (std::size_t table = 0; table < design_.tables; ++table) {
      for (std::size_t old = 0; old < old_rows; ++old) {
        if (const Row row = earlier.new_rows[old]; row != EarlierIndex::kRemoved)
          keys_[table * rows() + row] = keys[table * old_rows + old];
      }
    }
    hash_stored(earlier.added);
    return true;
  }

  // Valid until this thread's next call.
  [[nodiscard]] const HashValue* hash(const Points& points, std::span<const Row> some, Role role) const {
    thread_local Buffer<HashValue> values;
    values.resize(some.size() * design_.hashes * design_.tables);
    hashes_->hash(points, some, role, values.data());
    return values.data();
  }

  void hash_stored(std::span<const Row> all) {
    parallel_ranges(all.size(), kLanes, [&](std::size_t begin, std::size_t end) {
      const std::span<const Row> some = all.subspan(begin, end - begin);
      const HashValue* values = hash(space_.points(), some, Role::kStored);
      for (const Row row : some) {
        for (std::size_t table = 0; table < design_.tables; ++table, values += design_.hashes)
          keys_[table * rows() + row] = probing_->key(values);
      }
    });
  }

  // Notes the crowds that some queries are to visit, and compares them with the small buckets' rows at once.
  void probe(const QuerySet& queries, std::size_t begin, std::size_t end, std::span<Row> crowds,
             NearLists& lists, Work& work) const {
    const std::size_t probes = crowds.size() / queries.size();
    const std::size_t tables = tables_.size();
    const HashValue* values =
        hash(queries.points(), queries.rows().subspan(begin, end - begin), Role::kQuery);
    std::vector<std::uint32_t> keys(probes / tables + 1);
    std::vector<const Table::Slot*> slots(probes);
    Buffer<Row> candidates;
    for (std::size_t query = begin; query < end; ++query, values += tables * design_.hashes) {
      for (std::size_t table = 0; table < std::min(probes, tables); ++table) {
        const std::span<std::uint32_t> some(keys.data(), (probes - table + tables - 1) / tables);
        probing_->keys(values + table * design_.hashes, some);
        for (std::size_t i = 0; i < some.size(); ++i)
          fetch_early(slots[i * tables + table] = &tables_[table].find(some[i]));
      }
      candidates.clear();
      for (std::size_t probe = 0, table = 0; probe < probes;
           ++probe, table = table + 1 == tables ? 0 : table + 1) {
        const auto [size, first] = *slots[probe];
        crowds[probe * queries.size() + query] = size >= Table::kCrowd ? first : kNoBucket;
        for (std::size_t i = 0; size < Table::kCrowd && i < size; ++i)
          candidates.push_back(tables_[table].rows()[first + i]);
      }
      drop_most_repeats(candidates);
      visit_rows(queries, query, candidates, lists, work);
      work.cycles += 40 * static_cast<double>(probes);
    }
  }

  const Space& space_;
  std::unique_ptr<Index> scan_;
  LshDesign design_{};
  std::vector<double> origin_;
  std::unique_ptr<Hashes> hashes_;
  std::unique_ptr<Probing> probing_;
  Buffer<std::uint32_t> keys_;  // Table after table, every row's.
  std::vector<Table> tables_;
  Work construction_;
};

bool has_hashes(const Metric& metric) { return metric.hash_family() != HashFamily::kNone; }

double lsh_bytes(const IndexLoad& load) { return 16 * load.spec.number("tables").value_or(16); }

}  // namespace

IndexEntry lsh_index() {
  return {.name = "lsh",
          .build = construct_index<Lsh>,
          .needs = {"a family of hashes", has_hashes},
          .bytes_per_row = lsh_bytes,
          .parameters = {{"tables", 1, LshDesign::kMostTables, true},
                         {"hashes", 1, LshDesign::kMostHashes, true},
                         {"width", 1e-150, 1e150},
                         {"probes", 1, kMostEffort, true}},
          .effort = "probes"};
}

}  // namespace rankcover
