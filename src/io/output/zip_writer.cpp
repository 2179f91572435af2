#include "src/io/output/zip_writer.h"

#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <exception>

#include "src/core/buffer.h"

namespace rankcover {
namespace {

constexpr zip_uint16_t kFirstOfJanuary1980 = (1 << 5) | 1;
constexpr zip_uint32_t kPlainFileMode = 0100644U << 16;
constexpr std::size_t kFlushBytes = std::size_t{512} << 10;

// Given a path, libzip would write a temporary file of its own, which an interrupted run would leave behind.
class Sink {
 public:
  explicit Sink(const HiddenFile& file) : file_(file) {}

  static zip_int64_t callback(void* sink, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto* self = static_cast<Sink*>(sink);
    try {
      return self->run(data, size, command);
    } catch (...) {  // An exception must not cross libzip's C frames.
      self->failure_ = std::current_exception();
      return -1;
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  zip_int64_t run(void* data, zip_uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_WRITE:
        pending_.resize(pending_.size() + size);
        std::copy_n(static_cast<const std::byte*>(data), size, pending_.data() + pending_.size() - size);
        if (pending_.size() >= kFlushBytes) flush();
        return static_cast<zip_int64_t>(size);
      case ZIP_SOURCE_TELL_WRITE:
        return static_cast<zip_int64_t>(offset_ + pending_.size());
      case ZIP_SOURCE_SEEK_WRITE:
        flush();
        offset_ =
            static_cast<zip_uint64_t>(zip_source_seek_compute_offset(offset_, end_, data, size, nullptr));
        return 0;
      case ZIP_SOURCE_COMMIT_WRITE:
        flush();
        return 0;
      case ZIP_SOURCE_ERROR: {
        const zip_error_t error{ZIP_ER_WRITE, EIO, nullptr};
        return zip_error_to_data(&error, data, size);
      }
      default:  // The archive starts empty, and the hidden file cleans up after itself.
        return 0;
    }
  }

  void flush() {
    file_.write_at(offset_, pending_);
    offset_ += pending_.size();
    end_ = std::max(end_, offset_);
    pending_.clear();
  }

  const HiddenFile& file_;
  Bytes pending_;
  zip_uint64_t offset_ = 0;
  zip_uint64_t end_ = 0;
  std::exception_ptr failure_;
};

bool add(zip_t* archive, const ZipMember& member) {
  const auto* bytes = std::get_if<std::string>(&member.content);
  zip_source_t* content =
      bytes != nullptr
          ? zip_source_buffer(archive, bytes->data(), bytes->size(), 0)
          : zip_source_file(archive, std::get<std::filesystem::path>(member.content).c_str(), 0, -1);
  const zip_int64_t added = content == nullptr ? -1 : zip_file_add(archive, member.name.c_str(), content, 0);
  if (added < 0) {
    zip_source_free(content);
    return false;
  }
  const auto index = static_cast<zip_uint64_t>(added);
  return zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(archive, index, 0, kFirstOfJanuary1980, 0) == 0 &&
         zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, kPlainFileMode) == 0;
}

}  // namespace

void write_zip(const HiddenFile& archive, std::span<const ZipMember> members) {
  Sink sink(archive);
  zip_source_t* target = zip_source_function_create(Sink::callback, &sink, nullptr);
  zip_t* zip = target == nullptr ? nullptr : zip_open_from_source(target, ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  if (zip == nullptr) {
    zip_source_free(target);
    archive.fail(ENOMEM);
  }
  if (std::ranges::all_of(members, [&](const ZipMember& member) { return add(zip, member); }) &&
      zip_close(zip) == 0)
    return;
  const int error = zip_error_code_system(zip_get_error(zip));
  zip_discard(zip);
  sink.rethrow_failure();
  archive.fail(error == 0 ? EIO : error);
}

}  // namespace rankcover
