#include "coordinator/checkpoint/manifest.h"

#include <xxhash.h>

#include <atomic>

#include "coordinator/checkpoint/records.h"
#include "coordinator/collectives.h"
#include "src/core/error.h"
#include "src/core/parallel.h"

namespace rankcover {
namespace {

// Raise it with any change to a checkpoint's files, or to the results that they hold.
constexpr std::uint64_t kCheckpointVersion = 1;

std::string spell_setting(const Settings& settings, const std::string& name) {
  const auto found = std::ranges::find(settings, name, &Settings::value_type::first);
  return found == settings.end() ? "no " + name : name + " " + found->second;
}

}  // namespace

InputFingerprint fingerprint_of(Transport& transport, const LoadedData& data) {
  const OwnedRows& rows = data.rows;
  std::atomic<std::uint64_t> own = 0;
  parallel_ranges(rows.ids.size(), 4096, [&](std::size_t begin, std::size_t end) {
    std::uint64_t sum = 0;
    for (std::size_t row = begin; row < end; ++row)
      sum +=
          scramble(XXH3_64bits(rows.points[row].data(), rows.points[row].size()) + scramble(rows.ids[row]));
    own += sum;
  });
  std::uint64_t hash = scramble(rows.points.columns() << 8 | static_cast<std::uint64_t>(rows.points.kind()));
  for (const std::uint64_t sum : gather_all(transport, own.load())) hash += sum;
  return {data.total_rows, hash};
}

std::optional<JobManifest> JobManifest::read(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  const std::optional<Bytes> bytes = read_record(path);
  if (!bytes || bytes->size() < sizeof kCheckpointVersion ||
      from_wire<std::uint64_t>(*bytes) != kCheckpointVersion) {
    throw InputError(
        "the checkpoint in {} is damaged or from another version of rankcover; delete it to start again",
        path.parent_path().string());
  }
  return from_wire<std::pair<std::uint64_t, JobManifest>>(*bytes).second;
}

void JobManifest::write(const std::filesystem::path& path) const {
  write_record(path, to_wire(std::pair(kCheckpointVersion, *this)));
}

std::optional<std::string> JobManifest::difference_from(const JobManifest& job) const {
  for (const Settings* side : {&settings, &job.settings}) {
    for (const auto& [name, value] : *side) {
      const std::string before = spell_setting(settings, name);
      const std::string now = spell_setting(job.settings, name);
      if (before != now) return fmt::format("with {}, but this job has {}", before, now);
    }
  }
  if (ranks == job.ranks) return std::nullopt;
  return fmt::format("with a rank count of {}, not {}, and an approximate result depends on that", ranks,
                     job.ranks);
}

}  // namespace rankcover
