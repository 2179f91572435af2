#include "src/io/file_set.h"

#include <algorithm>
#include <utility>

#include "src/core/error.h"
#include "src/io/file_name.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

class FileSetReader final : public Reader {
 public:
  FileSetReader(std::vector<std::filesystem::path> files, ReadOptions options)
      : files_(std::move(files)),
        options_(std::move(options)),
        reader_(open_reader(files_.at(0), options_)) {}

  std::string describe() const override { return reader_->describe(); }
  bool splits() const override {
    return std::ranges::all_of(files_,
                               [&](const auto& file) { return open_reader(file, options_)->splits(); });
  }
  Points read_part(std::size_t part, std::size_t parts) override {
    Points all;
    for (const std::filesystem::path& file : files_) {
      const auto reader = open_reader(file, options_);
      const Points rows = reader->read_part(part, parts);
      if (rows.size() == 0) continue;
      check_.admit({file.string(), rows.kind(), rows.columns(), reader->coordinate_names()});
      all.append(rows);
    }
    return all;
  }
  Names take_names() override { return reader_->take_names(); }
  std::vector<std::string> coordinate_names() const override { return reader_->coordinate_names(); }

  std::optional<Points> next_batch() override {
    std::optional<Points> batch;
    while (!(batch = reader_->next_batch())) {
      reader_->check_row_count(rows_);
      if (file_ + 1 == files_.size()) return std::nullopt;
      reader_ = open_reader(files_[++file_], options_);
      rows_ = 0;
    }
    rows_ += batch->size();
    check_.admit({files_[file_].string(), batch->kind(), batch->columns(), coordinate_names()});
    return batch;
  }

 private:
  std::vector<std::filesystem::path> files_;
  ReadOptions options_;
  std::unique_ptr<Reader> reader_;
  std::size_t file_ = 0;
  std::uint64_t rows_ = 0;  // Given from that file.
  FileSetCheck check_;
};

std::string describe_rows(const RowLayout& layout) {
  if (!is_dense(layout.kind)) return layout.kind == Kind::kSparse ? "sparse rows" : "strings";
  return fmt::format("{} coordinate{} a row", layout.columns, layout.columns == 1 ? "" : "s");
}

}  // namespace

void FileSetCheck::admit(const RowLayout& layout) {
  if (!first_) first_ = layout;
  if (describe_rows(layout) != describe_rows(*first_)) {
    throw InputError("{} has {}, but {} has {}; files that are read as one set must agree", layout.file,
                     describe_rows(layout), first_->file, describe_rows(*first_));
  }
  if (layout.names.empty()) return;
  if (!first_with_names_) first_with_names_ = layout;
  const auto [here, there] =
      std::ranges::mismatch(layout.names, first_with_names_->names, {}, lower_case, lower_case);
  if (here == layout.names.end()) return;
  throw InputError(
      "{} has the column {} where {} has {}; list the names with --columns, or make the headers agree",
      layout.file, shown(*here), first_with_names_->file, shown(*there));
}

std::unique_ptr<Reader> open_file_set(std::vector<std::filesystem::path> files, const ReadOptions& options) {
  return std::make_unique<FileSetReader>(std::move(files), options);
}

}  // namespace rankcover
