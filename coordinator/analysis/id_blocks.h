// All ids, cut into one run for each rank.
#pragma once

#include "coordinator/collectives.h"
#include "src/core/neighbor.h"

namespace rankcover {

class IdBlocks {
 public:
  IdBlocks(Transport& transport, std::uint64_t rows)
      : transport_(transport), rows_(rows), each_(rows / transport.size() + 1) {}

  // This rank's.
  [[nodiscard]] Id begin() const { return std::min(rows_, transport_.rank() * each_); }
  [[nodiscard]] Id end() const { return std::min(rows_, begin() + each_); }
  [[nodiscard]] std::size_t rank_of(Id id) const { return id / each_; }

  // Collective. Takes values for any ids, and returns those for this rank's, with T{} where none was given.
  template <class T>
  [[nodiscard]] std::vector<T> arrange(std::span<const Id> ids, std::span<const T> values) const {
    struct Entry {
      Id id;
      T value;
    };
    std::vector<std::vector<Entry>> parcels(transport_.size());
    for (std::size_t i = 0; i < ids.size(); ++i) parcels[rank_of(ids[i])].push_back({ids[i], values[i]});
    std::vector<T> arranged(end() - begin());
    for (const std::vector<Entry>& parcel : trade(transport_, std::move(parcels))) {
      for (const Entry& entry : parcel) arranged[entry.id - begin()] = entry.value;
    }
    return arranged;
  }

  // Collective. Fetches, for any ids, their values in what arrange() returned.
  template <class T>
  [[nodiscard]] std::vector<T> look_up(const std::vector<T>& arranged, std::span<const Id> ids) const {
    std::vector<std::vector<Id>> questions(transport_.size());
    for (const Id id : ids) questions[rank_of(id)].push_back(id);
    questions = trade(transport_, std::move(questions));
    std::vector<std::vector<T>> answers(transport_.size());
    for (std::size_t rank = 0; rank < answers.size(); ++rank) {
      for (const Id id : questions[rank]) answers[rank].push_back(arranged[id - begin()]);
    }
    answers = trade(transport_, std::move(answers));
    std::vector<std::size_t> taken(transport_.size());
    std::vector<T> values(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i)
      values[i] = answers[rank_of(ids[i])][taken[rank_of(ids[i])]++];
    return values;
  }

 private:
  Transport& transport_;
  std::uint64_t rows_;
  std::uint64_t each_;
};

}  // namespace rankcover
