#include "src/distance/kernels/long_edits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/long_edits.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/edit_step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {

// A path of at most `band` edits strays no further than that from the diagonal, so only those words are
// advanced. The others stand for paths along the band's edge, which are real if not the shortest.
void banded_distances(const MatchTable<std::uint64_t>& table, Text query, std::size_t band,
                      std::uint64_t* out) {
  using Column = EditColumn<std::uint64_t>;
  constexpr auto kTag = Column::kTag;
  constexpr std::size_t kRows = StringStrip::kRows;
  constexpr std::size_t kStep = hn::MaxLanes(kTag);
  constexpr std::size_t kVectors = kRows / kStep;

  thread_local Buffer<std::uint64_t> storage;
  const std::size_t words = table.words();
  storage.assign(2 * words * kRows, 0);
  std::uint64_t* const rises = storage.data();
  std::uint64_t* const falls = rises + words * kRows;
  std::fill(rises, falls, ~std::uint64_t{0});
  const auto load = [&](std::size_t at) HWY_ATTR {
    return Column{hn::Load(kTag, rises + at), hn::Load(kTag, falls + at)};
  };

  for (std::size_t i = 0; i < query.size(); ++i) {
    const std::uint64_t* matches = table.matches(query[i]);
    Column::Carry carries[kVectors];  // NOLINT(modernize-avoid-c-arrays): g++ would spill a std::array.
#pragma GCC unroll 4
    for (Column::Carry& carry : carries) carry = Column::top_edge();
    const std::size_t end = std::min(words, (i + band) / 64 + 1);
    for (std::size_t word = (i - std::min(i, band)) / 64; word < end; ++word) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        const std::size_t at = word * kRows + v * kStep;
        Column column = load(at);
        carries[v] = column.advance(hn::Load(kTag, matches + at), carries[v]);
        hn::Store(column.rises, kTag, rises + at);
        hn::Store(column.falls, kTag, falls + at);
      }
    }
  }

  for (std::size_t place = 0; place < kRows; place += kStep) {
    auto distances = hn::Set(kTag, query.size());
    for (std::size_t at = place; at < words * kRows; at += kRows) {
      distances += load(at).climb(hn::Load(kTag, table.occupied() + at));
    }
    hn::StoreU(distances, kTag, out + place);
  }
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(banded_distances);

StringStrip::Distances StringStrip::distances(Text query, float limit) const {
  const auto band = static_cast<std::size_t>(std::clamp(limit, 0.0F, 0x1p62F));
  Distances result;
  HWY_DYNAMIC_DISPATCH(banded_distances)(table_, query, band, result.data());
  return result;
}

}  // namespace rankcover
#endif
