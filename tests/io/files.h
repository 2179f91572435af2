// A scratch folder for each test, and reading its files in every way at once.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "src/io/reader.h"

namespace rankcover {

// A sparse row is column, value, column, value; a string is its code points.
using Rows = std::vector<std::vector<double>>;

[[nodiscard]] Rows rows_of(const Points& points);
// No parts means in batches.
[[nodiscard]] Points read_points(const std::filesystem::path& path, std::size_t parts,
                                 const ReadOptions& options = {});
[[nodiscard]] std::string content_of_file(const std::filesystem::path& path);
[[nodiscard]] std::string compressed(std::string_view extension, const std::string& content);
[[nodiscard]] std::string npy(std::string_view descr, std::string_view shape, const std::string& values,
                              bool fortran = false);

template <class T>
[[nodiscard]] std::string binary(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

class FileTest : public testing::Test {
 protected:
  FileTest();
  ~FileTest() override;

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  [[nodiscard]] std::vector<std::string> listing() const;
  std::filesystem::path save(const std::string& name, const std::string& content);
  [[nodiscard]] std::string npz(const std::vector<std::pair<std::string, std::string>>& arrays);

  // Both read in batches and at several part counts, and expect one outcome.
  [[nodiscard]] Rows read(const std::string& name, const std::string& content,
                          const ReadOptions& options = {});
  [[nodiscard]] std::string refusal(const std::string& name, const std::string& content,
                                    const ReadOptions& options = {});

 private:
  std::filesystem::path folder_;
};

}  // namespace rankcover
