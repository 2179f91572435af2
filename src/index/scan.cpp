// Every query against every tile.
#include "src/index/builders.h"

namespace rankcover {
namespace {

class Scan final : public Index {
 public:
  explicit Scan(const Space& space) : tiles_(space.pack(TileLayout(space.scan_order()))) {}

  const TileLayout& groups() const override { return tiles_->layout(); }
  const Tiles* tiles() const override { return tiles_.get(); }

  // Starting at home finds near rows early in sorted data.
  void search(Collector& collector, std::optional<std::size_t> home) const override {
    const std::size_t count = groups().size();
    for (std::size_t step = 0; step < count; ++step) {
      collector.scan(*tiles_, (home.value_or(0) + step) % count, collector.packet().lanes());
    }
  }

 private:
  std::unique_ptr<Tiles> tiles_;
};

}  // namespace

std::unique_ptr<Index> build_scan(const Space& space, const Spec& /*spec*/) {
  return std::make_unique<Scan>(space);
}

}  // namespace rankcover
