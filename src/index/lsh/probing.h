// Which buckets of one table a query looks in: its own, then those that differ in its least certain hashes.
#pragma once

#include <vector>

#include "src/index/lsh/hashes.h"

namespace rankcover {

class Probing {
 public:
  // Without `margins` all of a key's hashes are equally certain.
  Probing(std::size_t hashes, bool margins);

  [[nodiscard]] std::size_t most_probes() const { return changes_.size(); }
  // The key of the bucket that a row with these hash values lies in.
  [[nodiscard]] std::uint32_t key(const HashValue* values) const;
  // Writes the keys of the first few probes. More probes begin with the same ones.
  void keys(const HashValue* values, std::span<std::uint32_t> out) const;

 private:
  bool margins_;
  std::vector<std::uint32_t> factors_;
  // For each probe, the hashes that take their runner-up, as bits by rising margin.
  std::vector<std::uint64_t> changes_;
};

}  // namespace rankcover
