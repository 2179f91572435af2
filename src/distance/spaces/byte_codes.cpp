#include "src/distance/spaces/byte_codes.h"

#include <cstring>
#include <mutex>

#include "src/core/parallel.h"
#include "src/distance/kernels/transforms.h"

namespace rankcover {
namespace {

using RowPointers = std::array<const std::uint8_t*, kVector>;

// Writes word w of row i to `out[w * stride + i]`, four by four, so that whole cache lines are written at
// once.
void transpose_words(const RowPointers& rows, const RowPointers& upcoming, std::size_t words,
                     std::uint32_t* out, std::size_t stride) {
  using Four = std::uint32_t __attribute__((vector_size(16)));
  for (std::size_t word = 0; word < words; word += 4) {
    for (std::size_t first = 0; first < kVector; first += 4) {
      std::array<Four, 4> in;
      for (std::size_t i = 0; i < 4; ++i) std::memcpy(&in[i], rows[first + i] + 4 * word, sizeof(Four));
      fetch_early(upcoming[first + word / 4 % 4] + (word / kVector + 1) * 64);
      const Four low_01 = __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5);
      const Four low_23 = __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5);
      const Four high_01 = __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7);
      const Four high_23 = __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7);
      const std::array<Four, 4> columns{__builtin_shufflevector(low_01, low_23, 0, 1, 4, 5),
                                        __builtin_shufflevector(low_01, low_23, 2, 3, 6, 7),
                                        __builtin_shufflevector(high_01, high_23, 0, 1, 4, 5),
                                        __builtin_shufflevector(high_01, high_23, 2, 3, 6, 7)};
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        if (word + i < words) std::memcpy(out + (word + i) * stride + first, &columns[i], sizeof(Four));
      }
    }
  }
}

}  // namespace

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

CodedRows::CodedRows(ByteCoder coder, std::size_t rows)
    : coder_(std::move(coder)),
      stride_(4 * words()),
      bytes_(rows * stride_),
      codes_(rows),
      stored_terms_(rows) {}

CodedRows::CodedRows(ByteCoder coder, const Points& points, const Frame& frame)
    : CodedRows(std::move(coder), 0) {
  const bool unchanged = !fine() && coder_.step == 1 && coder_.centre.empty() &&
                         std::ranges::all_of(coder_.origin, [](float low) { return low == 0; });
  if (unchanged && frame.verbatim() && points.kind() == Kind::kBytes && points.columns() == stride_) {
    borrowed_ = values_of<std::uint8_t>(points.bytes()).data();
  } else {
    bytes_.resize(points.size() * stride_);
  }
  codes_.resize(points.size());
  stored_terms_.resize(points.size());
  parallel_ranges(points.size(), 1024, [&](std::size_t begin, std::size_t end) {
    Buffer<std::uint8_t> unused(stride_);
    for (std::size_t row = begin; row < end; ++row)
      code_into(row, frame.encode(points[row], Role::kStored).values,
                borrowed_ != nullptr ? unused.data() : &bytes_[row * stride_]);
  });
}

ByteQueries CodedRows::make_queries() const {
  return {.words = words(), .fine = fine(), .key_unit = coder_.step * coder_.step, .operands = {}};
}

CodedRows::Code& CodedRows::code_into(std::size_t row, std::span<const float> values, std::uint8_t* bytes) {
  const Mixed mixed = coder_.centre.empty() ? Mixed{values, 0} : mix_about(coder_.centre, values);
  std::fill_n(bytes + stride_ - 4, 4, 0);
  const Rounding rounding = fine() ? round_to_fine_codes(mixed.values, coder_.origin.data(), coder_.step,
                                                         kFineReach, reinterpret_cast<std::int16_t*>(bytes))
                                   : round_to_codes(mixed.values, coder_.origin.data(), coder_.step, bytes);
  // The sums of squares are float32, and so is each value's count of steps.
  const float step = coder_.step * 1.002F;
  const float misplaced =
      0x1p-22F * (fine() ? kFineReach : 256 * std::sqrt(static_cast<float>(values.size())));
  stored_terms_[row] = rounding.sum_of_squares - (fine() ? 0 : 256 * rounding.sum);
  return codes_[row] = {.query_term = rounding.sum_of_squares,
                        .rounding = (std::sqrt(rounding.squared_error) + misplaced) * step,
                        .clamping = std::sqrt(rounding.squared_clamping) * step + mixed.drift};
}

void CodedRows::measure(const CodedRows& queries, std::size_t query, std::span<const Row> rows, float* keys,
                        Work& work) const {
  work.add_pairs(rows.size(), scattered_row_cycles(stride_));
  byte_row_keys(queries.bytes(query), queries.code(query).query_term, coder_.step * coder_.step,
                {bytes(0), stride_, stored_terms_.data()}, rows, keys);
}

CodeTiles::CodeTiles(const CodedRows& rows, const TileLayout& layout)
    : words_per_row_(rows.words()), words_(layout.slots() * words_per_row_), terms_(layout.slots()) {
  parallel_ranges(layout.size(), 32, [&](std::size_t begin, std::size_t end) {
    for (std::size_t tile = begin; tile < end; ++tile) {
      const std::span<const Row> padded = layout.padded(tile);
      const std::size_t first = layout.first_slot(tile);
      for (std::size_t place = 0; place < padded.size(); place += kVector) {
        const bool last = place + kVector == padded.size();
        const Row* next = last ? layout.padded(std::min(tile + 1, end - 1)).data() : &padded[place + kVector];
        RowPointers now;
        RowPointers upcoming;
        for (std::size_t i = 0; i < kVector; ++i) {
          terms_[first + place + i] = rows.stored_term(padded[place + i]);
          now[i] = rows.bytes(padded[place + i]);
          upcoming[i] = rows.bytes(next[i]);
          rows.prefetch_stored(next[i]);
        }
        transpose_words(now, upcoming, words_per_row_, &words_[first * words_per_row_ + place],
                        padded.size());
      }
    }
  });
}

}  // namespace rankcover
