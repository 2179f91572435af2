// The registry of graph formats.
#include <algorithm>
#include <array>

#include "src/core/error.h"
#include "src/io/file_name.h"
#include "src/io/formats/formats.h"
#include "src/io/output/hidden_file.h"

namespace rankcover {
namespace {

struct GraphFormat {
  std::string_view extension;
  MakeGraphWriter* make_writer = nullptr;
  InspectGraph* inspect = nullptr;
  double disk_bytes_per_edge = 8;  // At least, while the file is being written.
  double most_radius_edges = kInfinity;
};

// The first match counts.
constexpr std::array kGraphFormats{
    GraphFormat{".csr.npz"},  // The name promises SciPy's layout, so it must not get the one below.
    GraphFormat{".npz", make_npz_writer, inspect_npz, 24},
    GraphFormat{".ibin", make_ibin_writer, inspect_ibin, 8, 0x1p31},
    GraphFormat{".csv", make_csv_writer, inspect_csv},
    GraphFormat{".tsv", make_tsv_writer, inspect_tsv},
};

GraphFormat format_of(const std::filesystem::path& path) {
  const auto* found = std::ranges::find_if(kGraphFormats, [&](const GraphFormat& format) {
    return has_extension(path.string(), format.extension);
  });
  return found == kGraphFormats.end() ? GraphFormat{} : *found;
}

}  // namespace

std::unique_ptr<GraphWriter> make_graph_writer(const std::filesystem::path& path, const GraphShape& shape,
                                               const std::string& token) {
  const GraphFormat format = format_of(path);
  if (format.make_writer != nullptr) return format.make_writer(path, shape, token);
  std::string known;
  for (const GraphFormat& other : kGraphFormats) {
    if (other.make_writer != nullptr)
      known += fmt::format("{}{}", known.empty() ? "" : ", ", other.extension);
  }
  throw InputError("cannot write {}: {} is not an output format; end the name in one of {}", path.string(),
                   format.extension.empty() ? "its extension" : format.extension, known);
}

void check_graph_output(const std::filesystem::path& path) {
  const HiddenFile refuses_folders_and_devices(path, "");
  make_graph_writer(path, {}, random_token())->create();
}

void check_graph_room(const std::filesystem::path& path, double edges, bool by_radius) {
  if (const double most = format_of(path).most_radius_edges; by_radius && edges > most) {
    throw InputError(
        "{}: the graph would have about {:.3g} edges, but this format holds {:.3g}; write .npz or use a "
        "smaller radius",
        path.string(), edges, most);
  }
  std::error_code unknown;
  const auto free = static_cast<double>(
      std::filesystem::space(std::filesystem::absolute(path).parent_path(), unknown).available);
  const double needed = edges * format_of(path).disk_bytes_per_edge;
  // Some file systems report no size at all.
  if (needed <= free || free == 0) return;
  throw InputError(
      "{}: the graph would have about {:.3g} edges and need {:.3g} GB, but the disk has {:.3g} GB free; ask "
      "for fewer neighbours",
      path.string(), edges, needed / 1e9, free / 1e9);
}

std::optional<GraphInfo> inspect_graph(const std::filesystem::path& path) {
  const GraphFormat format = format_of(path);
  std::error_code not_a_result;
  if (format.inspect == nullptr || !std::filesystem::is_regular_file(path, not_a_result)) return std::nullopt;
  return format.inspect(path);
}

}  // namespace rankcover
