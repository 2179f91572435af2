#include "src/index/likeliest.h"

#include "src/index/registry.h"

namespace rankcover {

std::string_view likeliest_index(const Points& /*points*/, const Metric& metric, Goal /*goal*/) {
  return find_index("kd").fits(metric) ? "kd" : "scan";
}

}  // namespace rankcover
