// Changing an index's folder all at once.
//
// Files are never changed. A writer takes the lock, adds files under new names, and renames a new manifest
// over the old; only then does it delete what that no longer names. A new index is made in a hidden folder
// and renamed whole. Whatever a killed writer leaves is named by no manifest, and the next writer deletes it.
#pragma once

#include <functional>

#include "coordinator/store/manifest.h"

namespace rankcover {

// Refuses a place where `build` may not put an index: anything but a new name, an empty folder or an index.
void check_replaceable(const std::filesystem::path& folder);

// One rank holds it. Unless commit() is reached, the folder is left as it was.
class Transaction {
 public:
  enum class Aim : std::uint8_t { kReplace, kChange };

  // Waits for any other writer, after calling `on_wait`.
  Transaction(const std::filesystem::path& folder, Aim aim, const std::function<void()>& on_wait);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  // Where new files go, and the token for their names.
  [[nodiscard]] const std::filesystem::path& workplace() const { return workplace_; }
  [[nodiscard]] const std::string& token() const { return token_; }

  // The manifest's files are already on the disk.
  void commit(const Manifest& manifest);

 private:
  [[nodiscard]] bool staged() const { return workplace_ != folder_; }
  bool try_lock(const std::function<void()>& on_wait);
  void release() noexcept;
  void delete_files(const std::function<bool(const std::string&)>& unwanted) const noexcept;
  void keep_only(const Manifest& manifest) const;

  std::filesystem::path folder_;
  std::filesystem::path workplace_;
  std::string token_;
  std::optional<Descriptor> lock_;
  bool committed_ = false;
};

}  // namespace rankcover
