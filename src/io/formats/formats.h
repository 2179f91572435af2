// How a file of this folder describes its format to the registry in reader.cpp.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/io/input/source.h"
#include "src/io/reader.h"

namespace rankcover {

enum class Holds : std::uint8_t { kNumbers, kStrings, kEither };

struct InputFormat {
  std::vector<std::string_view> extensions;
  std::function<std::unique_ptr<Reader>(Source, const ReadOptions&)> open;
  // Whether a file that starts with `head` is of the format.
  bool (*recognise)(std::string_view head) = nullptr;
  Holds holds = Holds::kNumbers;
  bool by_lines = false;  // Each line on a pipe can be answered as it arrives.
  // The options that it takes.
  bool dataset = false;
  bool names = false;
  bool name_column = false;
};

// Text as strings, one a line.
[[nodiscard]] std::unique_ptr<Reader> open_lines(Source source, const ReadOptions& options);

// For a file without names, when the options ask for them.
[[noreturn]] void refuse_names(const std::string& file);
// For a file of several arrays, none of which is the `wanted` one, or of which none was asked for.
[[noreturn]] void refuse_dataset(const std::string& file, const std::string& wanted,
                                 std::span<const std::string> present);

}  // namespace rankcover
