#include <random>

#include "tests/io/files.h"
#include "tests/io/fuzz/targets.h"

namespace rankcover {
namespace {

using FuzzTargets = FileTest;

TEST_F(FuzzTargets, EverySeedIsAcceptedAndNoDamagedCopyIsMishandled) {
  std::mt19937 random(1);
  for (const FuzzTarget& target : fuzz_targets()) {
    for (const std::string& seed : target.seeds()) {
      EXPECT_TRUE(target.run(seed, path(""))) << testing::PrintToString(seed);
      for (int trial = 0; trial < 10; ++trial) {
        std::string damaged = seed;
        damaged[random() % seed.size()] = seed[random() % seed.size()];
        if (trial % 3 == 0) damaged.resize(random() % seed.size());
        EXPECT_NO_THROW(target.run(damaged, path(""))) << testing::PrintToString(damaged);
      }
    }
  }
}

}  // namespace
}  // namespace rankcover
