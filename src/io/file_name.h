// Telling formats by name, in any letter case.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace rankcover {

[[nodiscard]] inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  return lower;
}

[[nodiscard]] inline bool has_extension(std::string_view name, std::string_view extension) {
  return lower_case(name).ends_with(extension);
}

}  // namespace rankcover
