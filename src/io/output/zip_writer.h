// Packing files into a ZIP archive, uncompressed and with the same bytes on every run.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "src/io/output/hidden_file.h"

namespace rankcover {

struct ZipMember {
  std::string name;
  std::filesystem::path content;
};

void write_zip(const HiddenFile& archive, std::span<const ZipMember> members);

}  // namespace rankcover
