// Packing files into a ZIP archive, uncompressed and with the same bytes on every run.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <variant>

#include "src/io/output/hidden_file.h"

namespace rankcover {

struct ZipMember {
  std::string name;
  std::variant<std::filesystem::path, std::string> content;  // A file, or the bytes themselves.
};

void write_zip(const HiddenFile& archive, std::span<const ZipMember> members);

}  // namespace rankcover
