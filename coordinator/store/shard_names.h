// Naming what several shards chose.
#pragma once

#include <string>

namespace rankcover {

// Keeps a list of different names, as in "kd+scan".
inline void add_name(std::string& names, const std::string& name) {
  if (name.empty() || ("+" + names + "+").find("+" + name + "+") != std::string::npos) return;
  names += (names.empty() ? "" : "+") + name;
}

}  // namespace rankcover
