// Sketches of the principal coordinates discard; rows that survive get a key from all their coordinates.
#include <fmt/core.h>

#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/spaces/byte_codes.h"
#include "src/distance/spaces/row_keys.h"
#include "src/distance/spaces/vector_spaces.h"

namespace rankcover {
namespace {

constexpr std::size_t kLead = Chart::kMostAxes;

// Clamping costs a lower bound nothing but tightness, so the step suits most rows and ignores outliers.
ByteCoder choose_coder(const Points& points, const Projection& projection) {
  const std::size_t width = projection.dimensions();
  const Buffer<Row> rows = sample_rows(points.size(), kLanes);
  std::vector<float> projected(rows.size() * width);
  PerLane<Projection::Bounds> bounds;
  projection.project(points, rows, Role::kStored, width, projected.data(), bounds.data());
  const std::vector<float> centre(width);
  std::vector<float> extremes{0};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto [low, high] = std::ranges::minmax(mix_about(centre, {&projected[i * width], width}).values);
    extremes.push_back(std::max(-low, high));
  }
  std::ranges::sort(extremes);
  const float reach = std::clamp(1.1F * extremes[extremes.size() * 7 / 8], 0x1p-40F, 0x1p40F);
  return {.origin = std::vector<float>(width, -reach), .step = 2 * reach / 255, .centre = centre};
}

class ProjectedSpace final : public Space {
 public:
  ProjectedSpace(const Points& points, const Projection& projection)
      : Space(points, projection.frame().metric(), projection.scale(), projection.frame().unit()),
        projection_(projection),
        full_(make_row_keys(points, projection.frame())),
        stored_{CodedRows(choose_coder(points, projection), points.size()), Buffer<Placed>(points.size())} {
    const Buffer<Row> rows = all_rows(points.size());
    parallel_ranges(rows.size(), kLanes, [&](std::size_t begin, std::size_t end) {
      sketch(points, std::span(rows).subspan(begin, end - begin), Role::kStored, stored_, begin);
    });
    for (const Row row : rows) worst_rounding_ = std::max(worst_rounding_, stored_.codes.code(row).rounding);
  }

  std::string describe() const override {
    return fmt::format("8-bit sketches of {} principal axes", projection_.dimensions());
  }
  double cycles_per_pair() const override { return byte_pair_cycles(projection_.dimensions()); }
  const Chart* chart() const override { return &projection_; }
  void locate(std::span<const Row> rows, float* lead, std::size_t stride, float* errors) const override {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      stored_.placed[rows[i]].write_lead(lead + i, stride);
      if (errors != nullptr) errors[i] = stored_.placed[rows[i]].bounds.error;
    }
  }
  std::unique_ptr<Packet> make_packet() const override { return std::make_unique<SketchPacket>(*this); }
  std::unique_ptr<Tiles> pack(TileLayout layout) const override {
    return std::make_unique<SketchTiles>(*this, std::move(layout));
  }

 private:
  struct Placed {
    std::array<float, kLead> lead;
    Projection::Bounds bounds;

    void write_lead(float* out, std::size_t stride) const {
      for (std::size_t axis = 0; axis < kLead; ++axis) out[axis * stride] = lead[axis];
    }
  };
  struct Sketches {
    CodedRows codes;
    Buffer<Placed> placed;
  };

  void sketch(const Points& points, std::span<const Row> rows, Role role, Sketches& out, std::size_t first) const {
    const std::size_t width = projection_.dimensions();
    Buffer<float> projected(rows.size() * width);
    PerLane<Projection::Bounds> bounds;
    projection_.project(points, rows, role, width, projected.data(), bounds.data());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      out.codes.set(first + i, {&projected[i * width], width});
      std::copy_n(&projected[i * width], kLead, out.placed[first + i].lead.begin());
      out.placed[first + i].bounds = bounds[i];
    }
  }

  class SketchPacket final : public Packet {
   public:
    explicit SketchPacket(const ProjectedSpace& space)
        : space_(space),
          drift_(space.projection_.drift(space.projection_.dimensions())),
          outside_{space.stored_.codes.for_packet(), Buffer<Placed>(kLanes)},
          queries_(space.stored_.codes.make_queries()),
          full_(space.full_->make_queries()) {
      lead.assign(kLanes * kLead, 0);
    }

    LaneMask scan(const ByteTile& tile, LaneMask active, Limits limits, Shortlists& out) {
      const float row_limit = limits.rows == nullptr ? 0 : *std::max_element(limits.rows, limits.rows + tile.size);
      const float gain = space_.scale().gain + drift_;
      PerLane<float> sketch_limits;
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const float length = std::sqrt(std::max(limits.lanes[lane], row_limit)) * gain + slack_[lane];
        sketch_limits[lane] = length * length;
      }
      const LaneMask survived = scan_byte_tile(tile, queries_, active, {sketch_limits.data()}, survivors_);
      LaneMask grown = 0;
      for (LaneMask left = survived; left != 0;) {
        const std::size_t lane = pop_lane(left);
        const std::span<const Row> rows(survivors_.rows(lane), std::exchange(survivors_.counts[lane], 0));
        float* keys = survivors_.keys(lane);
        full_->measure(lane, rows, keys, work);
        for (std::size_t i = 0, place = 0; i < rows.size(); ++i) {
          if (limits.rows != nullptr) place = place_in({tile.rows, tile.size}, rows[i], place);
          if (keys[i] > limits.of(lane, place)) continue;
          out.push_back(lane, keys[i], rows[i]);
          grown |= lane_bit(lane);
        }
      }
      return grown;
    }

   private:
    void encode(Role role) override {
      const bool stored = space_.holds(*this, role);
      if (!stored) space_.sketch(points(), rows(), role, outside_, 0);
      const Sketches& sketches = stored ? space_.stored_ : outside_;
      PerLane<float> losses{};
      exact = full_->load(*this, role, stored, losses);
      for (std::size_t lane = 0; lane < rows().size(); ++lane) {
        const std::size_t row = stored ? rows()[lane] : lane;
        const Placed& placed = sketches.placed[row];
        sketches.codes.load_query(row, queries_, lane);
        placed.write_lead(&lead[lane], kLanes);
        errors[lane] = placed.bounds.error + losses[lane];
        slack_[lane] = 2 * (errors[lane] + drift_ * placed.bounds.offset) + sketches.codes.code(row).rounding +
                       space_.worst_rounding_;
      }
    }

    const ProjectedSpace& space_;
    float drift_;
    Sketches outside_;
    ByteQueries queries_;
    std::unique_ptr<RowKeys::Queries> full_;
    PerLane<float> slack_{};  // How much longer than its key's root a pair's sketches can be.
    Shortlists survivors_;
  };

  class SketchTiles final : public Tiles {
   public:
    SketchTiles(const ProjectedSpace& space, TileLayout rows)
        : Tiles(std::move(rows), space.cycles_per_pair()), codes_(space.stored_.codes, layout()) {}

    LaneMask scan(Packet& packet, LaneMask active, std::size_t tile, Limits limits, Shortlists& out) const override {
      count_scan(packet, active, tile);
      return static_cast<SketchPacket&>(packet).scan(codes_.tile(layout(), tile), active, limits, out);
    }

   private:
    CodeTiles codes_;
  };

  const Projection& projection_;
  std::unique_ptr<RowKeys> full_;
  Sketches stored_;
  float worst_rounding_ = 0;
};

}  // namespace

std::unique_ptr<Space> make_projected_space(const Points& points, const Projection& projection) {
  return std::make_unique<ProjectedSpace>(points, projection);
}

}  // namespace rankcover
