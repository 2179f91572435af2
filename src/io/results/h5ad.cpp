// An AnnData file with the graph where scanpy keeps it: a copy of an .h5ad input, or else a new file whose X
// is the points.
#include <map>

#include "src/core/error.h"
#include "src/io/hdf5/anndata.h"
#include "src/io/hdf5/anndata_output.h"
#include "src/io/hdf5/points_copy.h"
#include "src/io/input/matrix_reader.h"
#include "src/io/output/staged_writer.h"
#include "src/io/results/array_graph.h"
#include "src/io/results/results.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr const char* kDistancesElement = "obsp/distances";
// Each gets a name in `var`.
constexpr std::uint64_t kMostVariables = std::uint64_t{1} << 24;

// The state of a mapping in the file that is extended.
struct Mapping {
  bool exists = false;
  std::optional<std::vector<std::string>> listed_keys{};
};

class H5adWriter final : public StagedWriter {
 public:
  explicit H5adWriter(const GraphTarget& target)
      : StagedWriter(target),
        extends_(points().files.size() == 1 && extends_input(target.path, points().files[0])),
        distances_(add_matrix(Layer::kDistances, kFloat64)),
        connectivities_(add_matrix(Layer::kWeights, kFloat32)) {
    if (points().files.empty()) {
      throw InputError(
          "{} also holds the points, which cannot be taken from a pipe or from --packed bytes; read "
          "them from a file, or write .csr.npz",
          target.path.string());
    }
    if (!extends_ && target.origin.columns > kMostVariables) refuse("more than 2^24 columns");
    if (target.named && !extends_) names_ = &add_spool(0, std::bind_front(&H5adWriter::encode_names, this));
  }

  // An input that cannot take the graph is refused before the search.
  void create() override {
    if (extends_) survey_input();
    StagedWriter::create();
  }

 private:
  struct Matrix {
    NumberType type;
    HiddenFile& values;
    HiddenFile& ids;
    HiddenFile& bounds;
  };

  [[nodiscard]] const PointFiles& points() const { return target().origin.data; }

  Matrix add_matrix(Layer layer, NumberType type) {
    return {type, add_spool(0, values_as(type), layer), add_spool(0, ids_as(id_type()), layer),
            add_spool(kInt64.bytes, row_ends(), layer)};
  }

  // Each name follows its length.
  void encode_names(const GraphBatch& batch, Bytes& out) const {
    for (std::size_t row = 0; row < batch.lists.size(); ++row) {
      const std::string_view name = batch.names[row];
      if (!is_utf8(name) || name.find('\0') != std::string_view::npos)
        refuse("names that are not UTF-8 text");
      const std::uint64_t length = name.size();
      for (const auto bytes : {std::as_bytes(std::span(&length, 1)), std::as_bytes(std::span(name))})
        std::ranges::copy(bytes, std::back_inserter(out));
    }
  }

  void survey_input() {
    const Hdf5Input input{Source(points().files[0])};
    if (!is_anndata(input)) throw InputError("{} is not AnnData: it lacks obs or var", input.name());
    const std::string element = choose_matrix(input, points().options);
    if (observation_count(input) != shape().rows) {
      throw InputError(
          "{}: {} has {} rows, so its graph does not fit the {} observations; write .csr.npz instead",
          input.name(), element, *shape().rows, observation_count(input));
    }
    if (element.starts_with("obsm/")) representation_ = element.substr(element.find('/') + 1);
    for (const std::string name : {"/", "obsp", "uns"}) {
      const std::string version = input.text_attribute(name, kEncodingVersion);
      const Mapping& mapping = mappings_[name] = {input.has_group(name), listed_keys(input, name)};
      if (version.empty() || version == "0.1.0" || mapping.listed_keys) continue;
      throw InputError("{}: {} has the unknown layout {}; save the file with an earlier anndata",
                       input.name(), name, shown(version));
    }
  }

  void finish(const GraphTotals& totals) override {
    if (extends_) {
      result().copy_from(Source(points().files[0]), 0);
      result().close();
    }
    AnnDataOutput file(result(), extends_ ? Hdf5Output::Mode::kExtend : Hdf5Output::Mode::kCreate);
    if (!extends_) add_points(totals.rows, file);
    const std::string distances = make_room("obsp", "distances", file);
    copy_matrix(distances_, totals.rows, totals.edges, distances, file);
    file.set_text(distances, kWriterAttribute, kWriterName);
    copy_matrix(connectivities_, totals.rows, totals.weights, make_room("obsp", "connectivities", file),
                file);
    add_settings(make_room("uns", "neighbors", file), file);
    file.close();
  }

  void add_points(std::uint64_t rows, AnnDataOutput& file) {
    file.mark("/", "anndata", "0.1.0");
    const CopiedPoints copied = copy_points(points(), rows, SparseRows::kAsCsrGroup, "X", file);
    if (is_dense(copied.kind)) file.mark("X", "array", "0.2.0");
    if (copied.kind == Kind::kSparse) file.mark_csr("X", rows, copied.columns);
    const bool headed = !copied.column_names.empty() && std::ranges::all_of(copied.column_names, is_utf8);
    file.add_frame("var", copied.columns, [&](std::uint64_t column) {
      return headed ? copied.column_names[column] : std::to_string(column);
    });
    std::optional<Source> names;
    if (names_ != nullptr) names.emplace(names_->path());
    file.add_frame("obs", rows, [&](std::uint64_t row) {
      if (!names) return std::to_string(row);
      return std::string(
          take_header(*names, load<std::uint64_t>(take_header(*names, sizeof(std::uint64_t)).data())));
    });
  }

  // Removes an earlier element of this key, and returns the path for the new one.
  std::string make_room(const std::string& name, const std::string& key, AnnDataOutput& file) {
    Mapping& mapping = mappings_[name];
    if (!std::exchange(mapping.exists, true)) file.add_mapping(name);
    std::string path = fmt::format("{}/{}", name, key);
    if (mapping.listed_keys) {
      std::vector<std::string>& keys = *mapping.listed_keys;
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
      file.remove(name + "/keys");
      file.add_names(name + "/keys", keys.size(), [&](std::uint64_t i) { return keys[i]; });
      path = fmt::format("{}/item_{}", name, std::ranges::find(keys, key) - keys.begin());
    }
    file.remove(path);
    return path;
  }

  void copy_matrix(const Matrix& matrix, std::uint64_t rows, std::uint64_t edges, const std::string& path,
                   AnnDataOutput& file) const {
    // SciPy wants one type for both.
    const NumberType index_type = std::max(rows, edges) >> 31 == 0 ? kInt32 : kInt64;
    file.add_group(path);
    file.mark_csr(path, rows, rows);
    file.add_numbers(path + "/data", matrix.type, {edges});
    file.fill(path + "/data", matrix.type, matrix.values.path());
    file.add_numbers(path + "/indices", index_type, {edges});
    file.fill(path + "/indices", id_type(), matrix.ids.path());
    file.add_numbers(path + "/indptr", index_type, {rows + 1});
    file.fill(path + "/indptr", kInt64, matrix.bounds.path());
  }

  void add_settings(const std::string& path, AnnDataOutput& file) const {
    const GraphOrigin& origin = target().origin;
    file.add_mapping(path);
    file.add_element(path + "/connectivities_key", "connectivities");
    file.add_element(path + "/distances_key", "distances");
    file.add_mapping(path + "/params");
    // scanpy counts the row itself.
    file.add_element(path + "/params/n_neighbors", *shape().k + 1);
    file.add_element(path + "/params/method", "umap");
    // UMAP may use the metric to place the graph's components, and knows no angle.
    file.add_element(path + "/params/metric", origin.metric == "angle" ? "cosine" : origin.metric);
    file.add_element(path + "/params/random_state", origin.seed);
    file.add_element(path + "/params/use_rep", representation_);
    if (representation_ != "X" && points().options.columns == fmt::format("1-{}", origin.columns))
      file.add_element(path + "/params/n_pcs", std::uint64_t{origin.columns});
  }

  bool extends_;
  Matrix distances_;
  Matrix connectivities_;
  HiddenFile* names_ = nullptr;
  std::string representation_ = "X";
  std::map<std::string, Mapping> mappings_;
};

std::unique_ptr<GraphWriter> make_h5ad_writer(const GraphTarget& target) {
  return std::make_unique<H5adWriter>(target);
}

bool is_h5ad_result(const std::filesystem::path& path) {
  const Hdf5Input file{Source(path)};
  return file.text_attribute(stored_path(file, kDistancesElement), kWriterAttribute) == kWriterName;
}

std::unique_ptr<GraphReader> open_h5ad_graph(const std::filesystem::path& path) {
  const Hdf5Input file{Source(path)};
  // The second place is where scanpy once kept it.
  for (const std::string& place :
       {stored_path(file, kDistancesElement), std::string("uns/neighbors/distances")}) {
    if (!is_sparse_matrix(file, place)) continue;
    SparseArrays matrix = sparse_matrix(file, place);
    if (matrix.storage != SparseArrays::Storage::kByRow) break;
    return open_array_graph(path, {"AnnData"},
                            {std::move(matrix.inner), std::move(matrix.values), std::move(matrix.outer)});
  }
  throw InputError("{} is not a result: it has no CSR matrix {}", file.name(), kDistancesElement);
}

}  // namespace

GraphFormat h5ad_result() {
  return {.extension = ".h5ad",
          .make_writer = make_h5ad_writer,
          .open = open_h5ad_graph,
          .is_result = is_h5ad_result,
          .size = {24, 40},
          .traits = {.weights = true, .one_length = true, .names = true},
          .extends_input = true};
}

}  // namespace rankcover
