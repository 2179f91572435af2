// Making a job's metric, and bringing the rows into the form that it compares.
#pragma once

#include "coordinator/loading.h"
#include "coordinator/search_request.h"

namespace rankcover {

// Refuses a metric, an index or an option that does not suit the rows.
[[nodiscard]] std::unique_ptr<Metric> make_search_metric(const SearchRequest& request, DataShape shape);

// Runs a step whose errors name a row, and adds the file's name to them.
void naming_file(const std::string& file, const std::function<void()>& step);

// Collective.
[[nodiscard]] std::unique_ptr<Metric> prepare_metric(Transport& transport, const SearchRequest& request,
                                                     LoadedData& data);

}  // namespace rankcover
