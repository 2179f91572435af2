// Rows rounded to 8 or 16 bits a coordinate, with what the rounding cost.
#pragma once

#include <functional>
#include <vector>

#include "src/distance/frame.h"
#include "src/distance/kernels/byte_tiles.h"
#include "src/distance/space.h"

namespace rankcover {

struct Ranges {
  std::vector<float> low;
  std::vector<float> high;

  [[nodiscard]] float widest() const;
};

[[nodiscard]] Ranges measure_ranges(std::span<const Row> rows, std::size_t dimensions,
                                    const std::function<std::span<const float>(Row)>& values_of_row);

// Centres and rotates a row, so that all coordinates have a like range. Valid until this thread's next call.
struct Mixed {
  std::span<const float> values;
  float drift;  // How far float32 arithmetic may have moved it.
};
[[nodiscard]] Mixed mix_about(std::span<const float> centre, std::span<const float> values);

// Fetching a row costs more than the arithmetic.
[[nodiscard]] inline double scattered_row_cycles(std::size_t bytes) {
  return 30 + static_cast<double>(bytes) / 12;
}

// A code is `(value - origin) / step`, clamped and rounded.
struct ByteCoder {
  std::vector<float> origin;
  float step = 1;
  std::vector<float> centre;  // If not empty, values are first mixed about it.
  bool fine = false;          // 16 bits, clamped to a ball, rather than 8 bits in a box.
};

class CodedRows {
 public:
  struct Code {
    std::int32_t query_term;
    float rounding;  // The length lost to rounding.
    // The length lost before that. Clamping never moves rows apart, so lower bounds ignore it.
    float clamping;
  };

  CodedRows(ByteCoder coder, std::size_t rows);
  // All the points' coordinates. Rows of bytes that the coder leaves as they are serve as their own codes, so
  // the points outlive this.
  CodedRows(ByteCoder coder, const Points& points, const Frame& frame);
  // Room for queries, coded alike.
  [[nodiscard]] CodedRows for_queries(std::size_t count = kLanes) const { return {coder_, count}; }
  [[nodiscard]] ByteQueries make_queries() const;

  Code& set(std::size_t row, std::span<const float> values) {
    return code_into(row, values, bytes_.data() + row * stride_);
  }

  [[nodiscard]] const Code& code(std::size_t row) const { return codes_[row]; }
  [[nodiscard]] std::int32_t stored_term(std::size_t row) const { return stored_terms_[row]; }
  [[nodiscard]] const std::uint8_t* bytes(std::size_t row) const {
    return (borrowed_ != nullptr ? borrowed_ : bytes_.data()) + row * stride_;
  }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] std::size_t words() const { return (coder_.origin.size() * (fine() ? 2 : 1) + 3) / 4; }
  [[nodiscard]] bool fine() const { return coder_.fine; }
  void prefetch_stored(std::size_t row) const {
    fetch_early(&stored_terms_[row]);
    fetch_early(bytes(row));
  }
  void prefetch(std::size_t row) const {
    fetch_early(&codes_[row]);
    for (std::size_t at = 0; at < stride_; at += 64) fetch_early(bytes(row) + at);
  }
  // Keys from one of `queries`, which are coded alike, to some of these rows.
  void measure(const CodedRows& queries, std::size_t query, std::span<const Row> rows, float* keys,
               Work& work) const;
  void load_query(std::size_t row, ByteQueries& queries, std::size_t lane) const {
    set_byte_query(queries, lane, bytes(row), codes_[row].query_term);
  }

 private:
  Code& code_into(std::size_t row, std::span<const float> values, std::uint8_t* bytes);

  ByteCoder coder_;
  std::size_t stride_;
  const std::uint8_t* borrowed_ = nullptr;
  Buffer<std::uint8_t> bytes_;
  Buffer<Code> codes_;
  Buffer<std::int32_t> stored_terms_;
};

// Coded rows, transposed into tiles.
class CodeTiles {
 public:
  CodeTiles(const CodedRows& rows, const TileLayout& layout);

  [[nodiscard]] ByteTile tile(const TileLayout& layout, std::size_t tile) const {
    const std::size_t slot = layout.first_slot(tile);
    return {words_.data() + slot * words_per_row_, terms_.data() + slot, layout[tile].data(),
            layout[tile].size()};
  }

  void prefetch(const TileLayout& layout, std::size_t number) const {
    const ByteTile next = tile(layout, number);
    fetch_early(next.terms, next.size * sizeof(std::int32_t));
    fetch_early(next.words, round_up(next.size, kVector) * words_per_row_ * sizeof(std::uint32_t));
  }

 private:
  std::size_t words_per_row_;
  Buffer<std::uint32_t> words_;
  Buffer<std::int32_t> terms_;
};

}  // namespace rankcover
