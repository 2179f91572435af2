#include "coordinator/store/transaction.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "src/core/error.h"
#include "src/io/output/hidden_file.h"

namespace rankcover {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLockName = ".rankcover-lock";
constexpr std::string_view kNextManifestName = ".rankcover-manifest";

// "index/" and "index" are one name.
fs::path without_slash(const fs::path& folder) {
  return folder.has_filename() ? folder : folder.parent_path();
}

fs::path parent_of(const fs::path& folder) { return folder.has_parent_path() ? folder.parent_path() : "."; }

[[noreturn]] void refuse_place(const fs::path& folder) {
  const std::error_code error(errno, std::generic_category());
  if (error == std::errc::no_space_on_device || error.value() == EDQUOT)
    throw std::system_error(error, "cannot write " + folder.string());
  throw InputError("cannot write {}: {}", folder.string(), error.message());
}

void sync_folder(const fs::path& folder) {
  const Descriptor opened(folder, O_RDONLY | O_DIRECTORY);
  // Some file systems keep no order that could be synced.
  if (!opened.is_open() || (::fsync(opened.number()) != 0 && errno != EINVAL)) opened.fail();
}

void move_into_place(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write " + to.string());
}

}  // namespace

void check_replaceable(const fs::path& folder) {
  const fs::path place = without_slash(folder);
  std::error_code error;
  if (!fs::exists(fs::symlink_status(place, error))) {
    if (place.empty()) throw InputError("the index needs a name");
    if (::access((parent_of(place) / ".").c_str(), W_OK) != 0) refuse_place(folder);
    return;
  }
  if (!fs::is_directory(place, error))
    throw InputError("{} exists and is not an index, so it is not replaced", folder.string());
  if (::access(place.c_str(), R_OK | W_OK) != 0) refuse_place(folder);
  const bool has_manifest = fs::exists(place / kManifestName, error);
  if (has_manifest && looks_like_manifest(read_manifest_text(place))) return;
  // An index whose manifest is lost or damaged is known by holding shards and nothing foreign.
  bool has_shards = false;
  bool has_others = false;
  for (const fs::directory_entry& entry : fs::directory_iterator(place)) {
    const std::string name = entry.path().filename().string();
    has_shards |= is_index_file_name(name);
    has_others |=
        !is_index_file_name(name) && name != kManifestName && name != kLockName && name != kNextManifestName;
  }
  if (has_others || (has_manifest && !has_shards))
    throw InputError("{} is a folder that is not an index, so it is not replaced", folder.string());
}

Transaction::Transaction(const fs::path& folder, Aim aim, const std::function<void()>& on_wait)
    : folder_(without_slash(folder)), token_(random_token() + random_token()) {
  const fs::path hidden =
      folder_.parent_path() / fmt::format(".{}.rankcover-new", folder_.filename().string().substr(0, 200));
  while (!lock_) {
    if (aim == Aim::kReplace) check_replaceable(folder_);
    if (aim == Aim::kChange) std::ignore = parse_manifest(read_manifest_text(folder_), folder_);
    workplace_ = fs::exists(folder_) ? folder_ : hidden;
    if (staged() && ::mkdir(workplace_.c_str(), 0777) != 0 && errno != EEXIST) refuse_place(folder_);
    // Another build may have made the folder in the meantime.
    if (try_lock(on_wait) && staged() && fs::exists(folder_)) release();
  }
  // What a killed writer left may be filling the disk.
  try {
    staged() ? keep_only({}) : keep_only(parse_manifest(read_manifest_text(folder_), folder_));
  } catch (const InputError&) {
    // Nothing is known of the files of a damaged or newer index, so they stay until it is replaced.
  }
}

// The lock's file is deleted on release, so the one that was waited for may no longer be the lock.
bool Transaction::try_lock(const std::function<void()>& on_wait) {
  const Descriptor& lock = lock_.emplace(workplace_ / kLockName, O_RDWR | O_CREAT | O_NOFOLLOW);
  if (!lock.is_open() && (errno != ENOENT || fs::is_symlink(workplace_))) {
    const int cause = errno;
    if (staged()) ::rmdir(workplace_.c_str());
    errno = cause;
    refuse_place(folder_);
  }
  if (lock.is_open() && ::flock(lock.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) on_wait();
    while (::flock(lock.number(), LOCK_EX) != 0) {
      if (errno != EINTR)
        throw std::system_error(errno, std::generic_category(), "cannot lock " + folder_.string());
    }
  }
  struct stat held {};
  struct stat named {};
  if (::fstat(lock.number(), &held) != 0 || ::stat(lock.path().c_str(), &named) != 0 ||
      held.st_ino != named.st_ino) {
    lock_.reset();
  }
  return lock_.has_value();
}

Transaction::~Transaction() { release(); }

void Transaction::release() noexcept {
  if (!committed_) {
    delete_files([&](const std::string& name) {
      return name.find(token_) != std::string::npos || name == kNextManifestName ||
             (staged() && name == kManifestName);
    });
  }
  ::unlink((workplace_ / kLockName).c_str());
  if (staged()) ::rmdir(workplace_.c_str());
  lock_.reset();
}

// A file that stays does no harm, and the next writer tries again.
void Transaction::delete_files(const std::function<bool(const std::string&)>& unwanted) const noexcept {
  std::error_code ignored;
  for (fs::directory_iterator entry(workplace_, ignored); entry != fs::directory_iterator();
       entry.increment(ignored)) {
    if (unwanted(entry->path().filename().string())) ::unlink(entry->path().c_str());
  }
}

void Transaction::keep_only(const Manifest& manifest) const {
  std::set<std::string> named;
  for (const FileSeal& file : manifest.files()) named.insert(file.name);
  delete_files([&](const std::string& name) {
    return (is_index_file_name(name) && !named.contains(name)) || name == kNextManifestName;
  });
}

void Transaction::commit(const Manifest& manifest) {
  const Descriptor next(workplace_ / kNextManifestName, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  if (!next.is_open()) next.fail();
  const std::string text = manifest_text(manifest);
  next.write(std::as_bytes(std::span(text)));
  next.sync();
  // A private index stays private, where the file system has permissions.
  std::error_code ignored;
  if (const fs::file_status earlier = fs::status(workplace_ / kManifestName, ignored); fs::exists(earlier)) {
    fs::permissions(next.path(), earlier.permissions(), ignored);
    for (const FileSeal& file : manifest.files())
      fs::permissions(workplace_ / file.name, earlier.permissions(), ignored);
  }
  sync_folder(workplace_);
  move_into_place(next.path(), workplace_ / kManifestName);
  const bool is_new = staged();
  if (is_new) {
    sync_folder(workplace_);
    move_into_place(workplace_, folder_);
    workplace_ = folder_;
  }
  committed_ = true;
  try {
    sync_folder(is_new ? parent_of(folder_) : folder_);
  } catch (const std::system_error& failure) {
    throw std::runtime_error(
        fmt::format("{}; the change is made, but may not survive a power cut", failure.what()));
  }
  keep_only(manifest);
}

}  // namespace rankcover
