// A name with parameters, as in "minkowski:p=3" or "cover:base=1.5,sketch=no".
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace rankcover {

class Spec {
 public:
  // Letter case is ignored.
  explicit Spec(std::string_view text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  // `known` lists the keys, separated by spaces.
  void allow_only(std::string_view known) const;
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  [[nodiscard]] std::optional<bool> flag(const std::string& key) const;

 private:
  std::string text_;
  std::string name_;
  std::map<std::string, std::string> parameters_;
};

}  // namespace rankcover
