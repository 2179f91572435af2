// Naming the formats of graphs, in help and in errors.
#pragma once

#include <functional>
#include <string>

#include "src/io/graph_writer.h"

namespace rankcover {

// As a list for people to read: of the formats that are `wanted`, or of all.
[[nodiscard]] std::string graph_extensions(const std::function<bool(const GraphTraits&)>& wanted = {});

}  // namespace rankcover
