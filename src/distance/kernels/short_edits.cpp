#include "src/distance/kernels/short_edits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/short_edits.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/edit_step-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

constexpr hn::ScalableTag<std::uint8_t> kB;
constexpr std::size_t kByteWidth = hn::MaxLanes(kB);
constexpr std::size_t kByteVectors = kTileRows / kByteWidth;

template <class Tag>
HWY_INLINE LaneMask bits_of(Tag tag, hn::Mask<Tag> mask) {
  LaneMask bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// For each limit, the least distance that is not wanted.
HWY_INLINE PerLane<std::uint8_t> ceilings_of(const float* limits, std::size_t count) {
  PerLane<std::uint8_t> ceilings{};
  for (std::size_t i = 0; limits != nullptr && i < count; i += kWidth) {
    const Floats capped = hn::Min(hn::Load(kF, limits + i), hn::Set(kF, kLongestShortQuery));
    const Ints whole = hn::IfThenElseZero(hn::RebindMask(kI, capped >= hn::Zero(kF)),
                                          hn::ConvertTo(kI, capped) + hn::Set(kI, 1));
    const hn::Rebind<std::uint8_t, IntTag> bytes;
    hn::StoreU(hn::DemoteTo(bytes, whole), bytes, ceilings.data() + i);
  }
  return ceilings;
}

template <class Word>
class ShortScan {
 public:
  HWY_INLINE ShortScan(const ShortTile& tile, const MatchTable<Word>& table, const ShortQueries& queries,
                       Limits limits, Shortlists& out)
      : lane_ceilings_(ceilings_of(limits.lanes, kLanes)),
        row_ceilings_(ceilings_of(limits.rows, tile.rows.size())),
        tile_(tile),
        table_(table),
        queries_(queries),
        out_(out) {}

  HWY_INLINE LaneMask run(LaneMask active) {
    active &= lanes_near_in_length();
    std::size_t count = 0;
    while (active != 0) {
      const std::size_t lane = pop_lane(active);
      const LaneMask places = places_near_in_counts(lane);
#pragma GCC unroll 4
      for (std::size_t first = 0; first < kTileRows; first += kStep) {
        jobs_[count] = {static_cast<std::uint8_t>(lane), static_cast<std::uint8_t>(first)};
        count += static_cast<std::size_t>(((places >> first) & first_lanes(kStep)) != 0);
      }
    }
    if (count == 0) return 0;
    std::ranges::copy(row_ceilings_, wide_row_ceilings_.begin());
    for (std::size_t job = 0; job < count;) {
      const bool together = job + kTogether <= count && equally_long(job);
      together ? compare<kTogether>(job) : compare<1>(job);
      job += together ? kTogether : 1;
    }
    return grown_;
  }

 private:
  using Column = EditColumn<Word>;
  static constexpr auto kTag = Column::kTag;
  static constexpr std::size_t kStep = hn::MaxLanes(kTag);
  // Each step waits for the one before, so several comparisons run side by side.
  static constexpr std::size_t kTogether = 4;

  // One query against one vector of rows.
  struct Job {
    std::uint8_t lane;
    std::uint8_t first_place;
  };

  [[nodiscard]] HWY_INLINE LaneMask lanes_near_in_length() const {
    std::uint8_t highest = 0;
    for (const std::uint8_t ceiling : row_ceilings_) highest = std::max(highest, ceiling);
    LaneMask near = 0;
    for (std::size_t lane = 0; lane < kLanes; lane += kByteWidth) {
      const auto lengths = hn::Load(kB, queries_.lengths.data() + lane);
      const auto gaps = hn::Or(hn::SaturatedSub(hn::Set(kB, tile_.shortest), lengths),
                               hn::SaturatedSub(lengths, hn::Set(kB, tile_.longest)));
      near |= bits_of(kB, gaps < hn::Max(hn::Load(kB, lane_ceilings_.data() + lane), hn::Set(kB, highest)))
              << lane;
    }
    return near;
  }

  [[nodiscard]] HWY_INLINE LaneMask places_near_in_counts(std::size_t lane) const {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): g++ would spill a std::array.
    hn::Vec<decltype(kB)> unpaired[kByteVectors];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kByteVectors; ++v) {
      unpaired[v] =
          hn::Max(hn::Set(kB, queries_.lengths[lane]), hn::Load(kB, tile_.lengths.data() + v * kByteWidth));
    }
    for (const auto& [character_class, count] :
         std::span(queries_.class_counts[lane]).first(queries_.most_classes)) {
      const std::uint8_t* counts = tile_.class_counts[character_class].data();
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kByteVectors; ++v) {
        unpaired[v] -= hn::Min(hn::Set(kB, count), hn::Load(kB, counts + v * kByteWidth));
      }
    }
    LaneMask near = 0;
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kByteVectors; ++v) {
      const auto ceilings =
          hn::Max(hn::Set(kB, lane_ceilings_[lane]), hn::Load(kB, row_ceilings_.data() + v * kByteWidth));
      near |= bits_of(kB, unpaired[v] < ceilings) << (v * kByteWidth);
    }
    return near & first_lanes(tile_.rows.size());
  }

  [[nodiscard]] HWY_INLINE bool equally_long(std::size_t first_job) const {
    int differences = 0;
    for (std::size_t j = 1; j < kTogether; ++j) {
      differences |= queries_.lengths[jobs_[first_job].lane] ^ queries_.lengths[jobs_[first_job + j].lane];
    }
    return differences == 0;
  }

  template <std::size_t kJobs>
  HWY_INLINE void compare(std::size_t first_job) {
    const Job* jobs = jobs_.data() + first_job;
    const std::uint8_t length = queries_.lengths[jobs[0].lane];
    Column columns[kJobs];  // NOLINT(modernize-avoid-c-arrays): g++ would spill a std::array.
#pragma GCC unroll 4
    for (Column& column : columns) column = Column::first();
    for (std::size_t i = 0; i < length; ++i) {
#pragma GCC unroll 4
      for (std::size_t j = 0; j < kJobs; ++j) {
        const Word* matches = table_.matches(queries_.texts[jobs[j].lane][i]);
        columns[j].advance(hn::Load(kTag, matches + jobs[j].first_place), Column::top_edge());
      }
    }
#pragma GCC unroll 4
    for (std::size_t j = 0; j < kJobs; ++j) {
      append(jobs[j], hn::Set(kTag, length) +
                          columns[j].climb(hn::Load(kTag, table_.occupied() + jobs[j].first_place)));
    }
  }

  HWY_INLINE void append(Job job, typename Column::Bits distances) {
    const auto ceilings = hn::Max(hn::Set(kTag, lane_ceilings_[job.lane]),
                                  hn::Load(kTag, wide_row_ceilings_.data() + job.first_place));
    LaneMask kept = bits_of(kTag, distances < ceilings) & (first_lanes(tile_.rows.size()) >> job.first_place);
    if (HWY_LIKELY(kept == 0)) return;
    grown_ |= lane_bit(job.lane);
    HWY_ALIGN std::array<Word, kStep> values;
    hn::Store(distances, kTag, values.data());
    while (kept != 0) {
      const std::size_t place = pop_lane(kept);
      out_.push_back(job.lane, static_cast<float>(values[place]), tile_.rows[job.first_place + place]);
    }
  }

  const PerLane<std::uint8_t> lane_ceilings_;
  const PerLane<std::uint8_t> row_ceilings_;
  PerLane<Word> wide_row_ceilings_;
  std::array<Job, kLanes * kTileRows / kStep> jobs_;
  const ShortTile& tile_;
  const MatchTable<Word>& table_;
  const ShortQueries& queries_;
  Shortlists& out_;
  LaneMask grown_ = 0;
};

}  // namespace

LaneMask scan_short(const ShortTile& tile, const ShortQueries& queries, LaneMask active, Limits limits,
                    Shortlists& out) {
  const auto scan = [&]<class Word>(const MatchTable<Word>& table)
                        HWY_ATTR { return ShortScan<Word>(tile, table, queries, limits, out).run(active); };
  return std::visit(scan, tile.table);
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {
namespace {

using ClassCounts = std::array<std::uint8_t, kCharacterClasses>;

// An alphabet is a run of code points, so its letters fall in different classes.
ClassCounts count_classes(Text text) {
  ClassCounts counts{};
  for (const char32_t character : text) ++counts[character % kCharacterClasses];
  return counts;
}

template <class Word>
MatchTable<Word> whole_vectors_table(const Points& strings, std::span<const Row> rows) {
  return {strings, rows, round_up(rows.size(), kVector * sizeof(float) / sizeof(Word))};
}

}  // namespace

ShortTile::ShortTile(const Points& strings, std::span<const Row> members) : rows(members) {
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const Text text = strings.row<char32_t>(rows[place]);
    lengths[place] = static_cast<std::uint8_t>(text.size());
    shortest = std::min(shortest, lengths[place]);
    longest = std::max(longest, lengths[place]);
    const ClassCounts counts = count_classes(text);
    for (std::size_t i = 0; i < kCharacterClasses; ++i) class_counts[i][place] = counts[i];
  }
  if (longest <= 8) {
    table = whole_vectors_table<std::uint8_t>(strings, rows);
  } else if (longest <= 16) {
    table = whole_vectors_table<std::uint16_t>(strings, rows);
  } else if (longest <= 32) {
    table = whole_vectors_table<std::uint32_t>(strings, rows);
  } else {
    table = whole_vectors_table<std::uint64_t>(strings, rows);
  }
}

void ShortQueries::load(const Points& strings, std::span<const Row> rows) {
  lanes = 0;
  most_classes = 0;
  for (std::size_t lane = 0; lane < rows.size(); ++lane) {
    texts[lane] = strings.row<char32_t>(rows[lane]);
    if (texts[lane].size() > kLongestShortQuery) continue;
    lanes |= lane_bit(lane);
    lengths[lane] = static_cast<std::uint8_t>(texts[lane].size());
    class_counts[lane] = {};
    const ClassCounts counts = count_classes(texts[lane]);
    std::size_t listed = 0;
    for (std::size_t i = 0; i < kCharacterClasses; ++i) {
      if (counts[i] != 0) class_counts[lane][listed++] = {static_cast<std::uint8_t>(i), counts[i]};
    }
    most_classes = std::max(most_classes, listed);
  }
}

HWY_EXPORT(scan_short);

LaneMask scan_short_tile(const ShortTile& tile, const ShortQueries& queries, LaneMask active, Limits limits,
                         Shortlists& out) {
  return HWY_DYNAMIC_DISPATCH(scan_short)(tile, queries, active, limits, out);
}

}  // namespace rankcover
#endif
