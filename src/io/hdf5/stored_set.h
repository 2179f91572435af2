// One data set of an HDF5 file, or one field of it, read by rows.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "src/io/hdf5/library.h"
#include "src/io/input/numbers.h"
#include "src/io/names.h"

namespace rankcover {

class StoredSet {
 public:
  // Nothing if there is none at the path. `name` is for messages.
  [[nodiscard]] static std::optional<StoredSet> find(hid_t file, const std::string& path, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<std::uint64_t>& shape() const { return shape_; }
  // Nothing unless it holds numbers of an ordinary type.
  [[nodiscard]] std::optional<NumberType> number_type() const;
  [[nodiscard]] std::vector<std::string> fields() const;
  [[nodiscard]] std::uint64_t bytes() const;

  // Comes before reading. Refuses a set whose values are not all in this file, or cannot be decompressed.
  void prepare(hid_t file);
  // Where its values lie in the file, if they lie there just as they are.
  [[nodiscard]] std::optional<std::uint64_t> plain_offset() const;
  // Any number of threads may call it.
  void read_at(std::uint64_t offset, std::span<char> out) const;
  [[nodiscard]] Names read_strings(std::uint64_t first, std::uint64_t count) const;

 private:
  StoredSet() = default;

  void check_filters(hid_t creation) const;
  void read_rows(std::uint64_t first, std::uint64_t count, void* out) const;
  [[noreturn]] void refuse(const std::string& what) const;

  std::string name_;
  std::string path_;  // Without the field.
  Hdf5Id set_;
  bool is_field_ = false;
  std::vector<hsize_t> axes_;         // Of the set.
  std::vector<std::uint64_t> shape_;  // The same, and then those of its elements.
  Hdf5Id element_;                    // What is read for each place in the set.
  Hdf5Id value_;                      // One number or string of that.
};

}  // namespace rankcover
