// The four estimates of a data set's intrinsic dimension, and how they are shown.
#pragma once

#include "src/analysis/correlation.h"
#include "src/analysis/doubling.h"
#include "src/analysis/page.h"

namespace rankcover {

struct Dimensions {
  std::uint64_t rows = 0;
  std::size_t centres = 0;
  bool by_chords = false;
  // For each centre that has one.
  std::vector<double> expansions;
  std::vector<double> local;
  std::vector<DoublingScale> scales;
  Correlation correlation;
};

struct Estimate {
  std::string_view name;
  std::optional<double> value;
  Spread spread;
  std::string_view over;  // What the spread is taken over.
  bool at_least = false;  // There are too few rows for it to come out much higher.
};

[[nodiscard]] std::vector<Estimate> estimates_of(const Dimensions& dimensions);
[[nodiscard]] TextTable estimate_table(const Dimensions& dimensions);
// One sentence on what to expect of searches.
[[nodiscard]] std::string meaning_for_search(const Dimensions& dimensions);
// `about` says what was measured.
[[nodiscard]] std::string dimension_page(const Dimensions& dimensions, const std::string& file,
                                         const std::string& about);

}  // namespace rankcover
