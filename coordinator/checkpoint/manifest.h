// What says whose work a checkpoint holds.
#pragma once

#include <optional>

#include "coordinator/checkpoint/request.h"
#include "coordinator/loading.h"

namespace rankcover {

struct InputFingerprint {
  std::uint64_t rows = 0;
  std::uint64_t hash = 0;

  bool operator==(const InputFingerprint&) const = default;
};

// Collective. It covers every value and its row's id, and is the same for any rank count.
[[nodiscard]] InputFingerprint fingerprint_of(Transport& transport, const LoadedData& data);

struct JobManifest {
  Settings settings;
  std::uint64_t ranks = 0;  // 0 if any number gives the same result.
  InputFingerprint input;
  std::vector<std::string> hidden_files;  // The last attempt's, which SIGKILL leaves behind.

  // Nothing if there is no such file. Refuses one that is damaged or of another version.
  [[nodiscard]] static std::optional<JobManifest> read(const std::filesystem::path& path);
  void write(const std::filesystem::path& path) const;

  // How a job's settings or rank count differ from these, in words, if they do.
  [[nodiscard]] std::optional<std::string> difference_from(const JobManifest& job) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(settings, ranks, input, hidden_files);
  }
};

}  // namespace rankcover
