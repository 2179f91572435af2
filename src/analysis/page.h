// A report as one HTML file that needs no other, and its tables as plain text.
#pragma once

#include "src/analysis/plot.h"

namespace rankcover {

// The first row is the header. The first columns hold words, and the rest figures.
struct TextTable {
  std::size_t word_columns = 1;
  std::vector<std::vector<std::string>> rows;

  // In aligned columns, for a terminal.
  [[nodiscard]] std::string plain() const;
};

// Three significant digits, with no exponent in the usual range.
[[nodiscard]] std::string three_digits(double value);

// Whatever it is given stays text.
class Page {
 public:
  explicit Page(std::string title) : title_(std::move(title)) {}

  void heading(std::string_view text) { add("h2", text); }
  void paragraph(std::string_view text) { add("p", text); }
  void command(std::string_view text) { add("pre", text); }
  void table(const TextTable& table);
  void plots(const std::vector<Plot>& plots);

  [[nodiscard]] std::string html() const;

 private:
  void add(std::string_view element, std::string_view text);

  std::string title_;
  std::string body_;
};

}  // namespace rankcover
