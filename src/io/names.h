// The names of rows, end to end.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rankcover {

// A name is any bytes, as the input has them.
class Names {
 public:
  [[nodiscard]] std::size_t size() const { return offsets_.size() - 1; }
  [[nodiscard]] std::string_view operator[](std::size_t i) const {
    return std::string_view(text_).substr(offsets_[i], offsets_[i + 1] - offsets_[i]);
  }
  void push_back(std::string_view name) {
    text_ += name;
    offsets_.push_back(text_.size());
  }
  void append(const Names& other) {
    for (std::size_t i = 0; i < other.size(); ++i) push_back(other[i]);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(text_, offsets_);
  }

 private:
  std::string text_;
  std::vector<std::uint64_t> offsets_{0};
};

}  // namespace rankcover
