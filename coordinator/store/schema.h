// What the rows of one index are like, and how rows from any file are brought into that form.
//
// Rows are kept as the metric prepares them without weights, so that each job can bring its own.
#pragma once

#include "coordinator/loading.h"
#include "coordinator/search_request.h"
#include "shard/shard_file.h"

namespace rankcover {

// Queries may ask for anything. Trials go by this k, unless they are given another.
inline constexpr std::uint64_t kLikeliestCount = 10;

struct Schema {
  // The metric, the index and the seed, and what the index was built to find.
  SearchRequest search;
  Kind kind = Kind::kBytes;  // Of the rows as they are read: the widest so far.
  std::size_t columns = 0;
  std::string selected_columns{};  // The build's --columns, for messages.

  [[nodiscard]] bool weighted() const { return !search.metric.weights.empty(); }
  [[nodiscard]] RowForm row_form() const;
  // Refuses a metric or an index that does not suit the rows.
  [[nodiscard]] std::unique_ptr<Metric> metric() const;
  [[nodiscard]] OwnedRows no_rows() const;

  // Refuses rows of another kind or dimension. The names are for the message.
  void check_fit(DataShape shape, const std::string& file, const std::string& index) const;
  // Whether the kept rows must get a wider number type to be compared with rows that are read as `other`.
  [[nodiscard]] bool too_narrow_for(Kind other) const;
  // From rows that fit, and are not too wide, to the kept form.
  void convert(OwnedRows& rows, const SharedTables& tables, const std::string& file) const;
  // Refuses kept rows that the weights would carry out of range.
  void check_weighted(const OwnedRows& rows, const std::string& file) const;
};

// As check_search(), but no goal is needed, and the index must answer outside queries.
void check_indexable(SearchRequest search);

// Takes the narrowest number type that holds every value exactly.
void narrow(Points& points);

// Collective. Reads rows for a new index, in the kept form. Fills in the schema, whose `search` is given, and
// the TF-IDF counts.
[[nodiscard]] LoadedData load_for_index(Transport& transport, const InputRequest& input, Schema& schema,
                                        SharedTables& tables);
// Collective. The same for rows at hand, which are in their narrowest type.
void adopt_for_index(Transport& transport, LoadedData& data, Schema& schema, SharedTables& tables);
// Collective. Narrows all ranks' rows as far as they can go together.
void narrow_together(Transport& transport, Points& points);

// From kept rows to those that an index holds under the schema's weights. Returns the ids of the rows that
// leave, having no direction.
std::vector<Id> make_searchable(const Schema& schema, const Metric& metric, OwnedRows& rows);

}  // namespace rankcover
