#include "src/io/input/zip_archive.h"

#include <zip.h>

#include <algorithm>

#include "src/core/error.h"

namespace rankcover {

ZipArchive::ZipArchive(Source source) : name_(source.name()) {
  // The directory of an archive is at its end, so a stream must be held whole.
  const auto bytes = std::make_shared<Buffer<char>>(source.seekable() ? Buffer<char>() : source.read_rest());
  zip_source_t* content = source.seekable()
                              ? zip_source_file_create(name_.c_str(), 0, -1, nullptr)
                              : zip_source_buffer_create(bytes->data(), bytes->size(), 0, nullptr);
  zip_t* archive = content == nullptr ? nullptr : zip_open_from_source(content, ZIP_RDONLY, nullptr);
  if (archive == nullptr) {
    zip_source_free(content);
    throw InputError("{} is cut short, damaged, or not a .npz archive", name_);
  }
  archive_.reset(archive, [bytes](zip_t* open) { zip_discard(open); });
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive, 0));
  for (zip_uint64_t member = 0; member < count; ++member) {
    if (const char* name = zip_get_name(archive, member, 0)) members_.emplace_back(name);
  }
}

bool ZipArchive::has(const std::string& member) const { return std::ranges::count(members_, member) != 0; }

Source ZipArchive::open(const std::string& member) const {
  const std::string name = fmt::format("{} ({})", name_, member);
  zip_file_t* opened = zip_fopen(archive_.get(), member.c_str(), 0);
  if (opened == nullptr) throw InputError("cannot read {}: {}", name, zip_strerror(archive_.get()));
  const std::shared_ptr<zip_file_t> file(opened,
                                         [archive = archive_](zip_file_t* open) { zip_fclose(open); });
  return {name, [name, file](std::span<char> out) {
            const zip_int64_t count = zip_fread(file.get(), out.data(), out.size());
            if (count < 0) throw InputError("cannot read {}: {}", name, zip_file_strerror(file.get()));
            return static_cast<std::size_t>(count);
          }};
}

}  // namespace rankcover
