// The space under sketches of all coordinates.
#pragma once

#include "src/distance/spaces/byte_codes.h"

namespace rankcover {

// The points and the frame outlive it.
[[nodiscard]] std::unique_ptr<Space> make_rounded_space(const Points& points, const Frame& frame,
                                                        ByteCoder coder);

}  // namespace rankcover
