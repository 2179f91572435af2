#include "src/io/output/hidden_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <random>
#include <system_error>
#include <utility>

#include "src/core/error.h"

namespace rankcover {
namespace {

namespace fs = std::filesystem;

// Leaves room for the token within the file system's limit on names.
constexpr std::size_t kLongestStem = 128;

fs::path place_of(fs::path output) {
  std::error_code error;
  const fs::file_status status = fs::status(output, error);
  if (!fs::status_known(status)) throw InputError("cannot write {}: {}", output.string(), error.message());
  if (fs::is_directory(status)) throw InputError("cannot write {}: it is a folder", output.string());
  if (fs::is_other(status))
    throw InputError("cannot write {}: it is a device or pipe, not a file", output.string());
  // canonical() would not follow a link to a file that is yet to be written.
  while (fs::is_symlink(output, error)) output = output.parent_path() / fs::read_symlink(output);
  return output;
}

int open_for_writing(const fs::path& path, int flags) {
  // Otherwise a limit on file size kills the process instead of failing the write.
  std::signal(SIGXFSZ, SIG_IGN);
  return ::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
}

}  // namespace

HiddenFile::HiddenFile(const fs::path& output, const std::string& token)
    : name_(output.string()),
      output_(place_of(output)),
      path_(output_.parent_path() /
            fmt::format(".{}.{}", output_.filename().string().substr(0, kLongestStem), token)) {}

HiddenFile::~HiddenFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (owned_) ::unlink(path_.c_str());
}

void HiddenFile::create() {
  descriptor_ = open_for_writing(path_, O_CREAT | O_TRUNC | O_NOFOLLOW);
  owned_ = descriptor_ >= 0;
  if (owned_) return;
  const int error = errno;
  if (error == ENOENT)
    throw InputError("cannot write {}: there is no folder {}", name_, output_.parent_path().string());
  if (error == ENOSPC || error == EDQUOT) fail(error);
  throw InputError("cannot write {}: {}", name_, std::generic_category().message(error));
}

void HiddenFile::open() {
  if (descriptor_ < 0) descriptor_ = open_for_writing(path_, 0);
  if (descriptor_ >= 0) return;
  if (errno == ENOENT) throw InputError("cannot write {}: its folder must be shared by all ranks", name_);
  fail(errno);
}

void HiddenFile::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        ::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) fail(errno);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

std::uint64_t HiddenFile::copy_from(Source source, std::uint64_t offset) const {
  std::uint64_t copied = 0;
  for (std::string_view bytes; !(bytes = source.peek(kPieceBytes)).empty(); source.skip(bytes.size())) {
    write_at(offset + copied, bytes);
    copied += bytes.size();
  }
  return copied;
}

void HiddenFile::close() {
  // A network file system may report a full disk only now.
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
}

void HiddenFile::publish() {
  close();
  // A private result stays private when it is replaced, where the file system has permissions.
  std::error_code ignored;
  const fs::file_status earlier = fs::status(output_, ignored);
  if (fs::exists(earlier)) fs::permissions(path_, earlier.permissions(), ignored);
  if (::rename(path_.c_str(), output_.c_str()) != 0) fail(errno);
  owned_ = false;
}

void HiddenFile::fail(int error) const {
  throw std::system_error(error, std::generic_category(), "cannot write " + name_);
}

std::string random_token() { return fmt::format("{:08x}", std::random_device()()); }

}  // namespace rankcover
