// The registry of graph formats.
#include "src/io/graph_formats.h"

#include <fmt/ranges.h>

#include <cmath>

#include "src/core/error.h"
#include "src/core/registry.h"
#include "src/io/file_name.h"
#include "src/io/input/compression.h"
#include "src/io/output/hidden_file.h"
#include "src/io/results/results.h"

namespace rankcover {

RANKCOVER_REGISTRY(GraphFormat, graph_formats, npz_result, csv_result, tsv_result, scipy_result, mtx_result,
                   ibin_result, ivecs_result, hdf5_result, h5_result, h5ad_result, ncol_result)

namespace {

// The longest extension counts, as .csr.npz does before .npz.
const GraphFormat* find_format(std::string_view name) {
  const GraphFormat* found = nullptr;
  for (const GraphFormat& format : graph_formats()) {
    if (has_extension(name, format.extension) &&
        (found == nullptr || format.extension.size() > found->extension.size()))
      found = &format;
  }
  return found;
}

const GraphFormat& output_format(const std::filesystem::path& path) {
  if (const GraphFormat* format = find_format(is_standard_output(path) ? ".csv" : path.string()))
    return *format;
  throw InputError("cannot write {}: its extension is not an output format; end the name in one of {}",
                   path.string(), graph_extensions());
}

}  // namespace

std::string graph_extensions(const std::function<bool(const GraphTraits&)>& wanted) {
  std::vector<std::string_view> extensions;
  for (const GraphFormat& format : graph_formats()) {
    if (!wanted || wanted(format.traits)) extensions.push_back(format.extension);
  }
  return fmt::format("{}", fmt::join(extensions, ", "));
}

GraphTraits graph_traits(const std::filesystem::path& path) { return output_format(path).traits; }

bool extends_input(const std::filesystem::path& output, const std::filesystem::path& input) {
  const GraphFormat* format = find_format(output.string());
  return format != nullptr && format->extends_input &&
         format == find_format(without_compression(input.string()));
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
                   graph_extensions());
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
