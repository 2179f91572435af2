#include <gtest/gtest.h>

#include "src/core/error.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

bool accepts_index(std::string_view index, std::string_view parameter, double value) {
  try {
    check_index(Spec(fmt::format("{}:{}={}", index, parameter, value)));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

TEST(IndexRegistry, EachEntryIsFoundByItsNameAndTakesItsEffort) {
  for (const IndexEntry& entry : index_registry()) {
    SCOPED_TRACE(entry.name);
    EXPECT_EQ(&find_index(Spec(entry.name).name()), &entry);
    EXPECT_EQ(accepts_index(entry.name, entry.effort, entry.effort_step), !entry.effort.empty());
  }
}

TEST(IndexRegistry, ParametersAreHeldToTheirRanges) {
  for (const IndexEntry& entry : index_registry()) {
    for (const auto& [name, least, most, whole] : entry.parameters) {
      SCOPED_TRACE(fmt::format("{}:{}", entry.name, name));
      EXPECT_TRUE(accepts_index(entry.name, name, least));
      EXPECT_TRUE(accepts_index(entry.name, name, most));
      EXPECT_FALSE(accepts_index(entry.name, name, least / 2 - 1));
      EXPECT_FALSE(accepts_index(entry.name, name, 2 * most));
      EXPECT_EQ(accepts_index(entry.name, name, least + 0.5), !whole);
    }
  }
}

}  // namespace
}  // namespace rankcover
