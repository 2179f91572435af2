
#include "src/distance/kernels/simd.h"
#include "src/distance/kernels/transforms.h"
#include "src/distance/spaces/float_store.h"
#include "src/distance/spaces/integers.h"
#include "src/distance/spaces/vector_spaces.h"

namespace rankcover {
namespace {

// Where the chart's columns hold nearly all the variance, they alone dismiss most tiles.
bool lead_decides(const Frame& frame) { return frame.share() > 0.9; }

class FloatSpace final : public Space {
 public:
  FloatSpace(const Points& points, const Frame& frame)
      : Space(points, frame.metric(), frame.scale(), frame.unit()),
        frame_(frame),
        integers_(has_integer_coordinates(points, frame)) {}

  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] bool integers() const { return integers_; }

  std::string describe() const override { return "float32 tiles"; }
  double cycles_per_pair() const override { return float_pair_cycles(frame_); }
  const Chart* chart() const override { return &frame_; }
  std::unique_ptr<Packet> make_packet() const override;
  std::unique_ptr<Tiles> pack(TileLayout layout) const override;

 private:
  const Frame& frame_;
  bool integers_;
};

class FloatPacket final : public Packet {
 public:
  explicit FloatPacket(const FloatSpace& space)
      : space_(space), queries_(kLanes * space.frame().dimensions()) {
    lead.assign(kLanes * space.frame().axes().count, 0);
  }

  [[nodiscard]] const float* queries() const { return queries_.data(); }

 private:
  void encode(Role role) override {
    const std::span<const std::uint32_t> order = space_.frame().order();
    const std::size_t lead_axes = space_.frame().axes().count;
    for (const Row row : rows()) fetch_early(points()[row].data());
    exact = space_.integers() ? lanes() : 0;
    const bool unchecked = space_.integers() && !space_.holds(*this, role);
    for (std::size_t lane = 0; lane < rows().size(); ++lane) {
      const Frame::Encoded encoded = space_.frame().encode(query(lane), role);
      float* coordinates = queries_.data() + lane * order.size();
      for (std::size_t axis = 0; axis < order.size(); ++axis) coordinates[axis] = encoded.values[order[axis]];
      for (std::size_t axis = 0; axis < lead_axes; ++axis) lead[axis * kLanes + lane] = coordinates[axis];
      errors[lane] = encoded.error;
      if (unchecked && !all_integers(encoded.values)) exact &= ~lane_bit(lane);
    }
  }

  const FloatSpace& space_;
  Buffer<float> queries_;
};

class FloatTiles final : public Tiles {
 public:
  FloatTiles(const FloatSpace& space, TileLayout rows)
      : Tiles(std::move(rows), space.cycles_per_pair()),
        axes_(space.frame().all_axes()),
        lead_(lead_decides(space.frame()) ? space.frame().axes().count
                                          : std::min<std::size_t>(64, axes_.count)),
        store_(space.points(), space.frame(), layout(), lead_) {}

  LaneMask scan(Packet& packet, LaneMask active, std::size_t tile, Limits limits,
                Shortlists& out) const override {
    count_scan(packet, active, tile);
    return scan_float_tile(axes_, lead_, store_[tile], static_cast<FloatPacket&>(packet).queries(), active,
                           limits, out);
  }

  void prefetch(std::size_t tile) const override { store_.prefetch(tile); }

 private:
  const Axes& axes_;
  std::size_t lead_;
  FloatStore store_;
};

std::unique_ptr<Packet> FloatSpace::make_packet() const { return std::make_unique<FloatPacket>(*this); }

std::unique_ptr<Tiles> FloatSpace::pack(TileLayout layout) const {
  return std::make_unique<FloatTiles>(*this, std::move(layout));
}

}  // namespace

std::unique_ptr<Space> make_float_space(const Points& points, const Frame& frame) {
  return std::make_unique<FloatSpace>(points, frame);
}

double float_pair_cycles(const Frame& frame) {
  const auto all = static_cast<double>(frame.dimensions());
  const auto lead = static_cast<double>(frame.axes().count);
  const double terms = lead_decides(frame) ? lead + (all - lead) / 4 : all;
  return (terms * (frame.all_axes().norm == Norm::kPowers ? 20 : 1) + 2) / float_terms_per_cycle();
}

}  // namespace rankcover
