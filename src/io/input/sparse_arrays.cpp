#include "src/io/input/sparse_arrays.h"

#include <utility>

#include "src/core/error.h"

namespace rankcover {
namespace {

class SparseArraysReader final : public SparseMatrixReader {
 public:
  SparseArraysReader(const std::string& file, std::string format, SparseArrays arrays, bool splits)
      : SparseMatrixReader(file, std::move(format), arrays.shape, splits), arrays_(std::move(arrays)) {
    const std::uint64_t entries = arrays_.inner.size();
    std::uint64_t outer_size = arrays_.storage == Storage::kByEntry ? entries : lines();
    if (arrays_.storage == Storage::kByRow || arrays_.storage == Storage::kByColumn) ++outer_size;
    if (arrays_.outer.size() != outer_size || (arrays_.values && arrays_.values->size() != entries)) {
      throw InputError("{}: the sizes of its arrays do not fit a {} by {} matrix", file, shape().rows,
                       shape().columns);
    }
  }

 private:
  using Storage = SparseArrays::Storage;

  [[nodiscard]] bool by_column() const { return arrays_.storage == Storage::kByColumn; }
  [[nodiscard]] std::uint64_t lines() const { return by_column() ? shape().columns : shape().rows; }

  void for_each_entry(const Visit& visit) override {
    const auto visit_entry = [&](std::uint64_t line, std::uint64_t entry) {
      const std::uint64_t place = arrays_.inner.index(entry, 0, by_column() ? shape().rows : shape().columns);
      const double value = arrays_.values ? arrays_.values->usable(entry) : 1;
      by_column() ? visit(place, line, value) : visit(line, place, value);
    };
    StoredArray& outer = arrays_.outer;
    const std::uint64_t entries = arrays_.inner.size();
    if (arrays_.storage == Storage::kByEntry) {
      for (std::uint64_t entry = 0; entry < entries; ++entry)
        visit_entry(outer.index(entry, 0, lines()), entry);
      return;
    }
    const bool by_length = arrays_.storage == Storage::kByRowLength;
    std::uint64_t entry = by_length ? 0 : outer.index(0, 0, 1);
    for (std::uint64_t line = 0; line < lines(); ++line) {
      const std::uint64_t end = by_length ? entry + outer.index(line, 0, entries - entry + 1)
                                          : outer.index(line + 1, entry, entries + 1);
      for (; entry < end; ++entry) visit_entry(line, entry);
    }
  }

  SparseArrays arrays_;
};

}  // namespace

std::unique_ptr<Reader> open_sparse_arrays(const std::string& file, std::string format, SparseArrays arrays,
                                           bool splits) {
  return std::make_unique<SparseArraysReader>(file, std::move(format), std::move(arrays), splits);
}

}  // namespace rankcover
