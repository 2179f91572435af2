// Edit distances to a tile of short strings, each in one vector lane of 8 to 64 bits.
//
// Most pairs are dismissed by counting characters first: whatever the longer string cannot pair off with a
// character of the other costs an edit. Characters are counted in a few classes, which only weakens that
// bound.
#pragma once

#include <variant>

#include "src/distance/kernels/match_table.h"

namespace rankcover {

inline constexpr std::size_t kLongestShortRow = 64;
// Keeps every distance, and a bound above it, within a byte.
inline constexpr std::size_t kLongestShortQuery = 254;
inline constexpr std::size_t kCharacterClasses = 32;

struct ShortTile {
  ShortTile(const Points& strings, std::span<const Row> members);

  std::array<PerLane<std::uint8_t>, kCharacterClasses> class_counts{};
  PerLane<std::uint8_t> lengths{};
  std::uint8_t shortest = kLongestShortRow;
  std::uint8_t longest = 0;
  std::span<const Row> rows;
  std::variant<MatchTable<std::uint8_t>, MatchTable<std::uint16_t>, MatchTable<std::uint32_t>,
               MatchTable<std::uint64_t>>
      table;
};

struct ShortQueries {
  struct ClassCount {
    std::uint8_t character_class;
    std::uint8_t count;
  };

  void load(const Points& strings, std::span<const Row> rows);

  PerLane<Text> texts{};
  PerLane<std::uint8_t> lengths{};
  // Each lane lists the classes that it has, padded with zero counts so that all lanes take equally many
  // steps.
  PerLane<std::array<ClassCount, kCharacterClasses>> class_counts{};
  std::size_t most_classes = 0;
  LaneMask lanes = 0;  // Those that are short enough.
};

// Appends the rows within their limits, and returns the lanes that grew. `active` lies within the queries'
// lanes.
LaneMask scan_short_tile(const ShortTile& tile, const ShortQueries& queries, LaneMask active, Limits limits,
                         Shortlists& out);

}  // namespace rankcover
