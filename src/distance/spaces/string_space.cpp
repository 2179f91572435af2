#include "src/distance/spaces/string_space.h"

#include <optional>

#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/kernels/long_edits.h"
#include "src/distance/kernels/short_edits.h"

namespace rankcover {
namespace {

class StringPacket final : public Packet {
 public:
  [[nodiscard]] const ShortQueries& queries() const { return queries_; }

 private:
  void encode(Role /*role*/) override {
    exact = lanes();
    queries_.load(points(), rows());
  }

  ShortQueries queries_;
};

class StringTiles final : public Tiles {
 public:
  StringTiles(const Space& space, TileLayout rows)
      : Tiles(std::move(rows), space.cycles_per_pair()),
        strings_(space.points()),
        short_tiles_(layout().size()) {
    const auto is_short = [&](Row row) { return length_of(row) <= kLongestShortRow; };
    parallel_ranges(layout().size(), 32, [&](std::size_t begin, std::size_t end) {
      for (std::size_t tile = begin; tile < end; ++tile) {
        if (!std::ranges::all_of(layout()[tile], is_short)) continue;
        short_tiles_[tile] = std::make_unique<ShortTile>(strings_, layout()[tile]);
      }
    });
  }

  LaneMask scan(Packet& packet, LaneMask active, std::size_t tile, Limits limits,
                Shortlists& out) const override {
    count_scan(packet, active, tile);
    const ShortQueries& queries = static_cast<StringPacket&>(packet).queries();
    LaneMask grown = 0;
    if (short_tiles_[tile]) {
      grown = scan_short_tile(*short_tiles_[tile], queries, active & queries.lanes, limits, out);
      active &= ~queries.lanes;
    }
    for (std::size_t first = 0; active != 0 && first < layout()[tile].size(); first += StringStrip::kRows) {
      const std::span<const Row> rest = layout()[tile].subspan(first);
      const Limits strip_limits{limits.lanes, limits.rows == nullptr ? nullptr : limits.rows + first};
      grown |= scan_strip(packet, active, rest.first(std::min(rest.size(), StringStrip::kRows)), strip_limits,
                          out);
    }
    return grown;
  }

 private:
  [[nodiscard]] std::size_t length_of(Row row) const { return strings_.row<char32_t>(row).size(); }

  // A long strip's table is large, and cheap beside the comparisons, so it is made only when one is due.
  LaneMask scan_strip(const Packet& packet, LaneMask active, std::span<const Row> rows, Limits limits,
                      Shortlists& out) const {
    std::optional<StringStrip> strip;
    LaneMask grown = 0;
    while (active != 0) {
      const std::size_t lane = pop_lane(active);
      const Text query = values_of<char32_t>(packet.query(lane));
      float widest = -1;
      for (std::size_t place = 0; place < rows.size(); ++place) {
        const std::size_t length = length_of(rows[place]);
        const auto gap = static_cast<float>(std::max(length, query.size()) - std::min(length, query.size()));
        if (gap <= limits.of(lane, place)) widest = std::max(widest, limits.of(lane, place));
      }
      if (widest < 0) continue;
      if (!strip) strip.emplace(strings_, rows);
      const StringStrip::Distances distances = strip->distances(query, widest);
      for (std::size_t place = 0; place < rows.size(); ++place) {
        const auto key = static_cast<float>(distances[place]);
        if (key <= limits.of(lane, place)) out.push_back(lane, key, rows[place]);
      }
      grown |= lane_bit(lane);
    }
    return grown;
  }

  const Points& strings_;
  std::vector<std::unique_ptr<ShortTile>> short_tiles_;  // Null where a row is too long.
};

class StringSpace final : public Space {
 public:
  StringSpace(const Points& strings, const Metric& metric) : Space(strings, metric, KeyScale{}) {}

  std::string describe() const override { return "bit-parallel tiles"; }
  double cycles_per_pair() const override {
    const double mean_length = static_cast<double>(values_of<char32_t>(points().bytes()).size()) /
                               static_cast<double>(std::max<std::size_t>(1, points().size()));
    return 0.2 + mean_length * mean_length / 128;
  }
  std::unique_ptr<Packet> make_packet() const override { return std::make_unique<StringPacket>(); }
  std::unique_ptr<Tiles> pack(TileLayout layout) const override {
    return std::make_unique<StringTiles>(*this, std::move(layout));
  }

  // Strings of one length and one prefix are mostly dismissed together.
  Buffer<Row> scan_order() const override {
    Buffer<Row> rows = all_rows(points().size());
    std::ranges::stable_sort(rows, [&](Row a, Row b) {
      const Text first = points().row<char32_t>(a);
      const Text second = points().row<char32_t>(b);
      if (first.size() != second.size()) return first.size() < second.size();
      return std::ranges::lexicographical_compare(first, second);
    });
    return rows;
  }
};

}  // namespace

std::unique_ptr<Space> make_string_space(const Points& strings, const Metric& metric) {
  return std::make_unique<StringSpace>(strings, metric);
}

}  // namespace rankcover
