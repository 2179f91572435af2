// All ranks' lists, end to end. Collective.
#pragma once

#include "coordinator/collectives.h"

namespace rankcover {

template <class T>
[[nodiscard]] std::vector<T> join_over(Transport& transport, const std::vector<T>& own) {
  std::vector<T> all;
  for (const std::vector<T>& part : gather_all(transport, own))
    all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace rankcover
