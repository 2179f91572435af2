// A data set of ann-benchmarks: `neighbors` and `distances` for each row of `test`, among the rows of
// `train`.
#include "src/io/hdf5/hdf5_input.h"
#include "src/io/hdf5/points_copy.h"
#include "src/io/output/staged_writer.h"
#include "src/io/results/array_graph.h"
#include "src/io/results/results.h"

namespace rankcover {
namespace {

class AnnBenchmarksWriter final : public StagedWriter {
 public:
  explicit AnnBenchmarksWriter(const GraphTarget& target)
      : StagedWriter(target),
        ids_(add_spool(0, ids_as(id_type()))),
        // Its Hamming distance is a fraction of the bits.
        distances_(add_spool(0, values_as(kFloat32, target.origin.metric == "hamming"
                                                        ? static_cast<double>(target.origin.columns)
                                                        : 1))) {}

 private:
  void finish(const GraphTotals& totals) override {
    const GraphOrigin& origin = target().origin;
    Hdf5Output file(result(), Hdf5Output::Mode::kCreate);
    file.set_text("/", kWriterAttribute, kWriterName);
    file.set_text("/", "distance", origin.metric == "cosine" ? "angular" : origin.metric);
    file.set_text("/", "point_type",
                  origin.metric == "hamming" || origin.metric == "jaccard" ? "bit" : "float");
    file.set_text("/", "type", "dense");
    file.set_count("/", "dimension", origin.columns);
    file.add_numbers("neighbors", id_type(), {totals.rows, shape().k});
    file.fill("neighbors", id_type(), ids_.path());
    file.add_numbers("distances", kFloat32, {totals.rows, shape().k});
    file.fill("distances", kFloat32, distances_.path());

    const CopiedPoints train =
        copy_points(origin.data, shape().id_limit(), SparseRows::kLeaveOut, "train", file);
    if (shape().targets) {
      copy_points(origin.queries, totals.rows, SparseRows::kLeaveOut, "test", file);
    } else if (is_dense(train.kind)) {
      file.add_link("test", "train");
    }
    file.close();
  }

  HiddenFile& ids_;
  HiddenFile& distances_;
};

std::unique_ptr<GraphWriter> make_ann_benchmarks_writer(const GraphTarget& target) {
  return std::make_unique<AnnBenchmarksWriter>(target);
}

bool is_ann_benchmarks_result(const std::filesystem::path& path) {
  return Hdf5Input(Source(path)).text_attribute("/", kWriterAttribute) == kWriterName;
}

std::unique_ptr<GraphReader> open_ann_benchmarks_graph(const std::filesystem::path& path) {
  const Hdf5Input file{Source(path)};
  GraphArrays arrays{file.numbers("neighbors")};
  if (file.has_array("distances")) arrays.distances = file.numbers("distances");
  return open_array_graph(path, {"ann-benchmarks HDF5"}, std::move(arrays));
}

}  // namespace

GraphFormat hdf5_result() {
  return {.extension = ".hdf5",
          .make_writer = make_ann_benchmarks_writer,
          .open = open_ann_benchmarks_graph,
          .is_result = is_ann_benchmarks_result,
          .size = {8, 16},
          .traits = {.one_length = true}};
}

GraphFormat h5_result() {
  GraphFormat format = hdf5_result();
  format.extension = ".h5";
  return format;
}

}  // namespace rankcover
