#include "src/index/likeliest.h"

#include "src/index/registry.h"

namespace rankcover {

std::string_view likeliest_index(const Points& /*points*/, const Metric& metric, Goal /*goal*/) {
  if (find_index("inverted").fits(metric)) return "inverted";
  return find_index("kd").fits(metric) ? "kd" : "scan";
}

}  // namespace rankcover
