#include "src/io/output/staged_writer.h"

#include <limits>
#include <utility>

#include "src/core/error.h"

namespace rankcover {

StagedWriter::StagedWriter(std::filesystem::path path, std::string token)
    : path_(std::move(path)), token_(std::move(token)) {
  files_.emplace_back(path_, token_);
}

HiddenFile& StagedWriter::add_spool() {
  return files_.emplace_back(path_, fmt::format("{}.{}", token_, files_.size()));
}

void StagedWriter::create() {
  for (HiddenFile& file : files_) file.create();
}

void StagedWriter::open() {
  for (HiddenFile& file : files_) file.open();
}

std::vector<std::filesystem::path> StagedWriter::hidden_files() const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(files_.size());
  for (const HiddenFile& file : files_) paths.push_back(file.path());
  return paths;
}

void StagedWriter::write(std::size_t section, std::uint64_t offset, const Bytes& bytes) const {
  sections_[section].file->write_at(sections_[section].start + offset, bytes);
}

void StagedWriter::close() {
  for (HiddenFile& file : files_) file.close();
}

void StagedWriter::commit(std::uint64_t edges) {
  open();
  finish(edges);
  result().publish();
  while (files_.size() > 1) files_.pop_back();
}

void StagedWriter::encode_int32_ids(const NeighborLists& lists, Bytes& out) const {
  Id all_bits = 0;
  encode_values<std::int32_t>(lists.neighbors.size(), out, [&](std::size_t edge) {
    all_bits |= lists.neighbors[edge].id;
    return lists.neighbors[edge].id;
  });
  if (all_bits > std::numeric_limits<std::int32_t>::max()) refuse("ids above 2^31 - 1");
}

void StagedWriter::refuse(std::string_view what) const {
  throw InputError("{} cannot hold {}; write .csv or .tsv instead", path_.string(), what);
}

}  // namespace rankcover
