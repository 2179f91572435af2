#include "coordinator/analysis/influence.h"

#include "coordinator/analysis/id_blocks.h"
#include "src/core/parallel.h"
#include "src/distance/numbering.h"

namespace rankcover {
namespace {

// That `source` lists `target`, or the other way round.
struct Listing {
  Row source;
  bool by_source;
  double distance;
};

class InfluenceBuilder {
 public:
  InfluenceBuilder(Transport& transport, GraphRows graph, const GivenLabels& given)
      : transport_(transport),
        lists_(std::move(graph.lists)),
        own_(graph.ids.size()),
        ids_(std::move(graph.ids)) {
    consecutive_ = own_ != 0 && ids_.back() - ids_.front() + 1 == own_;
    if (!consecutive_) {
      for (const Id id : ids_) numbering_.add(id);
    }
    // From here on the lists hold numbers.
    for (Neighbor& neighbor : lists_.neighbors) neighbor.id = number(neighbor.id);
    labels_.resize(ids_.size());
    std::ranges::transform(ids_, labels_.begin(), [&](Id id) { return given.of(id); });
  }

  Influence build(std::uint64_t rows, std::optional<double> mutual_weight) {
    find_owners(rows);
    const std::pair<double, double> extremes = distance_extremes();
    Lists<Listing> listings = gather_listings();
    parallel_ranges(own_, 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row)
        std::ranges::sort(listings.edit(row), {},
                          [&](const Listing& listing) { return ids_[listing.source]; });
    });

    Influence influence;
    const Buffer<Row> order = breadth_first(listings);
    Buffer<Row> place(ids_.size());
    for (Row i = 0; i < own_; ++i) place[order[i]] = i;
    plan_exchange(listings, place, influence);
    influence.sources.items.reserve(listings.items.size());
    for (const Row row : order) {
      influence.ids.push_back(ids_[row]);
      influence.labels.push_back(labels_[row]);
      add_sources(listings[row], place, extremes, mutual_weight, influence);
    }
    return influence;
  }

 private:
  Row number(Id id) {
    if (consecutive_ && id - ids_.front() < own_) return static_cast<Row>(id - ids_.front());
    const auto found = static_cast<Row>(numbering_.add(id) - 1 + (consecutive_ ? own_ : 0));
    if (found == ids_.size()) ids_.push_back(id);
    return found;
  }

  void find_owners(std::uint64_t rows) {
    const IdBlocks blocks(transport_, rows);
    owners_.assign(own_, static_cast<std::uint32_t>(transport_.rank()));
    const std::vector<std::uint32_t> others = blocks.look_up(
        blocks.arrange<std::uint32_t>(std::span(ids_).first(own_), owners_), std::span(ids_).subspan(own_));
    owners_.insert(owners_.end(), others.begin(), others.end());
  }

  [[nodiscard]] std::pair<double, double> distance_extremes() const {
    double least = kInfinity;
    double most = -kInfinity;
    for (const Neighbor& neighbor : lists_.neighbors) {
      least = std::min(least, neighbor.distance);
      most = std::max(most, neighbor.distance);
    }
    return {std::ranges::min(gather_all(transport_, least)), most_over_ranks(transport_, most)};
  }

  // Calls `visit(lister, listed, distance)`. Listing a labelled row makes no edge, but may make one mutual.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (Row row = 0; row < own_; ++row) {
      for (const Neighbor& neighbor : lists_[row])
        visit(row, static_cast<Row>(neighbor.id), neighbor.distance);
    }
  }

  // For each unlabelled row, the rows that it lists and those that list it.
  Lists<Listing> gather_listings() {
    struct Entry {
      Id lister;
      Id listed;
      double distance;
    };
    std::vector<std::vector<Entry>> parcels(transport_.size());
    for_each_entry([&](Row lister, Row listed, double distance) {
      if (listed >= own_ && labels_[listed] == kNoLabel)
        parcels[owners_[listed]].push_back({ids_[lister], ids_[listed], distance});
    });
    parcels = trade(transport_, std::move(parcels));
    for (std::uint32_t rank = 0; rank < parcels.size(); ++rank) {
      for (Entry& entry : parcels[rank]) entry = {number(entry.lister), number(entry.listed), entry.distance};
      owners_.resize(ids_.size(), rank);
    }
    Lists<Listing> listings = Lists<Listing>::collect(own_, [&](const auto& put) {
      for_each_entry([&](Row lister, Row listed, double distance) {
        if (labels_[lister] == kNoLabel) put(lister, Listing{listed, false, distance});
        if (listed < own_ && labels_[listed] == kNoLabel) put(listed, Listing{lister, true, distance});
      });
      for (const std::vector<Entry>& parcel : parcels) {
        for (const Entry& entry : parcel)
          put(entry.listed, Listing{static_cast<Row>(entry.lister), true, entry.distance});
      }
    });
    lists_ = {};
    return listings;
  }

  [[nodiscard]] Buffer<Row> breadth_first(const Lists<Listing>& listings) const {
    Buffer<Row> order;
    std::vector<bool> seen(own_);
    const auto reach = [&](Row row) {
      if (row >= own_ || seen[row]) return;
      seen[row] = true;
      order.push_back(row);
    };
    std::size_t next = 0;
    for (Row start = 0; start < own_; ++start) {
      for (reach(start); next < order.size(); ++next) {
        for (const Listing& listing : listings[order[next]]) reach(listing.source);
      }
    }
    return order;
  }

  // Gives places to the other ranks' rows that are needed here, and learns which they need.
  void plan_exchange(const Lists<Listing>& listings, Buffer<Row>& place, Influence& influence) {
    std::vector<bool> needed(ids_.size());
    for (const Listing& listing : listings.items) needed[listing.source] = true;
    std::vector<std::vector<Id>> wanted(transport_.size());
    for (std::size_t row = own_; row < ids_.size(); ++row) {
      if (needed[row]) wanted[owners_[row]].push_back(ids_[row]);
    }
    for (const std::vector<Id>& ids : wanted) {
      for (const Id id : ids) place[number(id)] = static_cast<Row>(own_ + influence.imports++);
    }
    for (const std::vector<Id>& ids : trade(transport_, std::move(wanted))) {
      for (const Id id : ids) influence.exports.items.push_back(place[number(id)]);
      influence.exports.close();
    }
  }

  void add_sources(std::span<const Listing> listings, const Buffer<Row>& place,
                   std::pair<double, double> extremes, std::optional<double> mutual_weight,
                   Influence& influence) const {
    const auto [least, most] = extremes;
    for (auto next = listings.begin(); next != listings.end();) {
      const Row source = next->source;
      bool lists_row = false;
      bool listed_by_row = false;
      double distance = kInfinity;
      for (; next != listings.end() && next->source == source; ++next) {
        (next->by_source ? lists_row : listed_by_row) = true;
        distance = std::min(distance, next->distance);
      }
      if (!lists_row && labels_[source] != kNoLabel) continue;
      influence.sources.items.push_back(place[source]);
      if (!mutual_weight) continue;
      const double similarity = most == least ? 1 : 1 - (distance - least) / (most - least);
      influence.weights.push_back(similarity * similarity *
                                  (lists_row && listed_by_row ? *mutual_weight : 1));
    }
    influence.sources.close();
  }

  Transport& transport_;
  NeighborLists lists_;
  std::size_t own_;
  bool consecutive_ = false;  // If so, the own rows need no look-up.
  Numbering numbering_;
  // By number: the own rows, and then others as they are met. Those first met as listers have no label here.
  Buffer<Id> ids_;
  std::vector<Label> labels_;
  std::vector<std::uint32_t> owners_;
};

}  // namespace

Influence build_influence(Transport& transport, GraphRows graph, std::uint64_t rows, const GivenLabels& given,
                          std::optional<double> mutual_weight) {
  return InfluenceBuilder(transport, std::move(graph), given).build(rows, mutual_weight);
}

}  // namespace rankcover
