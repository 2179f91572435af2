// A structure over a space's rows that answers a packet of queries.
#pragma once

#include <optional>

#include "src/distance/space.h"
#include "src/index/blueprint.h"
#include "src/index/collector.h"

namespace rankcover {

class Index {
 public:
  virtual ~Index() = default;

  // Every row once, in groups that search well as one packet.
  [[nodiscard]] virtual const TileLayout& groups() const = 0;
  // The groups as tiles, if the index has them.
  [[nodiscard]] virtual const Tiles* tiles() const { return nullptr; }

  // What its builder can make it again from, more quickly than from nothing.
  [[nodiscard]] virtual IndexState state() const { return {}; }

  // What building it counted, where that is a large part of a job.
  [[nodiscard]] virtual Work construction_work() const { return {}; }

  // Gives a started collector every row that may be within its limits. `home` is the group that the queries
  // come from, if they are stored rows. Several threads may search at once.
  virtual void search(Collector& collector, std::optional<std::size_t> home) const = 0;

  // The part of a search that lies in tiles [begin, end), leaving out the home tile. Needs tiles().
  virtual void search_tiles(Collector& collector, std::optional<std::size_t> home, std::size_t begin,
                            std::size_t end) const {
    for (std::size_t tile = begin; tile < end; ++tile) {
      if (tile != home) collector.scan(*tiles(), tile, collector.packet().lanes());
    }
  }
};

}  // namespace rankcover
