// Every coordinate in 8 or 16 bits. A key is off by at most the two rows' rounding, in either direction.
#include "src/distance/spaces/byte_space.h"

#include "src/core/parallel.h"
#include "src/distance/kernels/simd.h"
#include "src/distance/kernels/transforms.h"
#include "src/distance/query_set.h"
#include "src/distance/spaces/integers.h"
#include "src/distance/spaces/vector_spaces.h"

namespace rankcover {
namespace {

class ByteSpace final : public Space {
 public:
  ByteSpace(const Points& points, const Frame& frame, ByteCoder coder, bool lossless)
      : Space(points, frame.metric(), frame.scale(), frame.unit()),
        frame_(frame),
        lossless_(lossless),
        stored_(std::move(coder), points, frame) {
    for (std::size_t row = 0; row < points.size(); ++row) {
      worst_loss_ = std::max(worst_loss_, stored_.code(row).rounding + stored_.code(row).clamping);
    }
  }

  std::string describe() const override {
    if (lossless_) return "8-bit tiles";
    return stored_.fine() ? "16-bit sketches" : "8-bit sketches";
  }
  double cycles_per_pair() const override { return byte_pair_cycles(stored_.stride()); }
  bool rough() const override { return !lossless_; }
  std::unique_ptr<QuerySet> encode(const Points& points, std::span<const Row> rows) const override {
    if (stored_.fine()) return Space::encode(points, rows);
    return std::make_unique<CodedQueries>(*this, points, rows);
  }
  const Chart* chart() const override { return &frame_; }
  std::unique_ptr<Packet> make_packet() const override { return std::make_unique<BytePacket>(*this); }
  std::unique_ptr<Tiles> pack(TileLayout layout) const override {
    return std::make_unique<ByteTiles>(*this, std::move(layout));
  }

 private:
  // Returns whether the query's keys will be exact.
  bool code_outside(RowBytes query, Role role, CodedRows& coded, std::size_t place) const {
    const std::span<const float> values = frame_.encode(query, role).values;
    return coded.set(place, values).clamping == 0 && lossless_ &&
           (points().kind() == Kind::kBytes || all_integers(values));
  }

  class BytePacket final : public Packet {
   public:
    explicit BytePacket(const ByteSpace& space) : queries(space.stored_.make_queries()), space_(space) {
      lead.assign(kLanes * space.frame_.axes().count, 0);
    }

    void prefetch(Row row) const override {
      if (space_.frame_.dimensions() > Chart::kMostAxes) return;
      points().prefetch(row);
      space_.stored_.prefetch(row);
    }

    ByteQueries queries;

   private:
    void encode(Role role) override {
      const bool stored = space_.holds(*this, role);

      space_.frame_.locate(points(), rows(), role, lead.data(), kLanes, errors.data());
      exact = space_.lossless_ ? lanes() : 0;
      if (!stored && !outside_) outside_ = space_.stored_.for_queries();
      const CodedRows& coded = stored ? space_.stored_ : *outside_;
      for (std::size_t lane = 0; lane < rows().size(); ++lane) {
        if (!stored && !space_.code_outside(query(lane), role, *outside_, lane)) exact &= ~lane_bit(lane);
        const std::size_t row = stored ? rows()[lane] : lane;
        coded.load_query(row, queries, lane);
        errors[lane] += coded.code(row).rounding + coded.code(row).clamping + space_.worst_loss_;
      }
    }

    const ByteSpace& space_;
    std::optional<CodedRows> outside_;
  };

  class CodedQueries final : public QuerySet {
   public:
    CodedQueries(const ByteSpace& space, const Points& points, std::span<const Row> rows)
        : QuerySet(space, points, rows), stored_(space.stored_), lossless_(space.lossless_) {
      if (&points == &space.points() && space.metric().symmetric()) return;
      outside_ = stored_.for_queries(rows.size());
      exact_.resize(rows.size());
      parallel_ranges(rows.size(), 512, [&](std::size_t begin, std::size_t end) {
        for (std::size_t query = begin; query < end; ++query)
          exact_[query] = space.code_outside((*this)[query], Role::kQuery, *outside_, query) ? 1 : 0;
      });
    }

    void fill(Packet& packet, std::span<const Row> queries) const override {
      constexpr std::size_t kAhead = 3;
      for (std::size_t lane = 0; lane < queries.size() + kAhead; ++lane) {
        if (lane < queries.size()) coded().prefetch(place(queries[lane]));
        if (lane >= kAhead)
          coded().load_query(place(queries[lane - kAhead]), static_cast<BytePacket&>(packet).queries,
                             lane - kAhead);
      }
    }
    void measure(std::size_t query, std::span<const Row> rows, float* keys, Work& work) const override {
      stored_.measure(coded(), place(query), rows, keys, work);
    }
    bool measures_like_tiles() const override { return true; }
    bool clamped(std::size_t query) const override {
      return outside_ && outside_->code(query).clamping > outside_->code(query).rounding;
    }
    bool exact(std::size_t query) const override { return outside_ ? exact_[query] != 0 : lossless_; }

   private:
    [[nodiscard]] const CodedRows& coded() const { return outside_ ? *outside_ : stored_; }
    [[nodiscard]] std::size_t place(std::size_t query) const { return outside_ ? query : rows()[query]; }

    const CodedRows& stored_;
    bool lossless_;
    std::optional<CodedRows> outside_;
    Buffer<std::uint8_t> exact_;
  };

  class ByteTiles final : public Tiles {
   public:
    ByteTiles(const ByteSpace& space, TileLayout rows)
        : Tiles(std::move(rows), space.cycles_per_pair()), codes_(space.stored_, layout()) {}

    LaneMask scan(Packet& packet, LaneMask active, std::size_t tile, Limits limits,
                  Shortlists& out) const override {
      count_scan(packet, active, tile);
      return scan_byte_tile(codes_.tile(layout(), tile), static_cast<BytePacket&>(packet).queries, active,
                            limits, out);
    }

    void prefetch(std::size_t tile) const override { codes_.prefetch(layout(), tile); }

   private:
    CodeTiles codes_;
  };

  const Frame& frame_;
  bool lossless_;
  CodedRows stored_;
  float worst_loss_ = 0;
};

}  // namespace

std::unique_ptr<Space> make_exact_byte_space(const Points& points, const Frame& frame) {
  auto origin = find_byte_origin(points, frame);
  if (!origin) return nullptr;
  return std::make_unique<ByteSpace>(points, frame, ByteCoder{.origin = std::move(*origin), .centre = {}},
                                     true);
}

std::unique_ptr<Space> make_rounded_space(const Points& points, const Frame& frame, ByteCoder coder) {
  return std::make_unique<ByteSpace>(points, frame, std::move(coder), false);
}

double byte_pair_cycles(std::size_t bytes) {
  return static_cast<double>(round_up(bytes, 4) + 8) / byte_terms_per_cycle();
}

}  // namespace rankcover
