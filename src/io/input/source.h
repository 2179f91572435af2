// The bytes of an input: a plain file, which is read anywhere, or a stream, which is read once in order.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "src/core/buffer.h"

namespace rankcover {

// Fills the front of the buffer and returns how much of it; 0 only at the end.
using Stream = std::function<std::size_t(std::span<char>)>;

// Fills the buffer from an offset, or throws. Any number of threads may call it.
using ReadAt = std::function<void(std::uint64_t offset, std::span<char>)>;

inline constexpr std::size_t kLongestLine = std::size_t{64} << 20;

// How much a reader takes from a stream for one batch, and how much a thread handles while it stays in cache.
inline constexpr std::size_t kBatchBytes = std::size_t{4} << 20;
inline constexpr std::size_t kPieceBytes = std::size_t{256} << 10;

class Source {
 public:
  // Decompresses if the name says so.
  explicit Source(const std::filesystem::path& path);
  Source(std::string name, Stream stream);
  Source(std::string name, std::uint64_t size, ReadAt read_at);
  // Holds a copy of the bytes.
  Source(std::string name, std::span<const char> bytes);

  [[nodiscard]] const std::string& name() const { return name_; }

  // The next `count` bytes, or all that remain, without consuming them. Valid until the next call.
  std::string_view peek(std::size_t count);
  // Consumes bytes that were peeked.
  void skip(std::size_t count);
  // A stream only goes forward. Past the end, nothing remains.
  void seek(std::uint64_t position);
  // Consumes all that remains.
  Buffer<char> read_rest();
  [[nodiscard]] std::uint64_t position() const { return position_; }

  // For a pipe on which another program waits for answers. Waits for at least one more line, and makes the
  // source seem to end after the last whole line that has arrived. False at the real end.
  bool await_line();
  [[nodiscard]] bool goes_by_lines() const { return fence_.has_value(); }
  void stop_going_by_lines() { fence_.reset(); }

  [[nodiscard]] bool seekable() const { return read_at_ != nullptr; }
  // Seekable sources only. Any number of threads may call read_at(), which fills `out` or throws.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  void read_at(std::uint64_t offset, std::span<char> out) const { read_at_(offset, out); }

 private:
  class File;

  void drop_consumed();
  void fetch(std::size_t most);

  std::string name_;
  Stream stream_;  // Only one of these two is set.
  ReadAt read_at_;
  bool ended_ = false;
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
  std::optional<std::uint64_t> fence_;
  Buffer<char> ahead_;
  std::size_t consumed_ = 0;  // Of ahead_.
};

}  // namespace rankcover
