// Points plus a metric, offering batched keys: a packet of queries against a tile of stored rows.
//
// Indexes see only this, so they are written once for every kind of data and every metric.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "src/core/points.h"
#include "src/core/sampling.h"
#include "src/distance/chart.h"
#include "src/distance/lanes.h"
#include "src/distance/metric.h"
#include "src/distance/norm.h"

namespace rankcover {

// Counted, never timed, so that choices made from it repeat.
struct Work {
  std::uint64_t evaluations = 0;    // Pairs of rows compared, by any means.
  std::uint64_t tile_pairs = 0;     // Those of them compared in tiles.
  double cycles = 0;                // A rough cost of everything.
  std::uint64_t fallback_rows = 0;  // Queries for which an approximate index found too few rows, and scanned.

  Work& operator+=(const Work& other) {
    evaluations += other.evaluations;
    tile_pairs += other.tile_pairs;
    cycles += other.cycles;
    fallback_rows += other.fallback_rows;
    return *this;
  }
  void add_pairs(std::size_t pairs, double cycles_each) {
    evaluations += pairs;
    cycles += static_cast<double>(pairs) * cycles_each;
  }
};

// Up to kLanes queries in the form that one space's kernels want. A thread owns it.
class Packet {
 public:
  virtual ~Packet() = default;

  // `points` must be of the space's kind, and outlive the packet's use.
  void load(const Points& points, std::span<const Row> rows, Role role) {
    points_ = &points;
    size_ = rows.size();
    std::ranges::copy(rows, rows_.begin());
    encode(role);
  }

  // Starts fetching what loading a stored row will need. Only after a load of stored rows.
  virtual void prefetch(Row row) const { points_->prefetch(row); }

  [[nodiscard]] const Points& points() const { return *points_; }
  [[nodiscard]] std::span<const Row> rows() const { return {rows_.data(), size_}; }
  [[nodiscard]] RowBytes query(std::size_t lane) const { return (*points_)[rows_[lane]]; }
  [[nodiscard]] LaneMask lanes() const { return first_lanes(size_); }

  PerLane<float> errors{};  // See KeyScale.
  LaneMask exact = 0;       // Lanes where a key below 2^24 is exactly the distance to the norm's power.
  Buffer<float> lead;       // Coordinates that boxes bound, axis after axis. Empty without coordinates.
  Work work;

 private:
  // Fills the members above, and the space's own, for the rows just loaded.
  virtual void encode(Role role) = 0;

  const Points* points_ = nullptr;
  std::size_t size_ = 0;
  PerLane<Row> rows_{};
};

// Rows in groups of 1 to kTileRows. Each group starts on a whole vector, and is padded with its last row.
class TileLayout {
 public:
  TileLayout() = default;
  // Full tiles of the rows in order.
  explicit TileLayout(std::span<const Row> rows) { add(rows); }

  // Adds as many tiles as the rows need.
  void add(std::span<const Row> rows);
  void reserve(std::size_t rows) { slots_.reserve(rows); }

  [[nodiscard]] std::size_t size() const { return tiles_.size(); }
  [[nodiscard]] std::size_t slots() const { return slots_.size(); }
  [[nodiscard]] std::size_t first_slot(std::size_t tile) const { return tiles_[tile].first_slot; }
  [[nodiscard]] std::span<const Row> operator[](std::size_t tile) const {
    return {slots_.data() + tiles_[tile].first_slot, tiles_[tile].size};
  }
  [[nodiscard]] std::span<const Row> padded(std::size_t tile) const {
    return {slots_.data() + tiles_[tile].first_slot, round_up(tiles_[tile].size, kVector)};
  }

 private:
  struct Tile {
    std::size_t first_slot;
    std::size_t size;
  };

  std::vector<Tile> tiles_;
  Buffer<Row> slots_;
};

// Copies of some of a space's rows, laid out for its kernels.
class Tiles {
 public:
  Tiles(TileLayout layout, double cycles_per_pair)
      : layout_(std::move(layout)), cycles_per_pair_(cycles_per_pair) {}
  virtual ~Tiles() = default;

  [[nodiscard]] const TileLayout& layout() const { return layout_; }

  // Appends to each active lane's shortlist, in the tile's order, exactly the rows whose key is within the
  // limit. Keys are never negative. The packet is from the same space. Returns the lanes that may have grown.
  virtual LaneMask scan(Packet& packet, LaneMask active, std::size_t tile, Limits limits,
                        Shortlists& out) const = 0;
  // Starts fetching what a scan of the tile reads first.
  virtual void prefetch(std::size_t /*tile*/) const {}

 protected:
  void count_scan(Packet& packet, LaneMask active, std::size_t tile) const {
    const std::size_t pairs = lane_count(active) * layout_[tile].size();
    packet.work.tile_pairs += pairs;
    packet.work.add_pairs(pairs, cycles_per_pair_);
  }

 private:
  TileLayout layout_;
  double cycles_per_pair_;
};

class QuerySet;

class Space {
 public:
  // Both outlive the space. A length times `unit` is in the space's own units.
  Space(const Points& points, const Metric& metric, KeyScale scale, double unit = 1)
      : points_(points), metric_(metric), scale_(scale), unit_(unit) {}
  virtual ~Space() = default;

  [[nodiscard]] const Points& points() const { return points_; }
  [[nodiscard]] const Metric& metric() const { return metric_; }
  [[nodiscard]] const KeyScale& scale() const { return scale_; }

  [[nodiscard]] double unit() const { return unit_; }

  // No row within `distance` of the lane's query has a larger key.
  [[nodiscard]] float limit_for(const Packet& packet, std::size_t lane, double distance) const {
    return limit_for(packet.query(lane), distance, packet.errors[lane]);
  }
  [[nodiscard]] float limit_for(RowBytes query, double distance, float error) const {
    if (distance == kInfinity) return kNoLimit;
    return scale_.limit(static_cast<float>(metric_.length(query, distance) * unit_), error);
  }

  // The same for `1 / factor` of the longest distance that `limit` allows.
  [[nodiscard]] float shorten_limit(const Packet& packet, std::size_t lane, float limit,
                                    double factor) const {
    if (limit == kNoLimit) return limit;
    return std::min(limit, limit_for(packet, lane, metric_.distance_at(scale_.root(limit) / unit_) / factor));
  }

  // Whether a packet's queries are stored rows, placed as they are stored.
  [[nodiscard]] bool holds(const Packet& packet, Role role) const {
    return &packet.points() == &points_ && (role == Role::kStored || metric_.symmetric());
  }

  // A few words for the summary, such as "8-bit sketches".
  [[nodiscard]] virtual std::string describe() const = 0;
  // The rough cost of one pair in a tile.
  [[nodiscard]] virtual double cycles_per_pair() const = 0;
  // The chart in which packets give their lead coordinates, if there is one.
  [[nodiscard]] virtual const Chart* chart() const { return nullptr; }
  // What chart() gives for at most kLanes stored rows.
  virtual void locate(std::span<const Row> rows, float* lead, std::size_t stride, float* errors) const {
    chart()->locate(points_, rows, Role::kStored, lead, stride, errors);
  }

  // Every row once, in the order that makes a scan's tiles quickest.
  [[nodiscard]] virtual Buffer<Row> scan_order() const { return all_rows(points_.size()); }

  // Whether keys are off by more than float32's rounding.
  [[nodiscard]] virtual bool rough() const { return false; }

  // The arguments outlive the set.
  [[nodiscard]] virtual std::unique_ptr<QuerySet> encode(const Points& points,
                                                         std::span<const Row> rows) const;
  [[nodiscard]] virtual std::unique_ptr<Packet> make_packet() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Tiles> pack(TileLayout layout) const = 0;

 private:
  const Points& points_;
  const Metric& metric_;
  KeyScale scale_;
  double unit_;
};

}  // namespace rankcover
