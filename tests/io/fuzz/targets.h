// What the fuzzers try. An input is a byte that picks the format, a byte of options, and the file's content.
// Any input must be refused in one line, or give the same rows however it is read; else std::logic_error.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rankcover {

struct FuzzTarget {
  std::string_view name;
  // Returns whether the input was accepted. The folder is for scratch files.
  bool (*run)(std::string_view input, const std::filesystem::path& folder);
  // Inputs that are accepted.
  std::vector<std::string> (*seeds)();
};

// `tables`: text tables and --columns. `points`: every other input but HDF5. `results`: every result but
// HDF5.
[[nodiscard]] std::span<const FuzzTarget> fuzz_targets();

}  // namespace rankcover
