// The space that any metric has without writing one: keys straight from its reference function.
#include "src/distance/space.h"

namespace rankcover {
namespace {

class ReferencePacket final : public Packet {
 public:
  explicit ReferencePacket(const Metric& metric) {
    errors.fill(static_cast<float>(metric.noise()) + 0x1p-120F);
  }

 private:
  void encode(Role /*role*/) override {}
};

class ReferenceTiles final : public Tiles {
 public:
  ReferenceTiles(const Space& space, TileLayout layout)
      : Tiles(std::move(layout), space.cycles_per_pair()), space_(space) {}

  LaneMask scan(Packet& packet, LaneMask active, std::size_t tile, Limits limits,
                Shortlists& out) const override {
    const std::span<const Row> rows = layout()[tile];
    // A program's own distance may throw, which must leave nothing in shortlists that outlive the search.
    PerLane<std::array<double, kTileRows>> distances;
    count_scan(packet, active, tile);
    for (LaneMask left = active; left != 0;) {
      const std::size_t lane = pop_lane(left);
      space_.metric().distances(packet.query(lane), space_.points(), rows, distances[lane].data());
    }
    for (LaneMask left = active; left != 0;) {
      const std::size_t lane = pop_lane(left);
      for (std::size_t place = 0; place < rows.size(); ++place) {
        const auto key =
            static_cast<float>(space_.metric().length(packet.query(lane), distances[lane][place]));
        if (key <= limits.of(lane, place)) out.push_back(lane, key, rows[place]);
      }
    }
    return active;
  }

 private:
  const Space& space_;
};

class ReferenceSpace final : public Space {
 public:
  ReferenceSpace(const Points& points, const Metric& metric) : Space(points, metric, KeyScale{}) {}

  std::string describe() const override { return "reference distances"; }
  double cycles_per_pair() const override { return 100; }
  std::unique_ptr<Packet> make_packet() const override { return std::make_unique<ReferencePacket>(metric()); }
  std::unique_ptr<Tiles> pack(TileLayout layout) const override {
    return std::make_unique<ReferenceTiles>(*this, std::move(layout));
  }
};

}  // namespace

std::unique_ptr<Space> Metric::make_space(const Points& points) const {
  return std::make_unique<ReferenceSpace>(points, *this);
}

}  // namespace rankcover
