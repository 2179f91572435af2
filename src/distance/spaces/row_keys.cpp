#include "src/distance/spaces/row_keys.h"

#include "src/core/parallel.h"
#include "src/distance/kernels/float_tiles.h"
#include "src/distance/kernels/transforms.h"
#include "src/distance/spaces/byte_codes.h"
#include "src/distance/spaces/integers.h"

namespace rankcover {
namespace {

class ByteRowKeys final : public RowKeys {
 public:
  ByteRowKeys(const Points& points, const Frame& frame, std::vector<float> origin)
      : frame_(frame), stored_({.origin = std::move(origin), .centre = {}}, points, frame) {}

  std::unique_ptr<Queries> make_queries() const override { return std::make_unique<ByteRowQueries>(*this); }

 private:
  class ByteRowQueries final : public Queries {
   public:
    explicit ByteRowQueries(const ByteRowKeys& owner)
        : owner_(owner), outside_(owner.stored_.for_queries()) {}

    LaneMask load(const Packet& packet, Role role, bool stored, PerLane<float>& losses) override {
      LaneMask exact = packet.lanes();
      for (std::size_t lane = 0; lane < packet.rows().size(); ++lane) {
        if (!stored) {
          const std::span<const float> values = owner_.frame_.encode(packet.query(lane), role).values;
          const CodedRows::Code& code = outside_.set(lane, values);
          losses[lane] = code.rounding + code.clamping;
          if (code.clamping != 0 || !all_integers(values)) exact &= ~lane_bit(lane);
        }
        queries_[lane] = stored ? packet.rows()[lane] : lane;
      }
      coded_ = stored ? &owner_.stored_ : &outside_;
      return exact;
    }

    void measure(std::size_t lane, std::span<const Row> rows, float* keys, Work& work) const override {
      owner_.stored_.measure(*coded_, queries_[lane], rows, keys, work);
    }

   private:
    const ByteRowKeys& owner_;
    CodedRows outside_;
    const CodedRows* coded_ = nullptr;
    PerLane<std::size_t> queries_{};
  };

  const Frame& frame_;
  CodedRows stored_;
};

class FloatRowKeys final : public RowKeys {
 public:
  FloatRowKeys(const Points& points, const Frame& frame) : frame_(frame) {
    if (frame.verbatim() && points.kind() == Kind::kFloats) {
      matrix_ = values_of<float>(points.bytes()).data();
      return;
    }
    encoded_.resize(points.size() * frame.dimensions());
    matrix_ = encoded_.data();
    parallel_ranges(points.size(), 1024, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        std::ranges::copy(frame.encode(points[row], Role::kStored).values,
                          &encoded_[row * frame.dimensions()]);
      }
    });
  }

  std::unique_ptr<Queries> make_queries() const override { return std::make_unique<FloatRowQueries>(*this); }

 private:
  class FloatRowQueries final : public Queries {
   public:
    explicit FloatRowQueries(const FloatRowKeys& owner)
        : owner_(owner), width_(owner.frame_.dimensions()), queries_(kLanes * width_) {}

    LaneMask load(const Packet& packet, Role role, bool /*stored*/, PerLane<float>& /*losses*/) override {
      for (std::size_t lane = 0; lane < packet.rows().size(); ++lane) {
        std::ranges::copy(owner_.frame_.encode(packet.query(lane), role).values, &queries_[lane * width_]);
      }
      return 0;
    }

    void measure(std::size_t lane, std::span<const Row> rows, float* keys, Work& work) const override {
      work.add_pairs(rows.size(), scattered_row_cycles(width_ * sizeof(float)));
      float_row_keys(&queries_[lane * width_], owner_.matrix_, width_, rows, keys);
    }

   private:
    const FloatRowKeys& owner_;
    std::size_t width_;
    Buffer<float> queries_;
  };

  const Frame& frame_;
  const float* matrix_;
  Buffer<float> encoded_;
};

}  // namespace

std::unique_ptr<RowKeys> make_row_keys(const Points& points, const Frame& frame) {
  if (auto origin = find_byte_origin(points, frame)) {
    return std::make_unique<ByteRowKeys>(points, frame, std::move(*origin));
  }
  return std::make_unique<FloatRowKeys>(points, frame);
}

}  // namespace rankcover
