// A caller's objects as rows of bytes, and their distance as a metric.
#pragma once

#include "rankcover/objects.h"
#include "src/distance/metrics/registry.h"

namespace rankcover {

// A row holds an object's bytes, or its address.
[[nodiscard]] Points pack_objects(const ObjectRows& objects);

// The metric's name gets parameters by which a saved index can tell another form of object.
void use_distance(const Distance& distance, MetricOptions& metric);

// Refuses objects that are held by address. `deed` is what they cannot do.
void check_copyable(const Distance& distance, std::string_view deed);

}  // namespace rankcover
