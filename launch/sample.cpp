#include "launch/sample.h"

#include "coordinator/collectives.h"
#include "launch/cleanup.h"
#include "src/core/error.h"
#include "src/core/generators.h"
#include "src/io/points_writer.h"

namespace rankcover {

void run(const Context& context, const SampleCommand& command) {
  agree(context.transport, [&] {
    if (context.transport.rank() != 0) return;
    const bool poker = command.kind == "poker";
    if (poker && command.dimensions)
      throw InputError("--dim is for blobs; a poker hand has {} columns", kPokerColumns);
    const std::size_t columns = poker ? kPokerColumns : command.dimensions.value_or(3);
    const std::uint64_t seed = context.options.seed;
    write_points(
        command.output, poker ? Kind::kBytes : Kind::kFloats, columns, command.rows,
        [&](std::uint64_t first, std::size_t count) {
          return poker ? deal_poker_hands(seed, first, count) : draw_blobs(seed, columns, first, count);
        },
        [](const std::filesystem::path& hidden) { remove_on_signal({hidden}); });
    if (!context.options.quiet)
      fmt::print(stderr, "Wrote {} rows of {} columns to {}.\n", command.rows, columns,
                 command.output.string());
  });
}

}  // namespace rankcover
