// libFuzzer's entry points. See the script `run`, which sets the environment.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "tests/io/fuzz/targets.h"

namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) throw std::invalid_argument(std::string(name) + " is not set");
  return value;
}

const rankcover::FuzzTarget& chosen_target() {
  const auto targets = rankcover::fuzz_targets();
  const auto found = std::ranges::find(targets, setting("FUZZ_TARGET"), &rankcover::FuzzTarget::name);
  if (found == targets.end()) throw std::invalid_argument("FUZZ_TARGET names no target");
  return *found;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  std::size_t number = 0;
  for (const std::string& seed : chosen_target().seeds())
    std::ofstream(setting("FUZZ_CORPUS") + "/seed-" + std::to_string(number++), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const rankcover::FuzzTarget& target = chosen_target();
  static const std::filesystem::path scratch = setting("FUZZ_SCRATCH");
  target.run({reinterpret_cast<const char*>(data), size}, scratch);
  return 0;
}
