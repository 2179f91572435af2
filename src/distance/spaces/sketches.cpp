// Choosing how finely, and about what, rows are rounded.
#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/distance/kernels/transforms.h"
#include "src/distance/spaces/byte_space.h"
#include "src/distance/spaces/vector_spaces.h"

namespace rankcover {
namespace {

// The stored rows, and after them some queries.
struct RowsToCover {
  // Under an asymmetric metric, the rows lie elsewhere as queries.
  RowsToCover(const Frame& coordinates, const Points& points, const Points& expected)
      : frame(coordinates),
        stored(points),
        queries(expected.size() == 0 && !frame.metric().symmetric() ? points : expected) {}

  const Frame& frame;
  const Points& stored;
  const Points& queries;

  [[nodiscard]] bool can_be_sketched() const {
    return frame.euclidean() && frame.dimensions() <= kMostCodes && stored.size() != 0;
  }
  [[nodiscard]] std::size_t size() const { return stored.size() + queries.size(); }
  [[nodiscard]] std::span<const float> operator[](std::size_t row) const {
    return (row < stored.size() ? frame.encode(stored[row], Role::kStored)
                                : frame.encode(queries[row - stored.size()], Role::kQuery))
        .values;
  }
};

}  // namespace

std::unique_ptr<Space> make_sketch_space(const Points& points, const Frame& frame, const Points& queries) {
  const RowsToCover all{frame, points, queries};
  if (!all.can_be_sketched()) return nullptr;
  const auto ranges_of = [&](std::span<const Row> rows, std::span<const float> centre) {
    return measure_ranges(rows, frame.dimensions(), [&](Row row) {
      return centre.empty() ? all[row] : mix_about(centre, all[row]).values;
    });
  };
  // The widest coordinate sets the step. Mixing narrows it for uneven columns, but widens it for a cube.
  const Buffer<Row> sample = sample_rows(all.size(), 512);
  const Ranges plain = ranges_of(sample, {});
  ByteCoder coder;
  for (std::size_t i = 0; i < plain.low.size(); ++i)
    coder.centre.push_back(plain.low[i] / 2 + plain.high[i] / 2);
  if (ranges_of(sample, coder.centre).widest() > 0.9F * plain.widest()) coder.centre.clear();

  Ranges ranges = ranges_of(all_rows(all.size()), coder.centre);
  if (!(ranges.widest() > 0x1p-40F && ranges.widest() < 0x1p40F)) return nullptr;
  coder.step = ranges.widest() / 255;
  coder.origin = std::move(ranges.low);
  return make_rounded_space(points, frame, std::move(coder));
}

std::unique_ptr<Space> make_fine_sketch_space(const Points& points, const Frame& frame,
                                              const Points& queries) {
  const RowsToCover all{frame, points, queries};
  if (!all.can_be_sketched()) return nullptr;
  ByteCoder coder{.origin = std::vector<float>(frame.dimensions()), .centre = {}, .fine = true};
  const Buffer<Row> sample = sample_rows(points.size(), 256);
  for (const Row row : sample) {
    std::ranges::transform(coder.origin, all[row], coder.origin.begin(), [&](float mean, float value) {
      return mean + value / static_cast<float>(sample.size());
    });
  }
  Buffer<float> squares(all.size());
  parallel_ranges(all.size(), 256, [&](std::size_t begin, std::size_t end) {
    Buffer<float> offsets(frame.dimensions());
    for (std::size_t row = begin; row < end; ++row)
      squares[row] = subtract(all[row], coder.origin.data(), offsets.data());
  });
  const float longest = std::sqrt(std::ranges::max(squares));
  if (!(longest > 0x1p-30F && longest < 0x1p40F)) return nullptr;
  // Later queries may lie a little further out.
  coder.step = 1.25F * longest / kFineReach;
  return make_rounded_space(points, frame, std::move(coder));
}

}  // namespace rankcover
