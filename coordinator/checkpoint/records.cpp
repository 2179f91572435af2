#include "coordinator/checkpoint/records.h"

#include <unistd.h>
#include <xxhash.h>

namespace rankcover {
namespace {

std::uint64_t hash_of_header(const RecordReader::Header& header) {
  return XXH3_64bits(&header, offsetof(RecordReader::Header, hash));
}

}  // namespace

RecordWriter::RecordWriter(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "wbe")) {
  check(file_ != nullptr);
}

void RecordWriter::check(bool succeeded) const {
  if (succeeded) return;
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write the checkpoint " + path_.string());
}

void RecordWriter::append(IdRange ids, std::span<const std::byte> body) {
  RecordReader::Header header{ids, body.size(), XXH3_64bits(body.data(), body.size())};
  header.hash = hash_of_header(header);
  const std::scoped_lock lock(appending_);
  check(std::fwrite(&header, sizeof header, 1, file_.get()) == 1);
  check(body.empty() || std::fwrite(body.data(), body.size(), 1, file_.get()) == 1);
}

void RecordWriter::flush() { check(std::fflush(file_.get()) == 0); }

void RecordWriter::start_sync() {
  // A slow disk must not hold up the search. It gets the rest next time.
  if (syncing_.valid() && syncing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  if (syncing_.valid()) syncing_.get();
  syncing_ = std::async(std::launch::async, [this] { check(fdatasync(fileno(file_.get())) == 0); });
}

void RecordWriter::sync() {
  if (syncing_.valid()) syncing_.get();
  check(std::fflush(file_.get()) == 0 && fdatasync(fileno(file_.get())) == 0);
}

RecordReader::RecordReader(const std::filesystem::path& path) : file_(std::fopen(path.c_str(), "rbe")) {
  if (file_) {
    size_ = std::filesystem::file_size(path);
  } else if (const int error = errno; error != ENOENT) {
    throw std::system_error(error, std::generic_category(), "cannot read the checkpoint " + path.string());
  }
}

std::optional<IdRange> RecordReader::next() {
  if (!file_ || fseeko(file_.get(), static_cast<off_t>(end_of_record_), SEEK_SET) != 0 ||
      std::fread(&header_, sizeof header_, 1, file_.get()) != 1 || header_.hash != hash_of_header(header_) ||
      header_.bytes > size_) {
    return std::nullopt;
  }
  end_of_record_ += sizeof header_ + header_.bytes;
  return header_.ids;
}

std::optional<Bytes> RecordReader::body() {
  Bytes bytes(header_.bytes);
  if (!bytes.empty() && std::fread(bytes.data(), bytes.size(), 1, file_.get()) != 1) return std::nullopt;
  if (XXH3_64bits(bytes.data(), bytes.size()) != header_.body_hash) return std::nullopt;
  return bytes;
}

void write_record(const std::filesystem::path& path, std::span<const std::byte> body) {
  const std::filesystem::path unfinished = path.string() + ".new";
  RecordWriter writer(unfinished);
  writer.append({}, body);
  writer.sync();
  std::filesystem::rename(unfinished, path);
}

std::optional<Bytes> read_record(const std::filesystem::path& path) {
  RecordReader reader(path);
  return reader.next() ? reader.body() : std::nullopt;
}

}  // namespace rankcover
