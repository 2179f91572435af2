// Writing an HDF5 file, with the same bytes on every run. A failure is a std::system_error.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "src/io/input/numbers.h"
#include "src/io/names.h"
#include "src/io/output/hidden_file.h"

namespace rankcover {

class Hdf5Id;

// How an array is stored.
struct Hdf5Shape {
  std::optional<std::uint64_t> rows{};     // Absent if it grows as it is written.
  std::optional<std::uint64_t> columns{};  // Absent if it has one axis.
};

class Hdf5Output {
 public:
  enum class Mode : std::uint8_t { kCreate, kExtend };

  Hdf5Output(const HiddenFile& file, Mode mode);

  void add_group(const std::string& path);
  void add_link(const std::string& path, const std::string& existing);
  // The path may lead to nothing.
  void remove(const std::string& path);

  void set_text(const std::string& path, const char* attribute, const std::string& value);
  void set_count(const std::string& path, const char* attribute, std::uint64_t value);
  void set_counts(const std::string& path, const char* attribute, const std::vector<std::uint64_t>& values);

  void add_text(const std::string& path, const std::string& value);
  void add_count(const std::string& path, std::uint64_t value);
  void add_numbers(const std::string& path, NumberType type, const Hdf5Shape& shape);
  void add_strings(const std::string& path, std::uint64_t count);

  // Whole rows of an array that was added, which are converted from `type`.
  void write(const std::string& path, std::uint64_t first_row, NumberType type,
             std::span<const std::byte> rows);
  void write(const std::string& path, std::uint64_t first, const Names& strings);
  // All the rows, from a file of values.
  void fill(const std::string& path, NumberType type, const std::filesystem::path& values);

  // Without it, the file is not whole.
  void close();

 private:
  // Passes on the result of a call unless it failed.
  std::int64_t checked(std::int64_t result) const;
  [[nodiscard]] Hdf5Id open(const std::string& path) const;
  Hdf5Id add_set(const std::string& path, const Hdf5Id& type, const Hdf5Id& space, bool grows);
  void set_attribute(const std::string& path, const char* attribute, const Hdf5Id& type, const Hdf5Id& space,
                     const void* values);
  void write_values(const std::string& path, std::uint64_t first_row, std::uint64_t count, const Hdf5Id& type,
                    const void* values);

  const HiddenFile& file_;
  std::shared_ptr<Hdf5Id> id_;
};

}  // namespace rankcover
