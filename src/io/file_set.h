// Several files as one set of rows.
#pragma once

#include <span>

#include "src/io/reader.h"

namespace rankcover {

// What the files of a set must have in common.
struct RowLayout {
  std::string file;
  Kind kind = Kind::kBytes;
  std::size_t columns = 0;
  std::vector<std::string> names;  // Of the coordinates, if the file has a header.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(file, kind, columns, names);
  }
};

class FileSetCheck {
 public:
  // Refuses a file, which has rows, unless they go with those of the earlier ones.
  void admit(const RowLayout& layout);

 private:
  std::optional<RowLayout> first_;
  std::optional<RowLayout> first_with_names_;
};

// Gives the files' batches in turn. A part is that part of every file, so it serves as a sample but is not in
// order.
[[nodiscard]] std::unique_ptr<Reader> open_file_set(std::vector<std::filesystem::path> files,
                                                    const ReadOptions& options);

}  // namespace rankcover
