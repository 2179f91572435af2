#include "src/analysis/page.h"

#include <fmt/format.h>

#include <cmath>

namespace rankcover {
namespace {

constexpr std::string_view kPageStyle = R"(
:root { color-scheme: light dark; font: 16px/1.45 system-ui, sans-serif }
body { max-width: 62rem; margin: 0 auto; padding: 0 .75rem 2rem }
h1, p, pre, li { overflow-wrap: anywhere }
h1 { font-size: 1.45rem }
h2 { font-size: 1.2rem; margin-top: 2rem }
h3 { font-size: 1rem; margin: 0 0 .25rem }
pre { white-space: pre-wrap; padding: .6rem; background: #8882; border-radius: .3rem; font-size: .875rem }
.plots { display: grid; gap: 1.75rem 2.5rem; margin: 1.5rem 0;
         grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr)) }
figure { margin: 0; max-width: 32rem }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; list-style: none; margin: .25rem 0; padding: 0 }
.legend, figcaption, table { font-size: .875rem }
figcaption { opacity: .8 }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .5rem; border-bottom: 1px solid #8884; text-align: right; vertical-align: bottom }
td { white-space: nowrap }
@media (max-width: 30rem) { table { font-size: .8125rem } th, td { padding: .2rem .25rem } }
.words { text-align: left }
tr > :first-child { position: sticky; left: 0; background: Canvas }
)";

}  // namespace

std::string TextTable::plain() const {
  std::vector<std::size_t> widths(rows.front().size());
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += i < word_columns ? fmt::format("{:<{}}  ", row[i], widths[i])
                               : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string three_digits(double value) {
  if (!(value >= 1e-4 && value < 1e12)) return fmt::format("{:.3g}", value);
  return fmt::format("{:.{}f}", value, std::max(0, 2 - static_cast<int>(std::floor(std::log10(value)))));
}

void Page::add(std::string_view element, std::string_view text) {
  body_ += fmt::format("<{0}>{1}</{0}>\n", element, escape_html(text));
}

void Page::table(const TextTable& table) {
  body_ += "<div class=\"table\"><table>\n";
  for (const std::vector<std::string>& row : table.rows) {
    body_ += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      body_ += fmt::format("<{0}{1}>{2}</{0}>", &row == table.rows.data() ? "th" : "td",
                           i < table.word_columns ? " class=\"words\"" : "", escape_html(row[i]));
    }
    body_ += "</tr>\n";
  }
  body_ += "</table></div>\n";
}

void Page::plots(const std::vector<Plot>& plots) {
  body_ += "<div class=\"plots\">\n";
  for (const Plot& plot : plots) body_ += draw_plot(plot);
  body_ += "</div>\n";
}

std::string Page::html() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     escape_html(title_), kPageStyle, body_);
}

}  // namespace rankcover
