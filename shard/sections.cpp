#include "shard/sections.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <system_error>

#include "src/core/error.h"

namespace rankcover {

std::uint64_t checksum_of(std::span<const std::byte> bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

Descriptor::Descriptor(std::filesystem::path path, int flags)
    : path_(std::move(path)), number_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {}

Descriptor::~Descriptor() {
  if (is_open()) ::close(number_);
}

void Descriptor::write(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(number_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail();
    if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

void Descriptor::sync() const {
  if (::fsync(number_) != 0) fail();
}

void Descriptor::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

SectionWriter::SectionWriter(const std::filesystem::path& path) : file_(path, O_WRONLY | O_CREAT | O_EXCL) {
  if (!file_.is_open() && errno == ENOENT)
    throw InputError("cannot write {}: its folder must be shared by all ranks", path.string());
  if (!file_.is_open()) file_.fail();
}

void SectionWriter::add(std::span<const std::byte> section) {
  file_.write(section);
  // The disk works while the rest is being made, so finish() has little to wait for.
  ::sync_file_range(file_.number(), static_cast<off_t>(bytes_), static_cast<off_t>(section.size()),
                    SYNC_FILE_RANGE_WRITE);
  bytes_ += section.size();
  table_.insert(table_.end(), {section.size(), checksum_of(section)});
}

FileSeal SectionWriter::finish() {
  const std::span<const std::byte> table = std::as_bytes(std::span(table_));
  file_.write(table);
  file_.sync();
  return {file_.path().filename().string(), bytes_ + table.size(), table_.size() / 2, checksum_of(table)};
}

SectionReader::SectionReader(const std::filesystem::path& folder, const FileSeal& seal)
    : file_(folder / seal.name, O_RDONLY | O_NONBLOCK) {
  struct stat status {};
  if (!file_.is_open() || ::fstat(file_.number(), &status) != 0) {
    if (errno == ENOENT) refuse("is missing");
    throw InputError("cannot read {}: {}", file_.path().string(), std::generic_category().message(errno));
  }
  if (const auto size = static_cast<std::uint64_t>(status.st_size); size != seal.bytes) {
    refuse(fmt::format("is {}: it has {} bytes, not {}", size < seal.bytes ? "truncated" : "too long", size,
                       seal.bytes));
  }
  constexpr std::uint64_t kEntryBytes = 2 * sizeof(std::uint64_t);
  if (seal.sections > seal.bytes / kEntryBytes) refuse("does not match the manifest");
  std::vector<std::uint64_t> table(2 * seal.sections);
  const std::uint64_t table_start = seal.bytes - kEntryBytes * seal.sections;
  read_checked(table_start, std::as_writable_bytes(std::span(table)), seal.checksum);
  for (std::size_t entry = 0; entry < table.size(); entry += 2) {
    if (table[entry] > table_start - starts_.back()) refuse("does not match the manifest");
    starts_.push_back(starts_.back() + table[entry]);
    checksums_.push_back(table[entry + 1]);
  }
}

void SectionReader::read(std::size_t section, Bytes& out) const {
  if (section >= size()) refuse("does not match the manifest");
  out.clear();
  out.resize(bytes_of(section));
  read_checked(starts_[section], out, checksums_[section]);
}

void SectionReader::verify() const {
  Bytes bytes;
  for (std::size_t section = 0; section < size(); ++section) read(section, bytes);
}

void SectionReader::read_checked(std::uint64_t offset, std::span<std::byte> out,
                                 std::uint64_t checksum) const {
  for (std::size_t done = 0; done < out.size();) {
    const ssize_t count =
        ::pread(file_.number(), out.data() + done, out.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) refuse("is truncated");
    if (count < 0 && errno != EINTR)
      throw InputError("cannot read {}: {}", file_.path().string(), std::generic_category().message(errno));
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  if (checksum_of(out) != checksum)
    refuse(fmt::format("was altered: the checksum of bytes {} to {} is wrong", offset, offset + out.size()));
}

void SectionReader::refuse(const std::string& fault) const {
  throw InputError("the index is damaged: {} {}; restore it or build it again", file_.path().string(), fault);
}

}  // namespace rankcover
