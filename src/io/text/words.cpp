#include "src/io/text/words.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cwchar>
#include <locale>

namespace rankcover {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

std::optional<std::string_view> take_word(std::string_view& text, std::string_view separators) {
  const auto separates = [&](char c) { return std::ranges::find(separators, c) != separators.end(); };
  const auto* begin = std::ranges::find_if_not(text, separates);
  const auto* end = std::find_if(begin, text.end(), separates);
  text = {end, text.end()};
  if (begin == end) return std::nullopt;
  return std::string_view(begin, end);
}

std::string shown(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 40);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80)
    --length;  // Whole characters only.
  std::string start(text.substr(0, length));
  std::ranges::replace_if(
      start, [](unsigned char c) { return c < ' '; }, '?');
  return '"' + start + (length < text.size() ? "...\"" : "\"");
}

bool decode_utf8(std::string_view text, std::u32string& characters) {
  static const auto& decoder =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::size_t start = characters.size();
  characters.resize(start + text.size());
  const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* read = bytes;
  char32_t* written = nullptr;
  std::mbstate_t state{};
  decoder.in(state, bytes, bytes + text.size(), read, characters.data() + start,
             characters.data() + characters.size(), written);
  characters.resize(static_cast<std::size_t>(written - characters.data()));
  return read == bytes + text.size();
}

bool is_utf8(std::string_view text) {
  std::u32string characters;
  return decode_utf8(text, characters);
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return count;
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  constexpr std::string_view kTypesetMinus = "\xE2\x88\x92";
  const bool negated = text.starts_with(kTypesetMinus);
  if (negated || text.starts_with('+')) {
    text.remove_prefix(negated ? kTypesetMinus.size() : 1);
    if (text.starts_with('-')) return std::nullopt;
  }
  double value = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      text.begin(), text.end(), value,
      fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  // Out of range, the value is the nearest one: zero or infinity.
  if (error == std::errc::invalid_argument || end != text.end()) return std::nullopt;
  return negated ? -value : value;
}

}  // namespace rankcover
