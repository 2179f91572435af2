// What the files of this folder offer to the registries in reader.cpp and graph_formats.cpp.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "src/io/graph_info.h"
#include "src/io/graph_writer.h"
#include "src/io/input/source.h"
#include "src/io/reader.h"

namespace rankcover {

using OpenReader = std::unique_ptr<Reader>(Source source, const ReadOptions& options);
OpenReader open_table, open_npy, open_npz, open_idx, open_libsvm, open_matrix_market, open_lines, open_fasta;
OpenReader open_fbin, open_u8bin, open_i8bin, open_fvecs, open_bvecs, open_ivecs;

// Whether a file that starts with `head` is of the format.
using Recognise = bool(std::string_view head);
Recognise looks_like_npy, looks_like_npz, looks_like_idx, looks_like_libsvm, looks_like_matrix_market,
    looks_like_fasta;

using MakeGraphWriter = std::unique_ptr<GraphWriter>(const std::filesystem::path& path,
                                                     const GraphShape& shape, const std::string& token);
MakeGraphWriter make_npz_writer, make_ibin_writer, make_csv_writer, make_tsv_writer;

using InspectGraph = std::optional<GraphInfo>(const std::filesystem::path& path);
InspectGraph inspect_npz, inspect_ibin, inspect_csv, inspect_tsv;

}  // namespace rankcover
