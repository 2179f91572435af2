#include "src/io/hdf5/points_copy.h"

#include "src/core/error.h"
#include "src/io/file_set.h"

namespace rankcover {
namespace {

class PointsCopy {
 public:
  PointsCopy(const PointFiles& points, std::uint64_t rows, const std::string& path, Hdf5Output& file)
      : points_(points), rows_(rows), path_(path), file_(file) {
    restart();
  }

  [[nodiscard]] const CopiedPoints& copied() const { return copied_; }

  void copy_dense() {
    const NumberType stored = copied_.kind == Kind::kDoubles ? kFloat64 : kFloat32;
    file_.remove(path_);
    file_.add_numbers(path_, stored, {rows_, copied_.columns});
    for (; batch_; advance()) {
      if (!is_dense(batch_->kind()) || batch_->columns() != copied_.columns) refuse_change();
      if (batch_->kind() == Kind::kDoubles && stored != kFloat64) {
        restart();
        copied_.kind = Kind::kDoubles;
        return copy_dense();
      }
      file_.write(path_, first_row_, type_of(batch_->kind()), batch_->bytes());
    }
  }

  void copy_sparse() {
    file_.add_group(path_);
    file_.add_numbers(path_ + "/data", kFloat64, {});
    file_.add_numbers(path_ + "/indices", kInt64, {});
    file_.add_numbers(path_ + "/indptr", kInt64, {rows_ + 1});
    for (std::uint64_t entries = 0; batch_; advance()) {
      Buffer<double> values;
      Buffer<std::uint64_t> columns;
      Buffer<std::uint64_t> bounds{entries};
      for (std::size_t row = 0; row < batch_->size(); ++row) {
        for (const SparseEntry& entry : batch_->row<SparseEntry>(row)) {
          values.push_back(entry.value);
          columns.push_back(entry.column);
        }
        bounds.push_back(entries + values.size());
      }
      file_.write(path_ + "/data", entries, kFloat64, std::as_bytes(std::span(values)));
      file_.write(path_ + "/indices", entries, kInt64, std::as_bytes(std::span(columns)));
      file_.write(path_ + "/indptr", first_row_, kInt64, std::as_bytes(std::span(bounds)));
      entries += values.size();
      copied_.columns = std::max<std::uint64_t>(copied_.columns, batch_->columns());
    }
  }

 private:
  void restart() {
    ReadOptions options = points_.options;
    options.prefer_bytes = false;
    reader_ = open_file_set(points_.files, options);
    batch_.reset();
    first_row_ = 0;
    advance();
    if (batch_) copied_ = {batch_->kind(), batch_->columns(), reader_->coordinate_names()};
  }

  void advance() {
    if (batch_) first_row_ += batch_->size();
    batch_ = reader_->next_batch();
    if (batch_ ? first_row_ + batch_->size() > rows_ : first_row_ != rows_) refuse_change();
  }

  [[noreturn]] void refuse_change() const {
    throw InputError("{} changed while the job ran", points_.files[0].string());
  }

  const PointFiles& points_;
  std::uint64_t rows_;
  const std::string& path_;
  Hdf5Output& file_;
  std::unique_ptr<Reader> reader_;
  std::optional<Points> batch_;
  std::uint64_t first_row_ = 0;
  CopiedPoints copied_;
};

}  // namespace

CopiedPoints copy_points(const PointFiles& points, std::uint64_t rows, SparseRows sparse,
                         const std::string& path, Hdf5Output& file) {
  if (points.files.empty()) return {};
  PointsCopy copy(points, rows, path, file);
  if (is_dense(copy.copied().kind)) {
    copy.copy_dense();
  } else if (copy.copied().kind == Kind::kSparse && sparse == SparseRows::kAsCsrGroup) {
    copy.copy_sparse();
  } else {
    return {};
  }
  return copy.copied();
}

}  // namespace rankcover
