// What the files of this folder offer to the registry in graph_formats.cpp.
#pragma once

#include "src/io/graph_reader.h"
#include "src/io/graph_writer.h"

namespace rankcover {

using MakeGraphWriter = std::unique_ptr<GraphWriter>(const GraphTarget& target);
MakeGraphWriter make_npz_writer, make_scipy_writer, make_ibin_writer, make_ivecs_writer, make_csv_writer,
    make_tsv_writer, make_standard_output_writer, make_mtx_writer, make_ncol_writer,
    make_ann_benchmarks_writer, make_h5ad_writer;

using OpenGraph = std::unique_ptr<GraphReader>(const std::filesystem::path& path);
OpenGraph open_npz_graph, open_ibin_graph, open_ivecs_graph, open_csv_graph, open_tsv_graph, open_mtx_graph,
    open_ncol_graph, open_ann_benchmarks_graph, open_h5ad_graph;

// Whether a file with the format's extension holds a result, rather than data.
using IsResult = bool(const std::filesystem::path& path);
IsResult is_npz_result, is_ibin_result, is_csv_result, is_tsv_result, is_mtx_result, is_ann_benchmarks_result,
    is_h5ad_result;

// An HDF5 file holds data and a graph alike. This attribute tells that the graph is its point.
inline constexpr const char* kWriterAttribute = "written-by";
inline constexpr const char* kWriterName = "rankcover";

}  // namespace rankcover
