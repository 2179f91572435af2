// The indexes. Each is built over all of a space's rows, of which there is at least one; the space outlives
// it.
#pragma once

#include <memory>

#include "src/index/index.h"

namespace rankcover {

[[nodiscard]] std::unique_ptr<Index> build_scan(const Space& space, const Blueprint& blueprint);
// A scan that takes over another index's order of rows.
[[nodiscard]] std::unique_ptr<Index> build_scan_in_order(const Space& space, std::unique_ptr<Index> other);
[[nodiscard]] std::unique_ptr<Index> build_kd_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_cover_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_inverted(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_rank_cover_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_lsh(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_sash(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_cluster_index(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_navigating_nets(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_m_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_quadtree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_r_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_r_star_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_r_plus_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_x_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_ss_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_sr_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_lsd_tree(const Space& space, const Blueprint& blueprint);
[[nodiscard]] std::unique_ptr<Index> build_curve_tree(const Space& space, const Blueprint& blueprint);

}  // namespace rankcover
