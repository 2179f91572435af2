#include "src/distance/kernels/simd.h"

#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>

#include "src/core/error.h"

namespace rankcover {
namespace {

struct InstructionSet {
  std::string_view name;
  std::int64_t target;
  bool vnni;
  double float_terms;
  double byte_terms;
};

// The second is the only target of a build with -march=native for a recent processor.
constexpr std::int64_t kAvx512 = HWY_AVX3 | HWY_AVX3_DL;

constexpr std::array kSets{
    InstructionSet{"avx512vnni", kAvx512, true, 24, 110},
    InstructionSet{"avx512", kAvx512, false, 24, 50},
    InstructionSet{"avx2", HWY_AVX2, false, 12, 26},
    InstructionSet{"sse4", HWY_SSE4, false, 4, 12},
    InstructionSet{"neon", HWY_NEON, false, 6, 12},
    InstructionSet{"scalar", HWY_SCALAR | HWY_EMU128, false, 1, 1},
};

bool processor_has_vnni() {
#if HWY_ARCH_X86
  return static_cast<bool>(__builtin_cpu_supports("avx512vnni"));
#else
  return false;
#endif
}

const std::vector<InstructionSet>& runnable_sets() {
  static const std::vector<InstructionSet> runnable = [] {
    const std::int64_t targets = (hwy::SupportedTargets() | HWY_STATIC_TARGET) & HWY_TARGETS;
    std::vector<InstructionSet> sets;
    std::ranges::copy_if(kSets, std::back_inserter(sets), [&](const InstructionSet& set) {
      return (set.target & targets) != 0 && (!set.vnni || processor_has_vnni());
    });
    return sets;
  }();
  return runnable;
}

InstructionSet& chosen_set() {
  static InstructionSet chosen = runnable_sets().front();
  return chosen;
}

}  // namespace

std::vector<std::string> available_simd() {
  std::vector<std::string> names;
  std::ranges::transform(runnable_sets(), std::back_inserter(names),
                         [](const InstructionSet& set) { return std::string(set.name); });
  return names;
}

void limit_simd(std::string_view name) {
  const auto found = std::ranges::find(runnable_sets(), name, &InstructionSet::name);
  if (found == runnable_sets().end()) {
    throw InputError("RANKCOVER_SIMD is '{}', but this processor offers {}", name,
                     fmt::join(available_simd(), ", "));
  }
  chosen_set() = *found;
  // Highway gives better targets lower bits.
  hwy::DisableTargets((found->target & -found->target) - 1);
}

std::string simd_in_use() { return std::string(chosen_set().name); }

bool vnni_in_use() { return chosen_set().vnni; }

double float_terms_per_cycle() { return chosen_set().float_terms; }

double byte_terms_per_cycle() { return chosen_set().byte_terms; }

}  // namespace rankcover
