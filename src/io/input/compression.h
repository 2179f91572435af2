// Files named .gz, .xz and .zst.
#pragma once

#include <string>
#include <string_view>

#include "src/io/input/source.h"

namespace rankcover {

[[nodiscard]] std::string_view without_compression(std::string_view name);

// The content of the file called `name`, given its raw bytes. A cut or damaged file is an InputError.
[[nodiscard]] Stream decompressed(const std::string& name, Stream raw);

}  // namespace rankcover
