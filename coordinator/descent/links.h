// Rounds in which each point meets its neighbours' neighbours.
#pragma once

#include "coordinator/descent/draft.h"

namespace rankcover {

// Each point's links: its nearest candidates, and the nearest points whose candidate it is. A link is fresh
// unless the last round had it too.
class Links {
 public:
  // Collective. Links the first `degree` of each settled list, both ways, and compares the two ends of each
  // path of two links, of which at least one is fresh.
  void follow(Draft& draft, std::size_t degree);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(followed_);
  }

 private:
  // A count of links, a count of fresh ones, and the links, fresh ones first, for one point after another.
  struct Table {
    std::size_t stride = 0;
    Buffer<Row> cells;

    [[nodiscard]] std::span<const Row> all(std::size_t point) const {
      return {&cells[point * stride + 2], cells[point * stride]};
    }
    [[nodiscard]] std::span<const Row> fresh(std::size_t point) const {
      return all(point).first(cells[point * stride + 1]);
    }
    template <class Archive>
    void serialize(Archive& archive) {
      archive(stride, cells);
    }
  };
  // The links of other ranks' points, by their ascending numbers.
  struct Foreign {
    Buffer<Row> numbers;
    Table table;
  };

  // Each point is also offered those whose candidate it is.
  void renew(Draft& draft, std::size_t degree);
  void set_links(std::size_t point, Buffer<Row>& numbers);
  [[nodiscard]] Foreign fetch_foreign(const Draft& draft, std::span<const Row> points) const;
  void gather_candidates(const Draft& draft, const Foreign& foreign, Row point, Buffer<Row>& numbers) const;

  Table table_;
  Table followed_;
};

}  // namespace rankcover
