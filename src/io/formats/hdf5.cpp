// HDF5 as input: ann-benchmarks' sets, AnnData's matrices, or any data set by name.
#include <utility>

#include "src/core/error.h"
#include "src/io/formats/formats.h"
#include "src/io/hdf5/anndata.h"
#include "src/io/hdf5/snapshot_header.h"
#include "src/io/input/columns.h"
#include "src/io/input/matrix_reader.h"
#include "src/io/input/parts.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

// Adds the names of the observations to a matrix with a row for each.
class ObservationsReader final : public Reader {
 public:
  ObservationsReader(std::unique_ptr<Reader> matrix, const Hdf5Input& file)
      : matrix_(std::move(matrix)), file_(file), path_(observation_names(file)), rows_(file.length(path_)) {}

  std::string describe() const override { return matrix_->describe(); }
  bool splits() const override { return matrix_->splits(); }
  Points read_part(std::size_t part, std::size_t parts) override {
    Points points = matrix_->read_part(part, parts);
    first_ = part_start(rows_, part, parts);
    count_ = points.size();
    return points;
  }
  std::optional<Points> next_batch() override {
    std::optional<Points> points = matrix_->next_batch();
    first_ += std::exchange(count_, points ? points->size() : 0);
    return points;
  }
  Names take_names() override { return file_.strings(path_, first_, count_); }

 private:
  std::unique_ptr<Reader> matrix_;
  Hdf5Input file_;
  std::string path_;
  std::uint64_t rows_;
  std::uint64_t first_ = 0;
  std::uint64_t count_ = 0;
};

// ann-benchmarks stores sets as all their members, and the size of each.
std::optional<SparseArrays> sparse_arrays_at(const Hdf5Input& file, const std::string& path) {
  if (is_sparse_matrix(file, path)) return sparse_matrix(file, path);
  if (!file.has_array("size_" + path)) return std::nullopt;
  const StoredArray sizes = file.numbers("size_" + path);
  const std::vector<std::uint64_t> dimension = file.counts_attribute("/", "dimension");
  return SparseArrays{SparseArrays::Storage::kByRowLength,
                      {sizes.size(), dimension.empty() ? kMostSparseColumns : dimension[0]},
                      sizes,
                      file.numbers(path)};
}

std::string describe_element(const Hdf5Input& file, const std::string& element) {
  const std::string distance = file.text_attribute("/", "distance");
  return fmt::format("{} {}{}{}", is_anndata(file) ? "AnnData" : "HDF5", element, describe_snapshot(file),
                     distance.empty() ? "" : fmt::format(", meant for {} distance", shown(distance)));
}

bool looks_like_hdf5(std::string_view head) { return head.starts_with("\x89HDF\r\n\x1a\n"); }

std::unique_ptr<Reader> open_hdf5(Source source, const ReadOptions& options) {
  const Hdf5Input file(std::move(source));
  const std::string element = choose_matrix(file, options);
  const std::string path = stored_path(file, element);
  std::unique_ptr<Reader> matrix;
  std::uint64_t rows = 0;
  if (std::optional<SparseArrays> arrays = sparse_arrays_at(file, path)) {
    refuse_columns(file.name(), options.columns, "sparse rows");
    rows = arrays->shape.rows;
    matrix =
        open_sparse_arrays(file.name(), describe_element(file, element), std::move(*arrays), file.seekable());
  } else if (lacks_particles(file, path)) {
    matrix = open_matrix(Source(file.name(), std::span<const char>()),
                         {describe_element(file, element), kFloat32, 0, 3}, options);
  } else {
    const StoredArray values = file.numbers(path);
    rows = values.shape()[0];
    const std::uint64_t columns = element_count(std::span(values.shape()).subspan(1));
    matrix =
        open_matrix(values.open(), {describe_element(file, element), values.type(), rows, columns}, options);
  }
  if (!options.names) return matrix;
  if (!is_anndata(file) || observation_count(file) != rows) refuse_names(file.name());
  return std::make_unique<ObservationsReader>(std::move(matrix), file);
}

}  // namespace

InputFormat hdf5_input() {
  return {.extensions = {".h5", ".hdf5", ".hdf", ".h5ad"},
          .open = open_hdf5,
          .recognise = looks_like_hdf5,
          .dataset = true,
          .names = true};
}

}  // namespace rankcover
