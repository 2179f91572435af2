// Parts of a command line for the user to paste into a shell, in which all names stay text.
#pragma once

#include "coordinator/loading.h"
#include "coordinator/search_request.h"

namespace rankcover {

[[nodiscard]] std::string shell_files(std::span<const std::filesystem::path> files);
// The options that say how rows are read and compared, and the seed, each after a space.
[[nodiscard]] std::string shell_options(const InputRequest& input, const SearchRequest& search);

}  // namespace rankcover
