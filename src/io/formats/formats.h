// What the files of this folder offer to the registry in reader.cpp.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "src/io/input/source.h"
#include "src/io/reader.h"

namespace rankcover {

using OpenReader = std::unique_ptr<Reader>(Source source, const ReadOptions& options);
OpenReader open_table, open_npy, open_npz, open_idx, open_libsvm, open_matrix_market, open_lines, open_fasta;
OpenReader open_hdf5, open_fbin, open_u8bin, open_i8bin, open_ibin, open_fvecs, open_bvecs, open_ivecs;

// Whether a file that starts with `head` is of the format.
using Recognise = bool(std::string_view head);
Recognise looks_like_npy, looks_like_npz, looks_like_idx, looks_like_libsvm, looks_like_matrix_market,
    looks_like_fasta, looks_like_hdf5;

// For a file without names, when the options ask for them.
[[noreturn]] void refuse_names(const std::string& file);
// For a file of several arrays, none of which is the `wanted` one, or of which none was asked for.
[[noreturn]] void refuse_dataset(const std::string& file, const std::string& wanted,
                                 std::span<const std::string> present);

}  // namespace rankcover
