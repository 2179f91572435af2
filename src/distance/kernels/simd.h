// Which instruction set the kernels run on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rankcover {

// The sets that this processor can run, best first.
[[nodiscard]] std::vector<std::string> available_simd();
// Caps the choice. Not for use while kernels run: packed queries differ between sets.
void limit_simd(std::string_view name);
[[nodiscard]] std::string simd_in_use();
[[nodiscard]] bool vnni_in_use();

// Rough throughputs, for weighing counted work.
[[nodiscard]] double float_terms_per_cycle();
[[nodiscard]] double byte_terms_per_cycle();

}  // namespace rankcover
