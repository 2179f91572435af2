#include "launch/shell_words.h"

#include <fmt/ranges.h>

namespace rankcover {
namespace {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+.,/:=").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + '\'';
}

}  // namespace

std::string shell_files(std::span<const std::filesystem::path> files) {
  std::vector<std::string> words;
  for (const std::filesystem::path& file : files) {
    const bool like_option = file != "-" && file.string().starts_with('-');
    words.push_back(shell_word((like_option ? "./" : "") + file.string()));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

std::string shell_options(const InputRequest& input, const SearchRequest& search) {
  std::string words;
  const auto add = [&](std::string_view option, const std::string& value) {
    if (!value.empty())
      words += fmt::format(" {}{}{}", option, value[0] == '-' ? '=' : ' ', shell_word(value));
  };
  const MetricOptions& metric = search.metric;
  add("--columns", input.columns);
  add("--dataset", input.dataset);
  add("--metric", metric.spec.text() == MetricOptions().spec.text() ? "" : metric.spec.text());
  add("--weights", fmt::format("{}", fmt::join(metric.weights, ",")));
  add("--box", fmt::format("{}", fmt::join(metric.box, ",")));
  add("--seed", search.seed == 0 ? "" : std::to_string(search.seed));
  return words + (metric.packed ? " --packed" : "") + (search.tfidf ? " --tfidf" : "");
}

}  // namespace rankcover
