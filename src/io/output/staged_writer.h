// What all writers of graph files share: hidden files, and the place of each section in one of them.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "src/io/graph_writer.h"
#include "src/io/input/numbers.h"
#include "src/io/output/hidden_file.h"

namespace rankcover {

class StagedWriter : public GraphWriter {
 public:
  void create() override;
  void open() final;
  std::vector<std::filesystem::path> hidden_files() const final;
  std::vector<Layer> sections() const final;
  void encode(std::size_t section, const GraphBatch& batch, Bytes& out) const final;
  void write(std::size_t section, std::uint64_t offset, const Bytes& bytes) const final;
  void close() final;
  void commit(const GraphTotals& totals) final;

 protected:
  using Encode = std::function<void(const GraphBatch& batch, Bytes& out)>;

  explicit StagedWriter(GraphTarget target);

  [[nodiscard]] const GraphTarget& target() const { return target_; }
  [[nodiscard]] const GraphShape& shape() const { return target_.shape; }
  // The file that becomes the output.
  [[nodiscard]] HiddenFile& result() { return files_.front(); }
  // A section that starts at a known place in result().
  void add_section(std::uint64_t start, Encode encode, Layer layer = Layer::kDistances);
  // A section in a file of its own, after `start` bytes, for finish() to deal with.
  HiddenFile& add_spool(std::uint64_t start, Encode encode, Layer layer = Layer::kDistances);
  // Completes result(), with all files open and all sections written.
  virtual void finish(const GraphTotals& totals) = 0;

  // int32, or int64 where ids need it.
  [[nodiscard]] NumberType id_type() const;
  [[nodiscard]] Encode ids_as(NumberType type) const;
  [[nodiscard]] Encode values_as(NumberType type, double divisor = 1) const;
  // Where each row's edges end, as int64. The zero before the first is not included.
  [[nodiscard]] static Encode row_ends();
  [[noreturn]] void refuse(std::string_view what) const;

 private:
  struct Section {
    const HiddenFile* file;
    std::uint64_t start;
    Encode encode;
    Layer layer;
  };

  GraphTarget target_;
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
