// Files of records that each carry their own checksum, so that whatever a kill or a bad disk has spoilt is
// passed over and the rest still counts.
#pragma once

#include <cstdio>
#include <filesystem>
#include <future>
#include <memory>
#include <mutex>
#include <optional>

#include "src/core/neighbor.h"

namespace rankcover {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

// The ids from `first` to `last`, both included.
struct IdRange {
  Id first = 0;
  Id last = ~Id{0};
};

class RecordWriter {
 public:
  explicit RecordWriter(std::filesystem::path path);

  // Several threads may call it.
  void append(IdRange ids, std::span<const std::byte> body);
  // What was appended now outlives the process.
  void flush();
  // So that it outlives the host too, it starts on its way to the disk, or is waited for.
  void start_sync();
  void sync();

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, FileCloser> file_;
  std::mutex appending_;
  std::future<void> syncing_;
};

class RecordReader {
 public:
  // A missing file has no records.
  explicit RecordReader(const std::filesystem::path& path);

  // Moves to the next record, if there is one.
  std::optional<IdRange> next();
  // Its bytes, unless they are damaged.
  [[nodiscard]] std::optional<Bytes> body();

  struct Header {
    IdRange ids;
    std::uint64_t bytes = 0;
    std::uint64_t body_hash = 0;
    std::uint64_t hash = 0;  // Of the fields above.
  };

 private:
  std::unique_ptr<std::FILE, FileCloser> file_;
  std::uint64_t size_ = 0;
  std::uint64_t end_of_record_ = 0;
  Header header_;
};

// A file of one record, which replaces an earlier one only once it is on the disk.
void write_record(const std::filesystem::path& path, std::span<const std::byte> body);
[[nodiscard]] std::optional<Bytes> read_record(const std::filesystem::path& path);

}  // namespace rankcover
