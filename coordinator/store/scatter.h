// Answering queries from the shards in their reach, wherever those are.
#pragma once

#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

class Scatter {
 public:
  // Collective. A rank may have any number of shards, which outlive this, like the chart.
  Scatter(Transport& transport, const Chart& chart, std::span<const std::unique_ptr<Shard>> shards);

  // Collective. Each rank brings its own queries, perhaps none, and merges their answers. A query goes first
  // to the nearest shard, and then with that one's last neighbour as a bound to the others in reach.
  [[nodiscard]] NeighborLists answer(const Points& queries, Goal goal);

 private:
  // A shard that has points.
  struct Address {
    std::size_t rank = 0;
    std::size_t place = 0;  // Among its rank's shards.
    std::vector<float> box;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(rank, place, box);
    }
  };
  // For each address, the queries that go there.
  using Routes = std::vector<std::vector<Row>>;

  void ask(const Points& queries, const Routes& routes, Answers& answers);

  Transport& transport_;
  const Chart& chart_;
  std::span<const std::unique_ptr<Shard>> shards_;
  std::vector<Address> addresses_;
  std::size_t most_places_ = 0;
};

}  // namespace rankcover
