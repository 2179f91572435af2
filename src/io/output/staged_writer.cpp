#include "src/io/output/staged_writer.h"

#include <limits>
#include <utility>

#include "src/core/error.h"

namespace rankcover {

StagedWriter::StagedWriter(GraphTarget target) : target_(std::move(target)) {
  files_.emplace_back(target_.path, target_.token);
}

void StagedWriter::add_section(std::uint64_t start, Encode encode, Layer layer) {
  sections_.push_back({&result(), start, std::move(encode), layer});
}

HiddenFile& StagedWriter::add_spool(std::uint64_t start, Encode encode, Layer layer) {
  HiddenFile& spool = files_.emplace_back(target_.path, fmt::format("{}.{}", target_.token, files_.size()));
  sections_.push_back({&spool, start, std::move(encode), layer});
  return spool;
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

std::vector<Layer> StagedWriter::sections() const {
  std::vector<Layer> layers;
  layers.reserve(sections_.size());
  for (const Section& section : sections_) layers.push_back(section.layer);
  return layers;
}

void StagedWriter::encode(std::size_t section, const GraphBatch& batch, Bytes& out) const {
  sections_[section].encode(batch, out);
}

void StagedWriter::write(std::size_t section, std::uint64_t offset, const Bytes& bytes) const {
  sections_[section].file->write_at(sections_[section].start + offset, bytes);
}

void StagedWriter::close() {
  for (HiddenFile& file : files_) file.close();
}

void StagedWriter::commit(const GraphTotals& totals) {
  if (totals.rows != shape().rows.value_or(totals.rows))
    throw std::logic_error("the graph does not have the rows that were announced");
  open();
  finish(totals);
  result().publish();
  while (files_.size() > 1) files_.pop_back();
}

NumberType StagedWriter::id_type() const {
  return shape().id_limit() > (std::uint64_t{1} << 31) ? kInt64 : kInt32;
}

StagedWriter::Encode StagedWriter::ids_as(NumberType type) const {
  if (type.bytes < id_type().bytes) refuse("ids above 2^31 - 1");
  return [this, type](const GraphBatch& batch, Bytes& out) {
    const std::span edges(batch.lists.neighbors);
    if (type == kInt64)
      return encode_values<std::int64_t>(edges.size(), out, [&](std::size_t edge) { return edges[edge].id; });
    Id all_bits = 0;
    encode_values<std::int32_t>(edges.size(), out, [&](std::size_t edge) {
      all_bits |= edges[edge].id;
      return edges[edge].id;
    });
    if (all_bits > std::numeric_limits<std::int32_t>::max()) refuse("ids above 2^31 - 1");
  };
}

StagedWriter::Encode StagedWriter::values_as(NumberType type, double divisor) const {
  return [this, type, divisor](const GraphBatch& batch, Bytes& out) {
    const auto encode = [&](const auto& value) {
      if (type == kFloat64) return encode_values<double>(batch.lists.neighbors.size(), out, value);
      encode_values<float>(batch.lists.neighbors.size(), out, value);
      if (find_unusable(values_of<float>(out))) refuse("distances beyond the range of float32");
    };
    const Neighbor* edges = batch.lists.neighbors.data();
    if (divisor == 1) return encode([&](std::size_t edge) { return edges[edge].distance; });
    encode([&](std::size_t edge) { return edges[edge].distance / divisor; });
  };
}

StagedWriter::Encode StagedWriter::row_ends() {
  return [](const GraphBatch& batch, Bytes& out) {
    encode_values<std::int64_t>(batch.lists.size(), out, [&](std::size_t row) {
      return batch.first_edge + batch.lists.offsets[row + 1];
    });
  };
}

void StagedWriter::refuse(std::string_view what) const {
  throw InputError("{} cannot hold {}; write .csv or .tsv instead", target_.path.string(), what);
}

}  // namespace rankcover
