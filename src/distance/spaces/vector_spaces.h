// The ways to compare a frame's coordinates. All give the same answers; they differ only in speed.
// The arguments outlive the spaces.
#pragma once

#include <memory>

#include "src/distance/frame.h"
#include "src/distance/projection.h"
#include "src/distance/space.h"

namespace rankcover {

// Float32 tiles, for every norm.
[[nodiscard]] std::unique_ptr<Space> make_float_space(const Points& points, const Frame& frame);
[[nodiscard]] double float_pair_cycles(const Frame& frame);

// 8-bit tiles that lose nothing. Null unless the norm is Euclidean and each column is integers within 255 of
// each other.
[[nodiscard]] std::unique_ptr<Space> make_exact_byte_space(const Points& points, const Frame& frame);
// 8-bit tiles of all the coordinates, rounded. Null unless the norm is Euclidean and the values fit a finite
// step. The codes also reach as far as `queries`, if given.
[[nodiscard]] std::unique_ptr<Space> make_sketch_space(const Points& points, const Frame& frame,
                                                       const Points& queries = {});
// The same in 16 bits, for distances that lie too close together for 8.
[[nodiscard]] std::unique_ptr<Space> make_fine_sketch_space(const Points& points, const Frame& frame,
                                                            const Points& queries = {});
// For rows whose codes take so many bytes.
[[nodiscard]] double byte_pair_cycles(std::size_t bytes);

// 8-bit tiles of the principal coordinates as a lower bound, then a key from all coordinates for what
// survives.
[[nodiscard]] std::unique_ptr<Space> make_projected_space(const Points& points, const Projection& projection);

}  // namespace rankcover
