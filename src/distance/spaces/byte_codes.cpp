#include "src/distance/spaces/byte_codes.h"

#include <cstring>
#include <mutex>

#include "src/core/parallel.h"
#include "src/distance/kernels/transforms.h"

namespace rankcover {

float Ranges::widest() const {
  float widest = 0;
  for (std::size_t i = 0; i < low.size(); ++i) widest = std::max(widest, high[i] - low[i]);
  return widest;
}

Ranges measure_ranges(std::span<const Row> rows, std::size_t dimensions,
                      const std::function<std::span<const float>(Row)>& values_of_row) {
  const Ranges empty{std::vector<float>(dimensions, kNoLimit), std::vector<float>(dimensions, -kNoLimit)};
  Ranges all = empty;
  std::mutex merging;
  parallel_ranges(rows.size(), 2048, [&](std::size_t begin, std::size_t end) {
    Ranges some = empty;
    for (std::size_t i = begin; i < end; ++i)
      extend_ranges(values_of_row(rows[i]), some.low.data(), some.high.data());
    const std::scoped_lock lock(merging);
    extend_ranges(some.low, all.low.data(), all.high.data());
    extend_ranges(some.high, all.low.data(), all.high.data());
  });
  return all;
}

Mixed mix_about(std::span<const float> centre, std::span<const float> values) {
  thread_local Buffer<float> storage;
  storage.resize(2 * values.size());
  const std::span<float> mixed(storage.data(), values.size());
  const float length = std::sqrt(subtract(values, centre.data(), mixed.data()));
  if (length > 0x1p60F) {
    std::ranges::fill(mixed, kNoLimit);
    return {mixed, kNoLimit};
  }
  mix(mixed, {storage.data() + values.size(), values.size()});
  // At most 14 rounds, of four roundings each.
  return {mixed, 0x1p-18F * length};
}

CodedRows::CodedRows(ByteCoder coder, std::size_t rows, std::size_t alignment)
    : coder_(std::move(coder)),
      stride_(round_up(coder_.origin.size(), alignment)),
      bytes_(rows * stride_ + kByteVector),
      codes_(rows),
      stored_terms_(rows) {}

ByteQueries CodedRows::make_queries() const {
  return {.words = words(), .key_unit = coder_.step * coder_.step, .operands = {}};
}

CodedRows::Code& CodedRows::set(std::size_t row, std::span<const float> values) {
  const Mixed mixed = coder_.centre.empty() ? Mixed{values, 0} : mix_about(coder_.centre, values);
  std::uint8_t* bytes = bytes_.data() + row * stride_;
  const Rounding rounding = round_to_codes(mixed.values, coder_.origin.data(), coder_.step, bytes);
  std::fill(bytes + values.size(), bytes + stride_, 0);
  // The sums of squares are float32, and so is each value's count of steps, which is at most 255.
  const float step = coder_.step * 1.002F;
  const float misplaced = 0x1p-14F * std::sqrt(static_cast<float>(values.size()));
  stored_terms_[row] = rounding.sum_of_squares - 256 * rounding.sum;
  return codes_[row] = {.query_term = rounding.sum_of_squares,

                        .rounding = (std::sqrt(rounding.squared_error) + misplaced) * step,
                        .clamping = std::sqrt(rounding.squared_clamping) * step + mixed.drift};
}

void CodedRows::measure(const CodedRows& queries, std::size_t query, std::span<const Row> rows, float* keys,
                        Work& work) const {
  work.add_pairs(rows.size(), scattered_row_cycles(stride_));
  byte_row_keys(queries.bytes(query), queries.code(query).query_term, coder_.step * coder_.step,
                {bytes_.data(), stride_, stored_terms_.data()}, rows, keys);
}

CodeTiles::CodeTiles(const CodedRows& rows, const TileLayout& layout)
    : words_per_row_(rows.words()), words_(layout.slots() * words_per_row_), terms_(layout.slots()) {
  parallel_ranges(layout.size(), 32, [&](std::size_t begin, std::size_t end) {
    const std::size_t words_per_row = words_per_row_;
    for (std::size_t tile = begin; tile < end; ++tile) {
      for (const Row row : layout[std::min(tile + 1, end - 1)]) rows.prefetch(row);
      const std::span<const Row> padded = layout.padded(tile);
      std::uint32_t* words = words_.data() + layout.first_slot(tile) * words_per_row;
      for (std::size_t place = 0; place < padded.size(); ++place) {
        terms_[layout.first_slot(tile) + place] = rows.stored_term(padded[place]);
        const std::uint8_t* bytes = rows.bytes(padded[place]);
        for (std::size_t word = 0; word < words_per_row; ++word) {
          std::memcpy(&words[word * padded.size() + place], bytes + 4 * word, 4);
        }
      }
    }
  });
}

}  // namespace rankcover
