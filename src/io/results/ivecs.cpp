// TEXMEX's ground truth: each row is k, then k ids, all int32. It has no distances.
#include <cstring>

#include "src/core/error.h"
#include "src/io/input/matrix_reader.h"
#include "src/io/output/staged_writer.h"
#include "src/io/results/array_graph.h"
#include "src/io/results/results.h"

namespace rankcover {
namespace {

class IvecsWriter final : public StagedWriter {
 public:
  explicit IvecsWriter(const GraphTarget& target) : StagedWriter(target) {
    add_section(0, [encode_ids = ids_as(kInt32)](const GraphBatch& batch, Bytes& out) {
      Bytes ids;
      encode_ids(batch, ids);
      out.resize(ids.size() + batch.lists.size() * kInt32.bytes);
      std::byte* at = out.data();
      for (std::size_t row = 0; row < batch.lists.size(); ++row) {
        const auto length = static_cast<std::uint32_t>(batch.lists[row].size());
        std::memcpy(at, &length, sizeof length);
        at = std::copy_n(ids.data() + batch.lists.offsets[row] * kInt32.bytes, length * kInt32.bytes,
                         at + sizeof length);
      }
    });
  }

 private:
  void finish(const GraphTotals& /*totals*/) override {}
};

std::unique_ptr<GraphWriter> make_ivecs_writer(const GraphTarget& target) {
  return std::make_unique<IvecsWriter>(target);
}

std::unique_ptr<GraphReader> open_ivecs_graph(const std::filesystem::path& path) {
  Source source(path);
  if (!source.seekable()) throw InputError("cannot read {} as a result: decompress it first", source.name());
  const std::uint64_t k =
      source.size() == 0 ? 0 : load<std::uint32_t>(take_header(source, kInt32.bytes).data());
  const std::uint64_t row_bytes = (k + 1) * kInt32.bytes;
  if (source.size() % row_bytes != 0) {
    throw InputError("{} is cut short, or its rows differ in length: it ends inside row {} of {} ids",
                     source.name(), source.size() / row_bytes + 1, k);
  }
  return open_array_graph(
      path, {"ivecs", source.size() / row_bytes, k},
      {.ids = array_in_file(path, 0, kInt32, source.size() / kInt32.bytes), .lengths_inline = true});
}

}  // namespace

GraphFormat ivecs_result() {
  return {.extension = ".ivecs",
          .make_writer = make_ivecs_writer,
          .open = open_ivecs_graph,
          .size = {4, 4},
          .traits = {.one_length = true, .float32 = true}};
}

}  // namespace rankcover
