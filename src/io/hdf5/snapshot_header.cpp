#include "src/io/hdf5/snapshot_header.h"

#include <fmt/ranges.h>

#include "src/io/text/words.h"

namespace rankcover {

bool lacks_particles(const Hdf5Input& file, const std::string& path) {
  constexpr std::string_view kGroup = "PartType";
  if (!path.starts_with(kGroup) || file.has_array(path)) return false;
  const auto type = parse_count(path.substr(kGroup.size(), path.find('/') - kGroup.size()));
  const std::vector<std::uint64_t> here = file.counts_attribute("Header", "NumPart_ThisFile");
  const std::vector<std::uint64_t> files = file.counts_attribute("Header", "NumFilesPerSnapshot");
  return type && *type < here.size() && here[*type] == 0 && !files.empty() && files[0] > 1;
}

std::string describe_snapshot(const Hdf5Input& file) {
  const std::vector<double> box = file.numbers_attribute("Header", "BoxSize");
  const std::vector<std::uint64_t> files = file.counts_attribute("Header", "NumFilesPerSnapshot");
  if (box.empty() || files.empty()) return "";
  return fmt::format(" of a snapshot{} with BoxSize {}",
                     files[0] > 1 ? fmt::format(" in {} files", files[0]) : "", fmt::join(box, ","));
}

}  // namespace rankcover
