// Float rows that an index has made for itself, with all that it takes to search them.
#pragma once

#include "src/core/spec.h"
#include "src/distance/frame.h"
#include "src/distance/space.h"

namespace rankcover {

// Lengths are Euclidean.
class Cloud {
 public:
  // There is at least one point. The spec may say whether to `sketch` them.
  Cloud(Points points, const Spec& spec);
  Cloud(const Cloud&) = delete;
  Cloud& operator=(const Cloud&) = delete;
  ~Cloud() = default;

  [[nodiscard]] const Space& space() const { return *space_; }

 private:
  Points points_;
  std::unique_ptr<Metric> metric_;
  Frame frame_;
  std::unique_ptr<Space> space_;
};

}  // namespace rankcover
