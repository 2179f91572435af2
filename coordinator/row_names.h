// The names of all rows, spread evenly over the ranks.
#pragma once

#include <optional>
#include <span>

#include "coordinator/transport.h"
#include "src/core/neighbor.h"
#include "src/io/names.h"

namespace rankcover {

// All members are collective.
class RowNames {
 public:
  // Between them, the ranks give a name for every id from 0.
  RowNames(Transport& transport, std::span<const Id> ids, const Names& names);

  // The names for each list of ids.
  [[nodiscard]] std::vector<Names> find(Transport& transport, std::span<const Buffer<Id>> lists) const;
  // A name that several rows have, if any of those that this rank is given to check is one.
  [[nodiscard]] std::optional<std::string> find_repeat(Transport& transport) const;

 private:
  Names own_;  // Of the ids that leave this rank's number when divided by the number of ranks.
};

}  // namespace rankcover
