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

Source::Source(const std::filesystem::path& path) : name_(path.string()) {
  const auto file = std::make_shared<File>(name_);
  const struct stat status = file->status();
  if (S_ISDIR(status.st_mode)) throw InputError("cannot read {}: it is a folder", name_);
  if (!S_ISREG(status.st_mode) || without_compression(name_) != name_) {
    stream_ = decompressed(name_, [file](std::span<char> out) { return file->read(out); });
    return;
  }
  size_ = static_cast<std::uint64_t>(status.st_size);
  read_at_ = [file, name = name_](std::uint64_t offset, std::span<char> out) {
    for (std::size_t done = 0; done < out.size();) {
      const std::size_t count = file->read_at(offset + done, out.subspan(done));
      if (count == 0) throw InputError("{} became shorter while it was being read", name);
      done += count;
    }
  };
}

Source::Source(std::string name, Stream stream) : name_(std::move(name)), stream_(std::move(stream)) {}

Source::Source(std::string name, std::uint64_t size, ReadAt read_at)
    : name_(std::move(name)), read_at_(std::move(read_at)), size_(size) {}

Source::Source(std::string name, std::span<const char> bytes)
    : Source(std::move(name), bytes.size(),
             [held = std::make_shared<const std::string>(bytes.begin(), bytes.end())](
                 std::uint64_t offset, std::span<char> out) { held->copy(out.data(), out.size(), offset); }) {
}

void Source::drop_consumed() {
  ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(std::exchange(consumed_, 0)));
}

void Source::fetch(std::size_t most) {
  drop_consumed();
  const std::size_t held = ahead_.size();
  std::size_t added = seekable() ? std::min<std::uint64_t>(most, size_ - position_ - held) : most;
  ahead_.resize(held + added);
  if (!seekable()) {
    added = stream_(std::span(ahead_).subspan(held));
  } else if (added != 0) {
    read_at_(position_ + held, std::span(ahead_).subspan(held));
  }
  ahead_.resize(held + added);
  ended_ = added == 0;
}

std::string_view Source::peek(std::size_t count) {
  if (fence_) count = std::min<std::uint64_t>(count, *fence_ - position_);
  // The buffer grows only as bytes arrive, so a lying header cannot exhaust memory.
  while (ahead_.size() - consumed_ < count && !ended_)
    fetch(std::min(count - (ahead_.size() - consumed_), kPieceBytes));
  return {ahead_.data() + consumed_, std::min(count, ahead_.size() - consumed_)};
}

void Source::skip(std::size_t count) {
  consumed_ += count;
  position_ += count;
}

void Source::seek(std::uint64_t position) {
  const bool is_at_hand = position >= position_ && position - position_ <= ahead_.size() - consumed_;
  if (seekable() && !is_at_hand) {
    ahead_.clear();
    consumed_ = 0;
    ended_ = false;
    position_ = std::min(position, size_);
    return;
  }
  for (std::size_t step = 1; step != 0; skip(step))
    step = peek(std::min<std::uint64_t>(position - position_, kPieceBytes)).size();
}

Buffer<char> Source::read_rest() {
  position_ += peek(std::string_view::npos).size();
  drop_consumed();
  return std::exchange(ahead_, {});
}

bool Source::await_line() {
  const std::size_t shown = fence_.value_or(position_) - position_;
  for (std::size_t searched = shown;; fetch(kPieceBytes)) {
    const std::string_view held(ahead_.data() + consumed_, ahead_.size() - consumed_);
    const std::size_t feed = held.substr(searched).rfind('\n');
    // A line past the limit is shown as far as it has come, to be refused.
    if (feed != std::string_view::npos || ended_ || held.size() - shown > 2 * kLongestLine) {
      const std::size_t end = feed == std::string_view::npos ? held.size() : searched + feed + 1;
      fence_ = position_ + end;
      return end > shown;
    }
    searched = held.size();
  }
}

}  // namespace rankcover
