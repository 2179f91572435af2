// A file beside an output that takes the output's name only when it is whole.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "src/io/input/source.h"

namespace rankcover {

class HiddenFile {
 public:
  // Follows `output` if it is a symbolic link, and refuses it if it is a folder, device or pipe.
  HiddenFile(const std::filesystem::path& output, const std::string& token);
  HiddenFile(const HiddenFile&) = delete;
  HiddenFile& operator=(const HiddenFile&) = delete;
  // Removes the file if this object created it and did not publish it.
  ~HiddenFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  void create();
  void open();
  // Several threads and processes may write at once. A full disk is a std::system_error.
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void write_at(std::uint64_t offset, std::string_view text) const {
    write_at(offset, std::as_bytes(std::span(text)));
  }
  // Writes all that remains of `source`, and returns how much that was.
  std::uint64_t copy_from(Source source, std::uint64_t offset) const;
  void close();
  void publish();

  [[noreturn]] void fail(int error) const;

 private:
  std::string name_;  // As the user gave it.
  std::filesystem::path output_;
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool owned_ = false;
};

// Tells apart the hidden files of processes that work alone.
[[nodiscard]] std::string random_token();

}  // namespace rankcover
