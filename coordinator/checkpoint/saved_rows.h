// Finished rows' neighbours on disk. They go by id, so any number of ranks can take them up again.
#pragma once

#include "coordinator/checkpoint/records.h"
#include "coordinator/transport.h"
#include "shard/shard.h"

namespace rankcover {

// Appends the answers of the rows whose ids are in [begin, end) and whose points are marked.
void save_rows(RecordWriter& writer, const Shard& shard, const Answers& answers,
               std::span<const std::uint8_t> marks, Id begin, Id end);

// Collective. Sets the answers that the files hold for ids in [begin, end), and clears their points' marks in
// `pending`.
void restore_rows(Transport& transport, std::span<const std::string> files, const Shard& shard, Id begin,
                  Id end, Answers& answers, std::span<std::uint8_t> pending);

}  // namespace rankcover
