#include <array>
#include <bit>
#include <cstring>

#include "src/io/output/number_text.h"
#include "src/io/results/edge_lines.h"

namespace rankcover {
namespace {

// The text of a number. It is copied whole, which is faster than copying its length.
struct Field {
  static constexpr std::size_t kRoom = kLongestNumber + 1;

  template <class T>
  void set(T value) {
    length = static_cast<std::uint8_t>(write_number(text.data(), value) - text.data());
  }
  char* copy_to(char* out, char after) const {
    std::memcpy(out, text.data(), text.size());
    out[length] = after;
    return out + length + 1;
  }

  std::array<char, kLongestNumber> text{};
  std::uint8_t length = 0;
};

// Spelling a double is the dearest step. The distances between rows of whole numbers, bits or strings repeat.
class RecentValues {
 public:
  const Field& spell(double value) {
    value += 0.0;  // -0 becomes 0.
    auto& [known, field] = entries_[std::bit_cast<std::uint64_t>(value) * 0x9E3779B97F4A7C15 >> (64 - kBits)];
    if (known != value || field.length == 0) field.set(known = value);
    return field;
  }

 private:
  static constexpr int kBits = 14;

  std::vector<std::pair<double, Field>> entries_{std::size_t{1} << kBits};
};

RecentValues& recent_values() {
  thread_local RecentValues values;
  return values;
}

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
  RecentValues& values = recent_values();
  for (std::size_t row = 0; row < batch.lists.size(); ++row) {
    source.set(first_id + batch.first_row + row);
    for (const Neighbor& neighbor : batch.lists[row]) {
      at = write_number(source.copy_to(at, separator), first_id + neighbor.id);
      *at++ = separator;
      at = values.spell(neighbor.distance).copy_to(at, '\n');
    }
  }
  out.resize(static_cast<std::size_t>(at - begin));
}

void encode_named_edge_lines(const GraphBatch& batch, char separator, const SpellName& spell, Bytes& out) {
  std::string text;
  std::string source;
  RecentValues& values = recent_values();
  std::size_t next_name = batch.lists.size();
  for (std::size_t row = 0; row < batch.lists.size(); ++row) {
    source.clear();
    spell(batch.names[row], source);
    source += separator;
    for (const Neighbor& neighbor : batch.lists[row]) {
      text += source;
      spell(batch.names[next_name++], text);
      text += separator;
      const Field& value = values.spell(neighbor.distance);
      text.append(value.text.data(), value.length) += '\n';
    }
  }
  out.resize(text.size());
  std::ranges::copy(std::as_bytes(std::span(text)), out.data());
}

}  // namespace rankcover
