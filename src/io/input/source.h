// The bytes of an input: a plain file, which is read anywhere, or a stream, which is read once in order.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "src/core/buffer.h"

namespace rankcover {

// Fills the front of the buffer and returns how much of it; 0 only at the end.
using Stream = std::function<std::size_t(std::span<char>)>;

// How much a reader takes from a stream for one batch, and how much a thread handles while it stays in cache.
inline constexpr std::size_t kBatchBytes = std::size_t{4} << 20;
inline constexpr std::size_t kPieceBytes = std::size_t{256} << 10;

class Source {
 public:
  // Decompresses if the name says so.
  explicit Source(const std::filesystem::path& path);
  Source(std::string name, Stream stream);

  [[nodiscard]] const std::string& name() const { return name_; }

  // The next `count` bytes, or all that remain, without consuming them. Valid until the next call.
  std::string_view peek(std::size_t count);
  // Consumes bytes that were peeked.
  void skip(std::size_t count);
  // Consumes all that remains.
  Buffer<char> read_rest();
  [[nodiscard]] std::uint64_t position() const { return position_; }

  [[nodiscard]] bool seekable() const { return seekable_; }
  // Seekable sources only. Any number of threads may call read_at(), which fills `out` or throws.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  void read_at(std::uint64_t offset, std::span<char> out) const;

 private:
  class File;

  std::string name_;
  std::shared_ptr<File> file_;
  Stream stream_;
  bool seekable_ = false;
  bool ended_ = false;
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
  Buffer<char> ahead_;
  std::size_t consumed_ = 0;  // Of ahead_.
};

}  // namespace rankcover
