// What a builder may return for Purpose::kSaving, to spare the work of preparing for searches.
#pragma once

#include <stdexcept>

#include "src/index/index.h"

namespace rankcover {

class StateOnly final : public Index {
 public:
  explicit StateOnly(IndexState state) : state_(std::move(state)) {}

  IndexState state() const override { return state_; }
  const TileLayout& groups() const override { refuse(); }
  void search(Collector& /*collector*/, std::optional<std::size_t> /*home*/) const override { refuse(); }

 private:
  [[noreturn]] static void refuse() { throw std::logic_error("this index was made only to be saved"); }

  IndexState state_;
};

}  // namespace rankcover
