#include "coordinator/analysis/propagation.h"

#include <atomic>

#include "coordinator/collectives.h"
#include "src/core/parallel.h"
#include "src/core/prefetch.h"

namespace rankcover {
namespace {

// Labels do not affect each other's scores, so they spread a few at a time, in bounded memory.
constexpr std::size_t kLabelsAtOnce = 16;

// Left to itself, g++ 12 adds the scores one at a time.
using ScorePair = double __attribute__((vector_size(2 * sizeof(double))));

template <std::size_t kWidth>
class Spreading {
 public:
  Spreading(Transport& transport, const Influence& influence, const PropagationRule& rule, Label first,
            std::span<LabelScore> best)
      : transport_(transport),
        influence_(influence),
        rule_(rule),
        first_(first),
        best_(best),
        scores_(best.size() + influence.imports, Scores{}) {
    for (std::size_t row = 0; row < best.size(); ++row) {
      const Label label = influence.labels[row];
      if (label != kNoLabel && label - first < kWidth) scores_[row][(label - first) / 2][label % 2] = 1;
    }
    next_ = scores_;
  }

  // Returns whether the scores have settled.
  bool step() {
    exchange();
    std::atomic<bool> moving = false;
    parallel_ranges(best_.size(), 8192, [&](std::size_t begin, std::size_t end) {
      if (influence_.weights.empty() ? update<false>(begin, end) : update<true>(begin, end)) moving = true;
    });
    std::swap(scores_, next_);
    return on_all_ranks(transport_, !moving);
  }

  void keep_best() const {
    for (std::size_t row = 0; row < best_.size(); ++row) {
      for (Label column = 0; column < kWidth; ++column) {
        const double value = score(scores_[row], column);
        if (value > best_[row].score) best_[row] = {first_ + column, value};
      }
    }
  }

 private:
  using Scores = std::array<ScorePair, kWidth / 2>;

  static double score(const Scores& scores, std::size_t column) { return scores[column / 2][column % 2]; }

  void exchange() {
    std::vector<Buffer<Scores>> parcels(transport_.size());
    for (std::size_t rank = 0; rank < parcels.size(); ++rank) {
      parcels[rank].resize(influence_.exports[rank].size());
      std::ranges::transform(influence_.exports[rank], parcels[rank].begin(),
                             [&](Row row) { return scores_[row]; });
    }
    Scores* out = scores_.data() + best_.size();
    for (const Buffer<Scores>& parcel : trade(transport_, std::move(parcels)))
      out = std::ranges::copy(parcel, out).out;
  }

  // Far from the labels all scores are below any tolerance, so a row's best must also have stopped growing in
  // proportion. Scores only ever rise.
  [[nodiscard]] bool moves(const Scores& before, const Scores& after) const {
    constexpr double kSettledGrowth = 1.001;
    double best_before = 0;
    double best_after = 0;
    for (std::size_t column = 0; column < kWidth; ++column) {
      if (score(after, column) - score(before, column) > rule_.tolerance) return true;
      best_before = std::max(best_before, score(before, column));
      best_after = std::max(best_after, score(after, column));
    }
    return best_after > kSettledGrowth * best_before;
  }

  // Returns whether any of these rows still moves.
  template <bool kWeighted>
  bool update(std::size_t begin, std::size_t end) {
    constexpr std::size_t kEdgesAhead = 32;
    // Subnormal numbers are very slow.
    constexpr double kLeastScore = 1e-280;
    const RowLists& sources = influence_.sources;
    const std::size_t last_edge = sources.items.size() - 1;
    bool moving = false;
    for (std::size_t row = begin; row < end; ++row) {
      Scores sums{};
      double total = 0;
      for (std::size_t edge = sources.starts[row]; edge < sources.starts[row + 1]; ++edge) {
        const double weight = kWeighted ? influence_.weights[edge] : 1;
        const Scores& source = scores_[sources.items[edge]];
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * source[i];
        fetch_early(&scores_[sources.items[std::min(edge + kEdgesAhead, last_edge)]]);
        total += weight;
      }
      if (total == 0) continue;
      const double factor = rule_.damping / total;
      for (std::size_t i = 0; i < sums.size(); ++i)
        next_[row][i] = (sums[i] < kLeastScore ? ScorePair{} : sums[i]) * factor;
      moving = moving || moves(scores_[row], next_[row]);
    }
    return moving;
  }

  Transport& transport_;
  const Influence& influence_;
  const PropagationRule& rule_;
  Label first_;
  std::span<LabelScore> best_;
  Buffer<Scores> scores_;
  Buffer<Scores> next_;
};

}  // namespace

Propagated propagate(Transport& transport, const Influence& influence, std::size_t labels,
                     const PropagationRule& rule, JobObserver& observer) {
  Propagated result{std::vector<LabelScore>(influence.ids.size())};
  const double expected = std::max(1.0, std::log(rule.tolerance) / std::log(rule.damping));
  for (Label first = 0; first < labels; first += kLabelsAtOnce) {
    const std::size_t count = std::min(kLabelsAtOnce, labels - first);
    const auto spread = [&]<std::size_t kWidth>() {
      Spreading<kWidth> spreading(transport, influence, rule, first, result.best);
      std::uint64_t iterations = 0;
      bool settled = false;
      for (; !settled && iterations < rule.most_iterations; ++iterations) {
        const double done = 1 - std::exp(-static_cast<double>(iterations) / expected);
        observer.progress("propagating",
                          (first + done * static_cast<double>(count)) / static_cast<double>(labels));
        settled = spreading.step();
      }
      spreading.keep_best();
      result.iterations = std::max(result.iterations, iterations);
      result.settled &= settled;
    };
    if (count <= 2) {
      spread.operator()<2>();
    } else if (count <= 8) {
      spread.operator()<8>();
    } else {
      spread.operator()<kLabelsAtOnce>();
    }
  }
  return result;
}

}  // namespace rankcover
