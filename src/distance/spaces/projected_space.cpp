// Sketches of the principal coordinates discard: a short one whole tiles, then a long one single rows. Rows
// that survive get a key from all their coordinates.
#include <fmt/format.h>

#include <cstring>

#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/spaces/byte_codes.h"
#include "src/distance/spaces/row_keys.h"
#include "src/distance/spaces/vector_spaces.h"

namespace rankcover {
namespace {

constexpr std::size_t kLead = Chart::kMostAxes;
constexpr std::size_t kShort = 0;
constexpr std::size_t kLong = 1;

std::size_t short_width(const Projection& projection) {
  return std::min<std::size_t>(32, projection.dimensions());
}

// Clamping costs a lower bound nothing but tightness, so the step suits most rows and ignores outliers.
ByteCoder choose_coder(const Points& points, const Projection& projection, std::size_t width) {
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

struct Placed {
  std::array<float, kLead> lead;
  Projection::Bounds bounds;

  void write_lead(float* out, std::size_t stride) const {
    for (std::size_t axis = 0; axis < kLead; ++axis) out[axis * stride] = lead[axis];
  }
};

struct Sketches {
  std::array<CodedRows, 2> codes;
  Buffer<Placed> placed;

  // Sketches at most kLanes rows into the places from `first`.
  void set(std::size_t first, const Projection& projection, const Points& points, std::span<const Row> rows,
           Role role) {
    const std::size_t width = projection.dimensions();
    Buffer<float> projected(rows.size() * width);
    PerLane<Projection::Bounds> bounds;
    projection.project(points, rows, role, width, projected.data(), bounds.data());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (CodedRows& coded : codes) coded.set(first + i, {&projected[i * width], 4 * coded.words()});
      std::copy_n(&projected[i * width], kLead, placed[first + i].lead.begin());
      placed[first + i].bounds = bounds[i];
    }
  }
};

class ProjectedSpace final : public Space {
 public:
  ProjectedSpace(const Points& points, const Projection& axes)
      : Space(points, axes.frame().metric(), axes.scale(), axes.frame().unit()),
        projection(axes),
        full(make_row_keys(points, axes.frame())),
        stored{{CodedRows(choose_coder(points, axes, short_width(axes)), points.size()),
                CodedRows(choose_coder(points, axes, axes.dimensions()), points.size())},
               Buffer<Placed>(points.size())} {
    const Buffer<Row> rows = all_rows(points.size());
    parallel_ranges(rows.size(), kLanes, [&](std::size_t begin, std::size_t end) {
      stored.set(begin, axes, points, std::span(rows).subspan(begin, end - begin), Role::kStored);
    });
    for (const std::size_t size : {kShort, kLong}) {
      for (const Row row : rows)
        worst_rounding[size] = std::max(worst_rounding[size], stored.codes[size].code(row).rounding);
    }
  }

  std::string describe() const override {
    return fmt::format("8-bit sketches of {} principal axes", projection.dimensions());
  }
  double cycles_per_pair() const override { return byte_pair_cycles(short_width(projection)); }
  bool rough() const override { return true; }
  const Chart* chart() const override { return &projection; }
  void locate(std::span<const Row> rows, float* lead, std::size_t stride, float* errors) const override {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      stored.placed[rows[i]].write_lead(lead + i, stride);
      if (errors != nullptr) errors[i] = stored.placed[rows[i]].bounds.error;
    }
  }
  std::unique_ptr<Packet> make_packet() const override;
  std::unique_ptr<Tiles> pack(TileLayout layout) const override;

  const Projection& projection;
  std::unique_ptr<RowKeys> full;
  Sketches stored;
  std::array<float, 2> worst_rounding{};
};

class SketchPacket final : public Packet {
 public:
  explicit SketchPacket(const ProjectedSpace& space)
      : space_(space),
        drift_(space.projection.drift(space.projection.dimensions())),
        long_pair_cycles_(byte_pair_cycles(space.projection.dimensions())),
        outside_{{space.stored.codes[kShort].for_queries(), space.stored.codes[kLong].for_queries()},
                 Buffer<Placed>(kLanes)},
        queries_{space.stored.codes[kShort].make_queries(), space.stored.codes[kLong].make_queries()},
        full_(space.full->make_queries()) {
    lead.assign(kLanes * kLead, 0);
  }

  void prefetch(Row /*row*/) const override {}

  LaneMask scan(const ByteTile& short_tile, const ByteTile& tile, LaneMask active, Limits limits,
                Shortlists& out) {
    follow(limits, tile.size);
    active = lanes_reaching_byte_tile(short_tile, queries_[kShort], active, sketch_limits_[kShort].data());
    if (active == 0) return 0;
    work.cycles += static_cast<double>(lane_count(active) * tile.size) * long_pair_cycles_;
    LaneMask grown = 0;
    for (LaneMask left =
             scan_byte_tile(tile, queries_[kLong], active, {sketch_limits_[kLong].data()}, survivors_);
         left != 0;) {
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
  // Brings the sketches' limits in line with the keys', which seldom change from one tile to the next.
  void follow(Limits limits, std::size_t rows) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference only costs time.
    const bool same = std::memcmp(followed_.data(), limits.lanes, sizeof followed_) == 0;
    if (same && following_ && limits.rows == nullptr) return;
    const float row_limit = limits.rows == nullptr ? 0 : *std::max_element(limits.rows, limits.rows + rows);
    const float gain = space_.scale().gain + drift_;
    following_ = true;
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      followed_[lane] = std::max(limits.lanes[lane], row_limit);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      for (const std::size_t size : {kShort, kLong}) {
        const float length = std::sqrt(followed_[lane]) * gain + slack_[size][lane];
        sketch_limits_[size][lane] = length * length;
      }
    }
  }

  void encode(Role role) override {
    const bool stored = space_.holds(*this, role);
    if (!stored) outside_.set(0, space_.projection, points(), rows(), role);
    const Sketches& sketches = stored ? space_.stored : outside_;
    PerLane<float> losses{};
    exact = full_->load(*this, role, stored, losses);
    following_ = false;
    for (std::size_t lane = 0; lane < rows().size(); ++lane) {
      const std::size_t row = stored ? rows()[lane] : lane;
      const Placed& placed = sketches.placed[row];
      placed.write_lead(&lead[lane], kLanes);
      errors[lane] = placed.bounds.error + losses[lane];
      for (const std::size_t size : {kShort, kLong}) {
        sketches.codes[size].load_query(row, queries_[size], lane);
        slack_[size][lane] = 2 * (errors[lane] + drift_ * placed.bounds.offset) +
                             sketches.codes[size].code(row).rounding + space_.worst_rounding[size];
      }
    }
  }

  const ProjectedSpace& space_;
  float drift_;
  double long_pair_cycles_;
  Sketches outside_;
  std::array<ByteQueries, 2> queries_;
  std::unique_ptr<RowKeys::Queries> full_;
  std::array<PerLane<float>, 2> slack_{};  // How much longer than its key's root a pair's sketches can be.
  std::array<PerLane<float>, 2> sketch_limits_{};
  PerLane<float> followed_{};
  bool following_ = false;
  Shortlists survivors_;
};

class SketchTiles final : public Tiles {
 public:
  SketchTiles(const ProjectedSpace& space, TileLayout rows)
      : Tiles(std::move(rows), space.cycles_per_pair()),
        short_(space.stored.codes[kShort], layout()),
        long_(space.stored.codes[kLong], layout()) {}

  LaneMask scan(Packet& packet, LaneMask active, std::size_t tile, Limits limits,
                Shortlists& out) const override {
    count_scan(packet, active, tile);
    return static_cast<SketchPacket&>(packet).scan(short_.tile(layout(), tile), long_.tile(layout(), tile),
                                                   active, limits, out);
  }

 private:
  CodeTiles short_;
  CodeTiles long_;
};

std::unique_ptr<Packet> ProjectedSpace::make_packet() const { return std::make_unique<SketchPacket>(*this); }

std::unique_ptr<Tiles> ProjectedSpace::pack(TileLayout layout) const {
  return std::make_unique<SketchTiles>(*this, std::move(layout));
}

}  // namespace

std::unique_ptr<Space> make_projected_space(const Points& points, const Projection& projection) {
  return std::make_unique<ProjectedSpace>(points, projection);
}

}  // namespace rankcover
