// What all graph writers share: hidden files, and the place of each section in one of them.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "src/io/graph_writer.h"
#include "src/io/output/hidden_file.h"

namespace rankcover {

class StagedWriter : public GraphWriter {
 public:
  void create() final;
  void open() final;
  std::vector<std::filesystem::path> hidden_files() const final;
  std::size_t sections() const final { return sections_.size(); }
  void write(std::size_t section, std::uint64_t offset, const Bytes& bytes) const final;
  void close() final;
  void commit(std::uint64_t edges) final;

 protected:
  StagedWriter(std::filesystem::path path, std::string token);

  // The file that becomes the output.
  [[nodiscard]] HiddenFile& result() { return files_.front(); }
  // A file for a section whose place in the output is not known yet.
  HiddenFile& add_spool();
  void add_section(const HiddenFile& file, std::uint64_t start) { sections_.push_back({&file, start}); }
  // Completes result(), with all files open and all sections written.
  virtual void finish(std::uint64_t edges) = 0;

  void encode_int32_ids(const NeighborLists& lists, Bytes& out) const;
  [[noreturn]] void refuse(std::string_view what) const;

 private:
  struct Section {
    const HiddenFile* file;
    std::uint64_t start;
  };

  std::filesystem::path path_;
  std::string token_;
  std::deque<HiddenFile> files_;
  std::vector<Section> sections_;
};

// Replaces `out` with `value(i)` for each i below `count`.
template <class T, class Value>
void encode_values(std::size_t count, Bytes& out, const Value& value) {
  out.resize(count * sizeof(T));
  T* values = reinterpret_cast<T*>(out.data());
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(value(i));
}

}  // namespace rankcover
