// Reading an HDF5 file. A field of a data set of records goes by the path "set/field".
#pragma once

#include <memory>

#include "src/io/input/stored_array.h"
#include "src/io/names.h"

namespace rankcover {

class Hdf5Id;

class Hdf5Input {
 public:
  // A stream is held whole.
  explicit Hdf5Input(Source source);

  [[nodiscard]] const std::string& name() const { return source_.name(); }
  [[nodiscard]] bool seekable() const { return source_.seekable(); }

  // A link into another file leads to neither.
  [[nodiscard]] bool has_group(const std::string& path) const;
  [[nodiscard]] bool has_array(const std::string& path) const;
  // Every group, and every array of numbers with several axes.
  [[nodiscard]] std::vector<std::string> groups_and_matrices() const;

  // These are empty if the attribute is missing or of another type.
  [[nodiscard]] std::string text_attribute(const std::string& path, const char* attribute) const;
  [[nodiscard]] std::vector<std::uint64_t> counts_attribute(const std::string& path,
                                                            const char* attribute) const;
  [[nodiscard]] std::vector<double> numbers_attribute(const std::string& path, const char* attribute) const;

  // The size of the first axis.
  [[nodiscard]] std::uint64_t length(const std::string& path) const;
  // The results may outlive this object.
  [[nodiscard]] StoredArray numbers(const std::string& path) const;
  [[nodiscard]] Names strings(const std::string& path, std::uint64_t first, std::uint64_t count) const;

 private:
  Source source_;
  std::shared_ptr<Hdf5Id> file_;
};

}  // namespace rankcover
