// What the header of a particle snapshot says, in the layout of Gadget, Arepo and SWIFT.
#pragma once

#include "src/io/hdf5/hdf5_input.h"

namespace rankcover {

// Whether the path, such as "PartType1/Coordinates", is of particles of which this file of a snapshot has
// none. The writers then leave out their group.
[[nodiscard]] bool lacks_particles(const Hdf5Input& file, const std::string& path);

// Such as " of a snapshot in 8 files with BoxSize 100". Empty for any other file.
[[nodiscard]] std::string describe_snapshot(const Hdf5Input& file);

}  // namespace rankcover
