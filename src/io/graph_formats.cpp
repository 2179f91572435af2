// The registry of graph formats.
#include <algorithm>
#include <array>
#include <cmath>

#include "src/core/error.h"
#include "src/io/file_name.h"
#include "src/io/input/compression.h"
#include "src/io/output/hidden_file.h"
#include "src/io/results/results.h"

namespace rankcover {
namespace {

// Bytes for each edge.
struct EdgeSize {
  double finished;  // Text adds the digits of two ids.
  double at_least;  // On disk, while the file is being written.
  bool is_text = false;
};

struct GraphFormat {
  std::string_view extension;
  MakeGraphWriter* make_writer;
  OpenGraph* open;
  IsResult* is_result;  // Null if a result cannot be told from data.
  EdgeSize size;
  GraphTraits traits{};
  double most_radius_edges = kInfinity;
};

bool always(const std::filesystem::path& /*path*/) { return true; }

constexpr EdgeSize kEdgeLine{21, 8, true};
constexpr GraphTraits kWeightedEdges{
    .distances = false, .weights = true, .each_edge_once = true, .names = true};
constexpr GraphTraits kScanpyGraph{.weights = true, .one_length = true, .names = true};

// The first match counts.
constexpr std::array kGraphFormats{
    GraphFormat{".csv", make_csv_writer, open_csv_graph, is_csv_result, kEdgeLine, {.names = true}},
    GraphFormat{".tsv", make_tsv_writer, open_tsv_graph, is_tsv_result, kEdgeLine, {.names = true}},
    GraphFormat{".csr.npz", make_scipy_writer, open_npz_graph, always, {12, 24}},
    GraphFormat{".npz", make_npz_writer, open_npz_graph, is_npz_result, {12, 24}},
    GraphFormat{".ibin", make_ibin_writer, open_ibin_graph, is_ibin_result, {8, 8}, {}, 0x1p31},
    GraphFormat{".ivecs", make_ivecs_writer, open_ivecs_graph, nullptr, {4, 4}, {.one_length = true}},
    GraphFormat{".mtx", make_mtx_writer, open_mtx_graph, is_mtx_result, kEdgeLine},
    GraphFormat{".ncol", make_ncol_writer, open_ncol_graph, always, kEdgeLine, kWeightedEdges},
    GraphFormat{".hdf5",
                make_ann_benchmarks_writer,
                open_ann_benchmarks_graph,
                is_ann_benchmarks_result,
                {8, 16},
                {.one_length = true}},
    GraphFormat{".h5",
                make_ann_benchmarks_writer,
                open_ann_benchmarks_graph,
                is_ann_benchmarks_result,
                {8, 16},
                {.one_length = true}},
    GraphFormat{".h5ad", make_h5ad_writer, open_h5ad_graph, is_h5ad_result, {24, 40}, kScanpyGraph},
};

const GraphFormat* find_format(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kGraphFormats, [&](const GraphFormat& format) { return has_extension(name, format.extension); });
  return found == kGraphFormats.end() ? nullptr : found;
}

std::string known_extensions() {
  std::string known;
  for (const GraphFormat& format : kGraphFormats)
    known += fmt::format("{}{}", known.empty() ? "" : ", ", format.extension);
  return known;
}

const GraphFormat& output_format(const std::filesystem::path& path) {
  if (const GraphFormat* format = find_format(is_standard_output(path) ? ".csv" : path.string()))
    return *format;
  throw InputError("cannot write {}: its extension is not an output format; end the name in one of {}",
                   path.string(), known_extensions());
}

}  // namespace

GraphTraits graph_traits(const std::filesystem::path& path) { return output_format(path).traits; }

bool extends_input(const std::filesystem::path& output, const std::filesystem::path& input) {
  return has_extension(output.string(), ".h5ad") &&
         has_extension(without_compression(input.string()), ".h5ad");
}

std::unique_ptr<GraphWriter> make_graph_writer(const GraphTarget& target) {
  if (is_standard_output(target.path)) return make_standard_output_writer(target);
  const GraphFormat& format = output_format(target.path);
  if (format.traits.one_length && !target.shape.k) {
    throw InputError("{} holds k neighbours for every row, which a radius does not give; write .npz instead",
                     target.path.string());
  }
  return format.make_writer(target);
}

void check_graph_output(const std::filesystem::path& path) {
  if (is_standard_output(path)) return;
  HiddenFile trial(path, random_token());
  output_format(path);
  trial.create();
}

double graph_file_bytes(const std::filesystem::path& path, double rows, double edges, bool by_radius) {
  const EdgeSize size = output_format(path).size;
  if (size.is_text) return edges * (size.finished + 2 * std::ceil(std::log10(rows + 1)));
  return edges * size.finished + (by_radius ? rows * sizeof(std::uint64_t) : 0);
}

void check_graph_room(const std::filesystem::path& path, double edges, bool by_radius) {
  if (path.empty() || is_standard_output(path)) return;
  const GraphFormat& format = output_format(path);
  if (by_radius && edges > format.most_radius_edges) {
    throw InputError(
        "{}: the graph would have about {:.3g} edges, but this format holds {:.3g}; write .npz or use a "
        "smaller radius",
        path.string(), edges, format.most_radius_edges);
  }
  std::error_code unknown;
  const auto free = static_cast<double>(
      std::filesystem::space(std::filesystem::absolute(path).parent_path(), unknown).available);
  const double needed = edges * format.size.at_least;
  // Some file systems report no size at all.
  if (needed <= free || free == 0) return;
  throw InputError(
      "{}: the graph would have about {:.3g} edges and need {:.3g} GB, but the disk has {:.3g} GB free; ask "
      "for fewer neighbours",
      path.string(), edges, needed / 1e9, free / 1e9);
}

std::unique_ptr<GraphReader> open_graph(const std::filesystem::path& path) {
  if (is_pipe(path))
    throw InputError("cannot read {} as a result: it must be a file, not a pipe", path.string());
  if (const GraphFormat* format = find_format(without_compression(path.string()))) return format->open(path);
  throw InputError("cannot read {} as a result: its name must end in one of {}", path.string(),
                   known_extensions());
}

std::optional<GraphInfo> inspect_graph(const std::filesystem::path& path) {
  const GraphFormat* format = find_format(without_compression(path.string()));
  std::error_code not_a_result;
  if (format == nullptr || format->is_result == nullptr ||
      !std::filesystem::is_regular_file(path, not_a_result) || !format->is_result(path)) {
    return std::nullopt;
  }
  return format->open(path)->info();
}

}  // namespace rankcover
