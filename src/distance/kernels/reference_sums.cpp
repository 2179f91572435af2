#include "src/distance/kernels/reference_sums.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/distance/kernels/reference_sums.cpp"
#include <hwy/foreach_target.h>

#include "src/distance/kernels/common-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rankcover::HWY_NAMESPACE {
namespace {

constexpr std::size_t kPartials = 8;
using WideTag = hn::CappedTag<double, kPartials>;
using SingleTag = hn::CappedTag<double, 1>;

template <class Tag, class T>
HWY_INLINE hn::Vec<Tag> load_doubles(Tag tag, const T* values) {
  if constexpr (hn::MaxLanes(Tag()) == 1) {
    return hn::Set(tag, static_cast<double>(*values));
  } else if constexpr (std::is_same_v<T, double>) {
    return hn::LoadU(tag, values);
  } else if constexpr (std::is_same_v<T, float>) {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>(), values));
  } else {
    return hn::PromoteTo(
        tag, hn::PromoteTo(hn::Rebind<std::int32_t, Tag>(), hn::LoadU(hn::Rebind<T, Tag>(), values)));
  }
}

// Folds the `kSums` values that `terms(tag, column)` gives, in the fixed order.
template <std::size_t kSums, bool kLargest, class Terms>
HWY_INLINE std::array<double, kSums> fold(std::size_t columns, const Terms& terms) {
  constexpr WideTag kWide;
  constexpr std::size_t kStep = hn::MaxLanes(kWide);
  const auto join = [](double total, double term) { return kLargest ? std::max(total, term) : total + term; };
  std::array<double, kSums> totals{};
  std::size_t column = 0;
  if (columns >= kPartials) {
    std::array<std::array<hn::Vec<WideTag>, kSums>, kPartials / kStep> partials;
    for (auto& some : partials) {
      for (auto& partial : some) partial = hn::Zero(kWide);
    }
    for (; column + kPartials <= columns; column += kPartials) {
#pragma GCC unroll 8
      for (std::size_t p = 0; p < kPartials / kStep; ++p) {
        const auto some = terms(kWide, column + p * kStep);
#pragma GCC unroll 8
        for (std::size_t s = 0; s < kSums; ++s) {
          partials[p][s] = kLargest ? hn::Max(partials[p][s], some[s]) : partials[p][s] + some[s];
        }
      }
    }
#pragma GCC unroll 8
    for (std::size_t s = 0; s < kSums; ++s) {
      HWY_ALIGN std::array<double, kPartials> lanes;
      for (std::size_t p = 0; p < kPartials / kStep; ++p) hn::Store(partials[p][s], kWide, &lanes[p * kStep]);
      for (const double lane : lanes) totals[s] = join(totals[s], lane);
    }
  }
  for (; column < columns; ++column) {
    const auto some = terms(SingleTag(), column);
#pragma GCC unroll 8
    for (std::size_t s = 0; s < kSums; ++s) totals[s] = join(totals[s], hn::GetLane(some[s]));
  }
  return totals;
}

// Folds the `kSums` values that `terms(tag, column, stored)` gives for each of the rows, and passes them to
// `take(i, sums)`. Each sum is a chain of additions and each row a stream from memory, so several go at once.
template <std::size_t kSums, bool kLargest, class T, class Terms, class Take>
HWY_INLINE void fold_rows(const Points& points, std::span<const Row> rows, const Terms& terms,
                          const Take& take) {
  static_assert(kSums <= 2);
  // As many as leave their partial sums in registers.
  constexpr std::size_t kTogether = (hn::MaxLanes(WideTag()) + 1) / 2;
  const auto clamped = [&](std::size_t i) { return std::min(i, rows.size() - 1); };
  for (std::size_t first = 0; first < rows.size(); first += kTogether) {
    std::array<const T*, 2 * kTogether> stored;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 2 * kTogether; ++i)
      stored[i] = points.row<T>(rows[clamped(first + i)]).data();
    const auto sums =
        fold<kTogether * kSums, kLargest>(points.columns(), [&](auto tag, std::size_t at) HWY_ATTR {
          std::array<hn::Vec<decltype(tag)>, kTogether * kSums> all;
#pragma GCC unroll 4
          for (std::size_t i = 0; i < kTogether; ++i) {
            if (hn::MaxLanes(tag) > 1) __builtin_prefetch(stored[kTogether + i] + at);
            const auto some = terms(tag, at, load_doubles(tag, stored[i] + at));
            all[i * kSums] = some.front();
            all[i * kSums + kSums - 1] = some.back();
          }
          return all;
        });
    // Past the end, the last row is repeated.
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kTogether; ++i) take(clamped(first + i), &sums[i * kSums]);
  }
}

template <Norm kNorm, bool kPlain, class T>
void sum_differences(const ColumnRules& rules, const T* query, const Points& points,
                     std::span<const Row> rows, double* out) {
  const auto terms = [&](auto tag, std::size_t at, auto stored) HWY_ATTR {
    auto term = load_doubles(tag, query + at) - stored;
    if (!kPlain || kNorm != Norm::kSquares) term = hn::Abs(term);
    if (!kPlain && !rules.periods.empty()) term = hn::Min(term, load_doubles(tag, &rules.periods[at]) - term);
    if (kNorm == Norm::kSquares) term = term * term;
    if (!kPlain && !rules.weights.empty()) term = term * load_doubles(tag, &rules.weights[at]);
    return std::array{term};
  };
  fold_rows<1, kNorm == Norm::kMax, T>(points, rows, terms,
                                       [&](std::size_t i, const double* sums) { out[i] = sums[0]; });
}

// The same for points in a plane or in space, which are too short for the loops above to pay.
template <std::size_t kColumns, class T>
void sum_few_squares(const T* query, const Points& points, std::span<const Row> rows, double* out) {
  std::array<double, kColumns> own;
  std::copy_n(query, kColumns, own.begin());
  const T* values = values_of<T>(points.bytes()).data();
  for (const Row row : rows) {
    double sum = 0;
#pragma GCC unroll 4
    for (std::size_t column = 0; column < kColumns; ++column) {
      const double difference = own[column] - static_cast<double>(values[row * kColumns + column]);
      sum += difference * difference;
    }
    *out++ = sum;
  }
}

template <bool kDiagonals>
HWY_INLINE Products sum_products(Kind kind, std::span<const double> weights, RowBytes first, RowBytes second,
                                 double first_scale, double second_scale) {
  return visit_dense(kind, [&]<class T>(T) HWY_ATTR {
    const auto sums = fold<3, false>(first.size() / sizeof(T), [&](auto tag, std::size_t at) HWY_ATTR {
      const auto x = load_doubles(tag, values_of<T>(first).data() + at) * hn::Set(tag, first_scale);
      const auto y = load_doubles(tag, values_of<T>(second).data() + at) * hn::Set(tag, second_scale);
      const auto a = kDiagonals ? x - y : x;
      const auto b = kDiagonals ? x + y : y;
      if (weights.empty()) return std::array{a * a, b * b, a * b};
      const auto weight = load_doubles(tag, &weights[at]);
      return std::array{a * a * weight, b * b * weight, a * b * weight};
    });
    return Products{sums[0], sums[1], sums[2]};
  });
}

}  // namespace

void differences(Norm norm, const ColumnRules& rules, RowBytes query, const Points& points,
                 std::span<const Row> rows, double* sums) {
  visit_dense(points.kind(), [&]<class T>(T) HWY_ATTR {
    const bool plain = rules.weights.empty() && rules.periods.empty();
    if (plain && norm == Norm::kSquares) {
      if (points.columns() == 2) return sum_few_squares<2>(values_of<T>(query).data(), points, rows, sums);
      if (points.columns() == 3) return sum_few_squares<3>(values_of<T>(query).data(), points, rows, sums);
    }
    const auto run = [&]<Norm kNorm>() HWY_ATTR {
      if (plain) {
        sum_differences<kNorm, true>(rules, values_of<T>(query).data(), points, rows, sums);
      } else {
        sum_differences<kNorm, false>(rules, values_of<T>(query).data(), points, rows, sums);
      }
    };
    if (norm == Norm::kSquares) return run.template operator()<Norm::kSquares>();
    if (norm == Norm::kSum) return run.template operator()<Norm::kSum>();
    return run.template operator()<Norm::kMax>();
  });
}

Products products(Kind kind, std::span<const double> weights, RowBytes first, RowBytes second,
                  double first_scale, double second_scale) {
  return sum_products<false>(kind, weights, first, second, first_scale, second_scale);
}

void row_products(std::span<const double> weights, RowBytes query, const Points& points,
                  std::span<const Row> rows, Products* out) {
  const double squares = products(points.kind(), weights, query, query, 1, 1).cross;
  visit_dense(points.kind(), [&]<class T>(T) HWY_ATTR {
    const auto terms = [&](auto tag, std::size_t at, auto stored) HWY_ATTR {
      const auto own = load_doubles(tag, values_of<T>(query).data() + at);
      if (weights.empty()) return std::array{stored * stored, own * stored};
      const auto weight = load_doubles(tag, &weights[at]);
      return std::array{stored * stored * weight, own * stored * weight};
    };
    fold_rows<2, false, T>(points, rows, terms, [&](std::size_t i, const double* sums) {
      out[i] = {squares, sums[0], sums[1]};
    });
  });
}

Products diagonals(Kind kind, std::span<const double> weights, RowBytes first, RowBytes second,
                   double first_scale, double second_scale) {
  return sum_products<true>(kind, weights, first, second, first_scale, second_scale);
}

}  // namespace rankcover::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankcover {

HWY_EXPORT(differences);
HWY_EXPORT(products);
HWY_EXPORT(row_products);
HWY_EXPORT(diagonals);

void difference_sums(Norm norm, const ColumnRules& rules, RowBytes query, const Points& points,
                     std::span<const Row> rows, double* sums) {
  HWY_DYNAMIC_DISPATCH(differences)(norm, rules, query, points, rows, sums);
}

Products product_sums(Kind kind, std::span<const double> weights, RowBytes first, RowBytes second,
                      double first_scale, double second_scale) {
  return HWY_DYNAMIC_DISPATCH(products)(kind, weights, first, second, first_scale, second_scale);
}

void row_product_sums(std::span<const double> weights, RowBytes query, const Points& points,
                      std::span<const Row> rows, Products* out) {
  HWY_DYNAMIC_DISPATCH(row_products)(weights, query, points, rows, out);
}

Products diagonal_sums(Kind kind, std::span<const double> weights, RowBytes first, RowBytes second,
                       double first_scale, double second_scale) {
  return HWY_DYNAMIC_DISPATCH(diagonals)(kind, weights, first, second, first_scale, second_scale);
}

}  // namespace rankcover
#endif
