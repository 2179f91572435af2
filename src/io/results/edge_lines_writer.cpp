#include <array>
#include <cstring>
#include <limits>

#include "src/io/output/number_text.h"
#include "src/io/results/edge_lines.h"

namespace rankcover {
namespace {

// A number and the character after it. It is copied whole, which is faster than copying its length.
struct Field {
  static constexpr std::size_t kRoom = kLongestNumber + 1;

  template <class T>
  void set(T value, char after) {
    char* end = write_number(text.data(), value);
    *end++ = after;
    length = end - text.data();
  }
  void set_value(double value) { set(value + 0.0, '\n'); }  // -0 + 0 is 0.
  char* copy_to(char* out) const {
    std::memcpy(out, text.data(), kRoom);
    return out + length;
  }

  std::array<char, kRoom> text{};
  std::ptrdiff_t length = 0;
};

}  // namespace

void encode_edge_lines(const GraphBatch& batch, const EdgeDialect& dialect, Bytes& out) {
  const char separator = dialect.separator;
  const Id first_id = dialect.first_id;
  // Pages of the generous buffer that stay untouched cost nothing.
  out.clear();
  out.resize(batch.lists.neighbors.size() * 3 * Field::kRoom);
  char* const begin = reinterpret_cast<char*>(out.data());
  char* at = begin;
  Field source;
  Field value;
  double last_value = std::numeric_limits<double>::quiet_NaN();
  for (std::size_t row = 0; row < batch.lists.size(); ++row) {
    source.set(first_id + batch.first_row + row, separator);
    for (const Neighbor& neighbor : batch.lists[row]) {
      // Ties are common in integer data, and formatting a double is the dearest step.
      if (neighbor.distance != last_value) value.set_value(neighbor.distance);
      last_value = neighbor.distance;
      at = write_number(source.copy_to(at), first_id + neighbor.id);
      *at++ = separator;
      at = value.copy_to(at);
    }
  }
  out.resize(static_cast<std::size_t>(at - begin));
}

void encode_named_edge_lines(const GraphBatch& batch, char separator, const SpellName& spell, Bytes& out) {
  std::string text;
  std::string source;
  Field value;
  std::size_t next_name = batch.lists.size();
  for (std::size_t row = 0; row < batch.lists.size(); ++row) {
    source.clear();
    spell(batch.names[row], source);
    source += separator;
    for (const Neighbor& neighbor : batch.lists[row]) {
      text += source;
      spell(batch.names[next_name++], text);
      text += separator;
      value.set_value(neighbor.distance);
      text.append(value.text.data(), static_cast<std::size_t>(value.length));
    }
  }
  out.resize(text.size());
  std::ranges::copy(std::as_bytes(std::span(text)), out.data());
}

}  // namespace rankcover
