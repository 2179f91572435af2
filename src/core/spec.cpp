#include "src/core/spec.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <sstream>

#include "src/core/error.h"

namespace rankcover {

Spec::Spec(std::string_view text) : text_(text) {
  std::ranges::transform(text_, text_.begin(), [](unsigned char c) { return std::tolower(c); });
  std::istringstream parts(text_);
  std::getline(parts, name_, ':');
  for (std::string part; std::getline(parts, part, ',');) {
    const std::size_t equals = part.find('=');
    if (equals == std::string::npos ||
        !parameters_.emplace(part.substr(0, equals), part.substr(equals + 1)).second) {
      throw InputError("'{}': write parameters as NAME:key=value,key=value, each key once", text);
    }
  }
}

void Spec::allow_only(std::string_view known) const {
  for (const auto& [key, value] : parameters_) {
    if (key.empty() || fmt::format(" {} ", known).find(fmt::format(" {} ", key)) == std::string::npos) {
      throw InputError("{} has no parameter '{}'; it takes: {}", name_, key, known.empty() ? "none" : known);
    }
  }
}

std::optional<double> Spec::number(const std::string& key) const {
  const auto found = parameters_.find(key);
  if (found == parameters_.end()) return std::nullopt;
  const std::string& text = found->second;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw InputError("{}: {} must be a number, not '{}'", name_, key, text);
  }
  return value;
}

std::optional<bool> Spec::flag(const std::string& key) const {
  const auto found = parameters_.find(key);
  if (found == parameters_.end()) return std::nullopt;
  if (found->second != "yes" && found->second != "no") {
    throw InputError("{}: {} must be yes or no, not '{}'", name_, key, found->second);
  }
  return found->second == "yes";
}

}  // namespace rankcover
