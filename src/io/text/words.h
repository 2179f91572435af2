// Small pieces of text: trimming, splitting, and reading them as numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rankcover {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Without spaces, tabs and no-break spaces at either end.
[[nodiscard]] std::string_view trimmed(std::string_view text);
// Removes and returns the next run of characters that are not separators.
std::optional<std::string_view> take_word(std::string_view& text, std::string_view separators = " \t");
// Quoted, shortened and made printable, for a message.
[[nodiscard]] std::string shown(std::string_view text);

// Appends the characters. False if the text is not UTF-8.
bool decode_utf8(std::string_view text, std::u32string& characters);
[[nodiscard]] bool is_utf8(std::string_view text);

// The whole text must be the number. NaN and infinity count as numbers.
[[nodiscard]] std::optional<std::uint64_t> parse_count(std::string_view text);
[[nodiscard]] std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

}  // namespace rankcover
