// Levenshtein distance: the fewest insertions, deletions and substitutions of Unicode characters.
#include "src/distance/kernels/long_edits.h"
#include "src/distance/metrics/metric_entry.h"
#include "src/distance/spaces/string_space.h"

namespace rankcover {
namespace {

class Edit final : public Metric {
 public:
  void distances(RowBytes query, const Points& points, std::span<const Row> rows,
                 double* out) const override {
    for (std::size_t first = 0; first < rows.size(); first += StringStrip::kRows) {
      const std::span<const Row> some =
          rows.subspan(first, std::min(StringStrip::kRows, rows.size() - first));
      const StringStrip::Distances edits = StringStrip(points, some).distances(values_of<char32_t>(query));
      for (std::size_t i = 0; i < some.size(); ++i) out[first + i] = static_cast<double>(edits[i]);
    }
  }

  std::unique_ptr<Space> make_space(const Points& points) const override {
    return make_string_space(points, *this);
  }
};

MetricPointer make_edit(const MetricOptions& /*options*/, DataShape /*shape*/) {
  return std::make_unique<Edit>();
}

}  // namespace

MetricEntry edit_metric() { return {.name = "edit", .text = make_edit}; }

}  // namespace rankcover
