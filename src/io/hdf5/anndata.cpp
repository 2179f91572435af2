#include "src/io/hdf5/anndata.h"

#include <algorithm>
#include <array>

#include "src/core/error.h"
#include "src/io/formats/formats.h"
#include "src/io/hdf5/snapshot_header.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

constexpr std::string_view kItem = "/item_";

// Cell Ranger stores genes by cells, column after column, which is the same as cells by genes in CSR.
bool is_cell_ranger_matrix(const Hdf5Input& file, const std::string& path) {
  return std::ranges::all_of(std::array{"/barcodes", "/indptr", "/shape"},
                             [&](const char* member) { return file.has_array(path + member); });
}

std::vector<std::uint64_t> sparse_shape(const Hdf5Input& file, const std::string& path) {
  if (is_cell_ranger_matrix(file, path)) {
    StoredArray sizes = file.numbers(path + "/shape");
    if (sizes.size() != 2) return {};
    return {sizes.index(1, 0, kIndexLimit), sizes.index(0, 0, kIndexLimit)};
  }
  const std::vector<std::uint64_t> shape = file.counts_attribute(path, "shape");
  return shape.empty() ? file.counts_attribute(path, "h5sparse_shape") : shape;
}

// "csr", "csc", or anything else.
std::string sparse_storage(const Hdf5Input& file, const std::string& path) {
  if (is_cell_ranger_matrix(file, path)) return "csr";
  const std::string type = file.text_attribute(path, kEncodingType);
  return type.ends_with("_matrix") ? type.substr(0, type.find('_'))
                                   : file.text_attribute(path, "h5sparse_format");
}

bool is_matrix(const Hdf5Input& file, const std::string& element) {
  const std::string path = stored_path(file, element);
  return file.has_array(path) || is_sparse_matrix(file, path);
}

}  // namespace

bool is_anndata(const Hdf5Input& file) {
  const auto has = [&](const char* path) { return file.has_group(path) || file.has_array(path); };
  return has("obs") && has("var");
}

std::optional<std::vector<std::string>> listed_keys(const Hdf5Input& file, const std::string& mapping) {
  if (file.text_attribute(mapping, kEncodingType) != "dict" ||
      file.text_attribute(mapping, kEncodingVersion) != "0.2.0")
    return std::nullopt;
  const Names names = file.strings(mapping + "/keys", 0, file.length(mapping + "/keys"));
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < names.size(); ++i) keys.emplace_back(names[i]);
  return keys;
}

std::string stored_path(const Hdf5Input& file, const std::string& element) {
  const std::size_t slash = element.find('/', 1);
  const std::string mapping = element.substr(0, slash);
  const auto keys = slash == std::string::npos ? std::nullopt : listed_keys(file, mapping);
  if (!keys) return element;
  // A new key would come last.
  return fmt::format("{}{}{}", mapping, kItem,
                     std::ranges::find(*keys, element.substr(slash + 1)) - keys->begin());
}

std::string element_at(const Hdf5Input& file, const std::string& path) {
  const std::size_t slash = path.find(kItem);
  if (slash == std::string::npos) return path;
  const auto keys = listed_keys(file, path.substr(0, slash));
  const auto item = parse_count(path.substr(slash + kItem.size()));
  return keys && item && *item < keys->size() ? path.substr(0, slash + 1) + (*keys)[*item] : path;
}

std::string choose_matrix(const Hdf5Input& file, const ReadOptions& options) {
  std::string wanted = options.dataset;
  if (wanted.starts_with('/')) wanted.erase(0, 1);
  if (wanted.empty() && is_anndata(file)) wanted = "X_pca";
  if (wanted.empty() && file.has_array("train")) wanted = options.queries ? "test" : "train";
  for (const char* mapping : {"", "obsm/", "layers/"}) {
    if (!wanted.empty() && is_matrix(file, mapping + wanted)) return mapping + wanted;
  }
  if (lacks_particles(file, wanted)) return wanted;
  std::vector<std::string> matrices;
  for (const std::string& path : file.groups_and_matrices()) {
    if (!file.has_group(path) || is_sparse_matrix(file, path)) matrices.push_back(element_at(file, path));
  }
  if (wanted.empty() && matrices.size() == 1) return matrices[0];
  try {
    refuse_dataset(file.name(), wanted, matrices);
  } catch (const InputError& refusal) {
    if (wanted != "X_pca") throw;
    throw InputError("{}, or run scanpy.pp.pca() first", refusal.what());
  }
}

bool is_sparse_matrix(const Hdf5Input& file, const std::string& path) {
  const std::string storage = sparse_storage(file, path);
  return storage == "csr" || storage == "csc";
}

SparseArrays sparse_matrix(const Hdf5Input& file, const std::string& path) {
  const std::vector<std::uint64_t> shape = sparse_shape(file, path);
  if (shape.size() != 2) throw InputError("{} ({}): the sparse matrix has no shape", file.name(), path);
  using Storage = SparseArrays::Storage;
  return {sparse_storage(file, path) == "csr" ? Storage::kByRow : Storage::kByColumn,
          {shape[0], shape[1]},
          file.numbers(path + "/indptr"),
          file.numbers(path + "/indices"),
          file.numbers(path + "/data")};
}

std::uint64_t observation_count(const Hdf5Input& file) {
  if (const auto shape = file.counts_attribute("obs", "df:shape"); !shape.empty()) return shape[0];
  return file.length(file.has_array("obs") ? "obs" : observation_names(file));
}

std::string observation_names(const Hdf5Input& file) {
  const std::vector<std::uint64_t> place = file.counts_attribute("obs", "df:index");
  std::string index =
      place.empty() ? file.text_attribute("obs", "_index") : fmt::format("column_{}", place[0]);
  const std::string path = "obs/" + (index.empty() ? "index" : index);
  // Strings that may be missing come with a mask.
  return file.has_group(path) ? path + "/values" : path;
}

}  // namespace rankcover
