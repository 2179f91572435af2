#include "src/io/input/source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "src/core/error.h"
#include "src/io/input/compression.h"

namespace rankcover {

class Source::File {
 public:
  explicit File(std::string name)
      : name_(std::move(name)), descriptor_(::open(name_.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail();
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { ::close(descriptor_); }

  [[nodiscard]] struct stat status() const {
    struct stat status {};
    if (::fstat(descriptor_, &status) != 0) fail();
    return status;
  }
  [[nodiscard]] std::size_t read(std::span<char> out) const {
    return retried([&] { return ::read(descriptor_, out.data(), out.size()); });
  }
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> out) const {
    return retried([&] { return ::pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset)); });
  }

 private:
  template <class Call>
  std::size_t retried(const Call& call) const {
    while (true) {
      const ssize_t count = call();
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) fail();
    }
  }
  [[noreturn]] void fail() const {
    throw InputError("cannot read {}: {}", name_, std::generic_category().message(errno));
  }

  std::string name_;
  int descriptor_;
};

Source::Source(const std::filesystem::path& path)
    : name_(path.string()), file_(std::make_shared<File>(name_)) {
  const struct stat status = file_->status();
  if (S_ISDIR(status.st_mode)) throw InputError("cannot read {}: it is a folder", name_);
  stream_ = decompressed(name_, [file = file_](std::span<char> out) { return file->read(out); });
  seekable_ = S_ISREG(status.st_mode) && without_compression(name_) == name_;
  size_ = static_cast<std::uint64_t>(status.st_size);
}

Source::Source(std::string name, Stream stream) : name_(std::move(name)), stream_(std::move(stream)) {}

std::string_view Source::peek(std::size_t count) {
  if (ahead_.size() - consumed_ < count && !ended_) {
    ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(std::exchange(consumed_, 0)));
    // The buffer grows only as bytes arrive, so a lying header cannot exhaust memory.
    while (ahead_.size() < count && !ended_) {
      const std::size_t held = ahead_.size();
      ahead_.resize(held + std::min(count - held, kPieceBytes));
      const std::size_t added = stream_(std::span(ahead_).subspan(held));
      ahead_.resize(held + added);
      ended_ = added == 0;
    }
  }
  return {ahead_.data() + consumed_, std::min(count, ahead_.size() - consumed_)};
}

void Source::skip(std::size_t count) {
  consumed_ += count;
  position_ += count;
}

Buffer<char> Source::read_rest() {
  position_ += peek(std::string_view::npos).size();
  ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(std::exchange(consumed_, 0)));
  return std::exchange(ahead_, {});
}

void Source::read_at(std::uint64_t offset, std::span<char> out) const {
  for (std::size_t done = 0; done < out.size();) {
    const std::size_t count = file_->read_at(offset + done, out.subspan(done));
    if (count == 0) throw InputError("{} became shorter while it was being read", name_);
    done += count;
  }
}

}  // namespace rankcover
