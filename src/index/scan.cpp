// Every query against every tile.
#include "src/index/scan.h"

#include "src/index/index_entry.h"

namespace rankcover {
namespace {

class Scan final : public Index {
 public:
  Scan(const Space& space, std::span<const Row> order) : tiles_(space.pack(TileLayout(order))) {}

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

std::unique_ptr<Index> build_scan(const Space& space, const Blueprint& /*blueprint*/) {
  return std::make_unique<Scan>(space, space.scan_order());
}

std::unique_ptr<Index> build_scan_in_order(const Space& space, std::unique_ptr<Index> other) {
  Buffer<Row> order;
  for (std::size_t group = 0; group < other->groups().size(); ++group)
    order.insert(order.end(), other->groups()[group].begin(), other->groups()[group].end());
  other.reset();
  return std::make_unique<Scan>(space, order);
}

IndexEntry scan_index() { return {.name = "scan", .build = build_scan}; }

}  // namespace rankcover
