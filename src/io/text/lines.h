// Lines that end in LF, CRLF or CR.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace rankcover {

class Lines {
 public:
  explicit Lines(std::string_view text) : text_(text), feed_(find('\n')), return_(find('\r')) {}

  // The next line, without its end.
  std::optional<std::string_view> next() {
    if (at_ == text_.size()) return std::nullopt;
    // Both places are remembered, or a file without one of the two characters would take quadratic time.
    if (feed_ < at_) feed_ = find('\n');
    if (return_ < at_) return_ = find('\r');
    const std::size_t end = std::min(feed_, return_);
    const std::string_view line = text_.substr(at_, end - at_);
    at_ = std::min(text_.size(), (feed_ == end + 1 ? feed_ : end) + 1);
    return line;
  }
  // Where the next line starts.
  [[nodiscard]] std::size_t offset() const { return at_; }

 private:
  [[nodiscard]] std::size_t find(char c) const { return std::min(text_.find(c, at_), text_.size()); }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t feed_;
  std::size_t return_;
};

// Whether a line starts between these two characters.
[[nodiscard]] constexpr bool starts_line(char before, char at) {
  return before == '\n' || (before == '\r' && at != '\n');
}

[[nodiscard]] inline std::uint64_t count_line_starts(std::string_view text) {
  std::uint64_t count = 0;
  for (std::size_t at = 1; at < text.size(); ++at) count += starts_line(text[at - 1], text[at]) ? 1 : 0;
  return count;
}

}  // namespace rankcover
