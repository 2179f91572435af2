// NumPy's archives as input: one dense array, or a SciPy sparse matrix.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/core/error.h"
#include "src/io/formats/formats.h"
#include "src/io/formats/npy.h"
#include "src/io/input/columns.h"
#include "src/io/input/matrix_reader.h"
#include "src/io/input/sparse_matrix_reader.h"
#include "src/io/input/zip_archive.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr std::uint64_t kLargestIndex = std::uint64_t{1} << 53;

// The numbers of one member, in order, a piece at a time.
class ArrayValues {
 public:
  ArrayValues(const ZipArchive& archive, const std::string& array) : source_(archive.open(array + ".npy")) {
    const NpyHeader header = read_npy_header(source_);
    type_ = number_type(header, source_.name());
    size_ = element_count(header.shape);
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

  double next() {
    if (taken_ == size_) refuse("it has fewer values than the matrix needs");
    if (at_ == piece_.size()) decode_piece();
    ++taken_;
    const double value = piece_[at_++];
    if (!is_usable(value)) refuse(why_unusable(value, type_));
    return value;
  }

  std::uint64_t next_index(std::uint64_t lowest, std::uint64_t end) {
    const double index = next();
    if (index < static_cast<double>(lowest) || index >= static_cast<double>(end) ||
        index != std::floor(index)) {
      refuse(fmt::format("{} does not fit the matrix", index));
    }
    return static_cast<std::uint64_t>(index);
  }

 private:
  void decode_piece() {
    piece_.resize(std::min<std::uint64_t>(size_ - taken_, kPieceBytes / sizeof(double)));
    const std::size_t bytes = piece_.size() * type_.bytes;
    // Asking for one byte more reaches the member's end, where its checksum is checked.
    const std::string_view stored = source_.peek(bytes + 1);
    if (stored.size() < bytes)
      throw InputError("{} is cut short: its header promises {} values", source_.name(), size_);
    decode_numbers(type_, stored.data(), piece_);
    source_.skip(bytes);
    at_ = 0;
  }

  [[noreturn]] void refuse(const std::string& what) const {
    throw InputError("{}, value {}: {}", source_.name(), taken_, what);
  }

  Source source_;
  NumberType type_{};
  std::uint64_t size_ = 0;
  std::uint64_t taken_ = 0;
  Buffer<double> piece_;
  std::size_t at_ = 0;
};

std::string storage_of(const ZipArchive& archive) {
  Source source = archive.open("format.npy");
  static_cast<void>(read_npy_header(source));
  std::string storage(source.peek(16));
  std::erase(storage, '\0');  // A Unicode string pads each letter.
  if (storage != "csr" && storage != "csc" && storage != "coo") {
    throw InputError("{} holds a sparse matrix stored as {}; save its tocsr()", archive.name(),
                     shown(storage));
  }
  return storage;
}

SparseShape shape_of(const ZipArchive& archive) {
  ArrayValues sizes(archive, "shape");
  if (sizes.size() != 2) throw InputError("{} holds a sparse array that is not a matrix", archive.name());
  return {sizes.next_index(0, kLargestIndex), sizes.next_index(0, kLargestIndex)};
}

class ScipyReader final : public SparseMatrixReader {
 public:
  ScipyReader(const ZipArchive& archive, const std::string& storage, bool seekable)
      : SparseMatrixReader(archive.name(), "SciPy " + storage, shape_of(archive), seekable),
        archive_(archive),
        storage_(storage) {}

 private:
  void for_each_entry(const Visit& visit) override {
    if (storage_ == "csr") {
      visit_compressed(shape().rows, shape().columns, visit);
    } else if (storage_ == "csc") {
      visit_compressed(
          shape().columns, shape().rows,
          [&](std::uint64_t outer, std::uint64_t inner, double value) { visit(inner, outer, value); });
    } else {
      visit_coordinates(visit);
    }
  }

  void visit_compressed(std::uint64_t outer_size, std::uint64_t inner_size, const Visit& visit) const {
    ArrayValues data(archive_, "data");
    ArrayValues indices(archive_, "indices");
    ArrayValues ends(archive_, "indptr");
    if (indices.size() != data.size() || ends.size() != outer_size + 1) refuse_sizes();
    std::uint64_t entry = ends.next_index(0, 1);
    for (std::uint64_t outer = 0; outer < outer_size; ++outer) {
      for (const std::uint64_t end = ends.next_index(entry, data.size() + 1); entry < end; ++entry) {
        const std::uint64_t inner = indices.next_index(0, inner_size);
        visit(outer, inner, data.next());
      }
    }
  }

  void visit_coordinates(const Visit& visit) const {
    ArrayValues data(archive_, "data");
    ArrayValues rows(archive_, "row");
    ArrayValues columns(archive_, "col");
    if (rows.size() != data.size() || columns.size() != data.size()) refuse_sizes();
    for (std::uint64_t entry = 0; entry < data.size(); ++entry) {
      const std::uint64_t row = rows.next_index(0, shape().rows);
      const std::uint64_t column = columns.next_index(0, shape().columns);
      visit(row, column, data.next());
    }
  }

  [[noreturn]] void refuse_sizes() const {
    throw InputError("{}: the sizes of its arrays do not fit a {} by {} matrix", archive_.name(),
                     shape().rows, shape().columns);
  }

  ZipArchive archive_;
  std::string storage_;
};

}  // namespace

bool looks_like_npz(std::string_view head) {
  return head.starts_with("PK\3\4") && head.find(".npy") != std::string_view::npos;
}

std::unique_ptr<Reader> open_npz(Source source, const ReadOptions& options) {
  const bool seekable = source.seekable();
  const ZipArchive archive(std::move(source));
  if (archive.has("format.npy") && archive.has("shape.npy")) {
    refuse_columns(archive.name(), options.columns, "sparse rows");
    return std::make_unique<ScipyReader>(archive, storage_of(archive), seekable);
  }
  if (archive.members().size() != 1) {
    throw InputError("{} holds {} arrays ({}); save the one with the points by itself", archive.name(),
                     archive.members().size(), shown(fmt::to_string(fmt::join(archive.members(), ", "))));
  }
  return open_npy(archive.open(archive.members()[0]), options);
}

}  // namespace rankcover
