// Where AnnData keeps things in an HDF5 file, in its layouts old and new.
#pragma once

#include "src/io/hdf5/hdf5_input.h"
#include "src/io/input/sparse_arrays.h"

namespace rankcover {

inline constexpr const char* kEncodingType = "encoding-type";
inline constexpr const char* kEncodingVersion = "encoding-version";

[[nodiscard]] bool is_anndata(const Hdf5Input& file);

// The keys of a mapping that lists them, and calls its members item_0, item_1 and so on.
[[nodiscard]] std::optional<std::vector<std::string>> listed_keys(const Hdf5Input& file,
                                                                  const std::string& mapping);
// The place in the file of an element such as "obsm/X_pca".
[[nodiscard]] std::string stored_path(const Hdf5Input& file, const std::string& element);
// The reverse.
[[nodiscard]] std::string element_at(const Hdf5Input& file, const std::string& path);

// The element, dense or sparse, that the value of --dataset names, or the file's usual one.
[[nodiscard]] std::string choose_matrix(const Hdf5Input& file, const ReadOptions& options);

[[nodiscard]] bool is_sparse_matrix(const Hdf5Input& file, const std::string& path);
[[nodiscard]] SparseArrays sparse_matrix(const Hdf5Input& file, const std::string& path);

[[nodiscard]] std::uint64_t observation_count(const Hdf5Input& file);
// The place of the observations' names.
[[nodiscard]] std::string observation_names(const Hdf5Input& file);

}  // namespace rankcover
