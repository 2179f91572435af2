// A job's checkpoint folder, and the clock that says when to save.
#pragma once

#include <chrono>

#include "coordinator/checkpoint/manifest.h"
#include "coordinator/checkpoint/records.h"
#include "coordinator/checkpoint/rounds.h"
#include "coordinator/collectives.h"

namespace rankcover {

// The job was asked to stop, and has saved its work.
class Suspended : public AgreedError {
 public:
  explicit Suspended(const std::string& message) : AgreedError(message, false) {}
};

// Members are collective unless they are const. Only files whose names start with "rankcover." are touched.
class Checkpoint final : public RoundKeeper {
 public:
  // Refuses a folder that another job is using, or whose work was done with other settings.
  Checkpoint(Transport& transport, const CheckpointRequest& request, bool any_rank_count);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  // A job that fails before it has saved anything leaves no checkpoint.
  ~Checkpoint() override;

  // Refuses work that was done on other rows.
  void identify_input(const LoadedData& data);
  // Removes those of a killed attempt, and notes these for the next.
  void replace_hidden_files(const std::vector<std::filesystem::path>& files);

  // Earlier attempts' files of finished rows, the same on every rank, and this rank's own in this attempt.
  [[nodiscard]] const std::vector<std::string>& earlier_row_files() const { return earlier_row_files_; }
  [[nodiscard]] std::filesystem::path own_row_file() const;

  // Nothing is unsaved, so the interval starts now.
  void restart_clock();
  // How long this rank may search before it should save.
  [[nodiscard]] double seconds_left() const;
  [[nodiscard]] bool due_here() const;
  // Calls `save` if it is due on any rank, or `forced`. Then throws Suspended if the job was asked to stop.
  void save_if_due(const std::function<void()>& save, bool forced = false);
  // Between steps that leave nothing to save.
  void stop_if_requested();

  std::optional<Bytes> restore_round() override;
  void end_round(const std::function<Bytes()>& state) override;
  // The rank count of the round that restore_round() found, whether or not it could be used. 0 if none.
  [[nodiscard]] std::size_t ranks_of_last_round() const { return last_round_.ranks; }

  // The output is in place.
  void remove();

 private:
  struct Round {
    std::uint64_t token = 0;
    std::size_t ranks = 0;
  };

  [[nodiscard]] std::filesystem::path file(std::string_view name) const;
  [[nodiscard]] std::filesystem::path round_file(std::uint64_t token, std::size_t rank) const;
  [[nodiscard]] std::vector<std::string> files_named(std::string_view start) const;
  [[nodiscard]] double seconds_since_save() const;
  [[noreturn]] void refuse(std::string_view difference) const;
  [[noreturn]] void suspend();
  void open_folder();
  void erase() const;

  Transport& transport_;
  const CheckpointRequest& request_;
  std::uint64_t attempt_;
  std::vector<std::string> earlier_row_files_;
  Round last_round_;
  std::chrono::steady_clock::time_point saved_at_ = std::chrono::steady_clock::now();
  bool worth_keeping_ = false;
  // Rank 0's.
  JobManifest manifest_;
  std::optional<JobManifest> earlier_;
  std::unique_ptr<std::FILE, FileCloser> lock_;
};

}  // namespace rankcover
