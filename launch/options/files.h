// Options about files that only some commands have.
#pragma once

#include "launch/options/options.h"

namespace rankcover {

// --row-names and the other ways to name rows.
void add_name_options(CLI::App& app, InputRequest& input);
// Marks the input as queries, and adds --query-dataset.
void add_query_reading_options(CLI::App& app, InputRequest& queries);
// -o, for the answers to queries.
void add_answer_output(CLI::App& app, OutputRequest& output);

}  // namespace rankcover
