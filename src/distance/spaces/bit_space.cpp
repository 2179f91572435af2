#include "src/distance/spaces/bit_space.h"

#include "src/core/count_ones.h"
#include "src/core/parallel.h"

namespace rankcover {
namespace {

std::size_t words_in(const Points& points) { return (points.columns() + 31) / 32; }

// Writes a row's 32-bit words `stride` apart, and returns how many bits are set.
float spread(const Points& points, Row row, std::uint32_t* words, std::size_t stride) {
  const std::span<const std::uint64_t> bits = points.row<std::uint64_t>(row);
  const std::size_t count = words_in(points);
  for (std::size_t word = 0; word < count; ++word)
    words[word * stride] = static_cast<std::uint32_t>(bits[word / 2] >> (word % 2 * 32));
  std::uint64_t ones = 0;
  for (const std::uint64_t word : bits) ones += count_ones(word);
  return static_cast<float>(ones);
}

class BitPacket final : public Packet {
 public:
  BitPacket(BitKey key, std::size_t words) : queries_{key, words, Buffer<std::uint32_t>(kLanes * words)} {}

  [[nodiscard]] const BitQueries& queries() const { return queries_; }

 private:
  void encode(Role /*role*/) override {
    exact = queries_.key == BitKey::kHamming ? lanes() : 0;
    for (std::size_t lane = 0; lane < rows().size(); ++lane) {
      queries_.ones[lane] =
          spread(points(), rows()[lane], queries_.words.data() + lane * queries_.words_each, 1);
    }
  }

  BitQueries queries_;
};

class BitTiles final : public Tiles {
 public:
  BitTiles(const Space& space, TileLayout rows)
      : Tiles(std::move(rows), space.cycles_per_pair()),
        words_each_(words_in(space.points())),
        words_(layout().slots() * words_each_),
        ones_(layout().slots()) {
    parallel_ranges(layout().size(), 64, [&](std::size_t begin, std::size_t end) {
      for (std::size_t tile = begin; tile < end; ++tile) fill(space.points(), tile);
    });
  }

  LaneMask scan(Packet& packet, LaneMask active, std::size_t tile, Limits limits,
                Shortlists& out) const override {
    count_scan(packet, active, tile);
    const std::size_t first = layout().first_slot(tile);
    const BitTile bits{words_.data() + first * words_each_, ones_.data() + first, layout()[tile].data(),
                       layout()[tile].size()};
    return scan_bit_tile(bits, static_cast<BitPacket&>(packet).queries(), active, limits, out);
  }

 private:
  void fill(const Points& points, std::size_t tile) {
    const std::span<const Row> padded = layout().padded(tile);
    const std::size_t first = layout().first_slot(tile);
    for (const Row row : layout()[tile]) points.prefetch(row);
    for (std::size_t place = 0; place < padded.size(); ++place) {
      ones_[first + place] =
          spread(points, padded[place], words_.data() + first * words_each_ + place, padded.size());
    }
  }

  std::size_t words_each_;
  Buffer<std::uint32_t> words_;
  Buffer<float> ones_;
};

class BitSpace final : public Space {
 public:
  BitSpace(const Points& points, const Metric& metric, BitKey key)
      : Space(points, metric, KeyScale{}), key_(key) {}

  std::string describe() const override { return "bit tiles"; }
  double cycles_per_pair() const override { return static_cast<double>(words_in(points()) + 2) / 16; }
  std::unique_ptr<Packet> make_packet() const override {
    return std::make_unique<BitPacket>(key_, words_in(points()));
  }
  std::unique_ptr<Tiles> pack(TileLayout layout) const override {
    return std::make_unique<BitTiles>(*this, std::move(layout));
  }

 private:
  BitKey key_;
};

}  // namespace

std::unique_ptr<Space> make_bit_space(const Points& points, const Metric& metric, BitKey key) {
  return std::make_unique<BitSpace>(points, metric, key);
}

}  // namespace rankcover
