// A file of sections, each with its own checksum, so that a reader can take a part and trust it before
// decoding it. The sections come first, and then the size and XXH3 hash of each.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "src/core/buffer.h"

namespace rankcover {

// What must be known from elsewhere to read a file. The checksum is that of the closing table.
struct FileSeal {
  std::string name;
  std::uint64_t bytes = 0;
  std::uint64_t sections = 0;
  std::uint64_t checksum = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, bytes, sections, checksum);
  }
};

[[nodiscard]] std::uint64_t checksum_of(std::span<const std::byte> bytes);

// An open file or folder. Failed writes are std::system_errors.
class Descriptor {
 public:
  // Holds nothing if it cannot be opened, and errno says why.
  Descriptor(std::filesystem::path path, int flags);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

  void write(std::span<const std::byte> bytes) const;
  // Returns once everything written is on the disk.
  void sync() const;
  [[noreturn]] void fail() const;

 private:
  std::filesystem::path path_;
  int number_;
};

class SectionWriter {
 public:
  // The file must be new.
  explicit SectionWriter(const std::filesystem::path& path);

  void add(std::span<const std::byte> section);
  // Completes the file and waits for the disk.
  [[nodiscard]] FileSeal finish();

 private:
  Descriptor file_;
  std::uint64_t bytes_ = 0;
  std::vector<std::uint64_t> table_;
};

// A file that is missing, cut short or altered is an InputError.
class SectionReader {
 public:
  SectionReader(const std::filesystem::path& folder, const FileSeal& seal);

  [[nodiscard]] std::size_t size() const { return checksums_.size(); }
  [[nodiscard]] std::uint64_t bytes_of(std::size_t section) const {
    return starts_[section + 1] - starts_[section];
  }
  // Replaces `out`. Several threads may read at once.
  void read(std::size_t section, Bytes& out) const;
  // Reads every section.
  void verify() const;

  [[noreturn]] void refuse(const std::string& fault) const;

 private:
  void read_checked(std::uint64_t offset, std::span<std::byte> out, std::uint64_t checksum) const;

  Descriptor file_;
  std::vector<std::uint64_t> starts_{0};
  std::vector<std::uint64_t> checksums_;
};

}  // namespace rankcover
