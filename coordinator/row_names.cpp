#include "coordinator/row_names.h"

#include "coordinator/collectives.h"
#include "src/core/parallel.h"

namespace rankcover {

RowNames::RowNames(Transport& transport, std::span<const Id> ids, const Names& names) {
  const std::size_t ranks = transport.size();
  std::vector<std::pair<Buffer<Id>, Names>> parts(ranks);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    auto& [places, texts] = parts[ids[i] % ranks];
    places.push_back(ids[i] / ranks);
    texts.push_back(names[i]);
  }
  parts = trade(transport, std::move(parts));
  std::vector<std::string_view> in_order;
  for (const auto& [places, texts] : parts) in_order.resize(in_order.size() + places.size());
  for (const auto& [places, texts] : parts) {
    for (std::size_t i = 0; i < places.size(); ++i) in_order[places[i]] = texts[i];
  }
  for (const std::string_view name : in_order) own_.push_back(name);
}

std::vector<Names> RowNames::find(Transport& transport, std::span<const Buffer<Id>> lists) const {
  const std::size_t ranks = transport.size();
  // Both go by rank and then by list.
  std::vector<std::vector<Buffer<Id>>> asked(ranks, std::vector<Buffer<Id>>(lists.size()));
  std::vector<std::vector<Names>> told(ranks);
  parallel_for(lists.size(), [&](std::size_t list) {
    for (const Id id : lists[list]) asked[id % ranks][list].push_back(id / ranks);
  });
  asked = trade(transport, std::move(asked));
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    told[rank].resize(asked[rank].size());
    parallel_for(asked[rank].size(), [&](std::size_t list) {
      for (const Id place : asked[rank][list]) told[rank][list].push_back(own_[place]);
    });
  }
  told = trade(transport, std::move(told));
  if (ranks == 1) return std::move(told[0]);
  std::vector<Names> found(lists.size());
  parallel_for(lists.size(), [&](std::size_t list) {
    std::vector<std::size_t> taken(ranks);
    for (const Id id : lists[list]) found[list].push_back(told[id % ranks][list][taken[id % ranks]++]);
  });
  return found;
}

std::optional<std::string> RowNames::find_repeat(Transport& transport) const {
  std::vector<Names> parts(transport.size());
  for (std::size_t i = 0; i < own_.size(); ++i)
    parts[std::hash<std::string_view>()(own_[i]) % parts.size()].push_back(own_[i]);
  parts = trade(transport, std::move(parts));
  std::vector<std::string_view> names;
  for (const Names& part : parts) {
    for (std::size_t i = 0; i < part.size(); ++i) names.push_back(part[i]);
  }
  std::ranges::sort(names);
  const auto repeat = std::ranges::adjacent_find(names);
  return repeat == names.end() ? std::nullopt : std::optional<std::string>(*repeat);
}

}  // namespace rankcover
