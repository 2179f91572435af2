#include "coordinator/loading.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "src/core/error.h"

namespace rankcover {
namespace {

OwnedRows number_from(Points points, Id first) {
  Buffer<Id> ids(points.size());
  std::iota(ids.begin(), ids.end(), first);
  return {std::move(points), std::move(ids)};
}

void read_parts(Transport& transport, const std::function<Reader&()>& reader, LoadedData& data) {
  Points points;
  agree(transport, [&] { points = reader().read_part(transport.rank(), transport.size()); });
  const std::vector<std::size_t> sizes = gather_all(transport, points.size());
  data.rows = number_from(std::move(points), std::reduce(sizes.data(), sizes.data() + transport.rank()));
  data.total_rows = std::reduce(sizes.begin(), sizes.end());
}

// Rank 0 reads a batch for each rank at a time, so it never holds more than its share and one round.
void deal_batches(Transport& transport, const std::function<Reader&()>& reader, LoadedData& data) {
  for (bool more = true; more; more = broadcast(transport, more)) {
    std::vector<OwnedRows> batches(transport.size());
    agree(transport, [&] {
      for (std::size_t rank = 0; transport.rank() == 0 && more && rank < batches.size(); ++rank) {
        std::optional<Points> batch = reader().next_batch();
        more = batch.has_value();
        if (more) batches[rank] = number_from(std::move(*batch), data.total_rows);
        data.total_rows += batches[rank].ids.size();
      }
    });
    const OwnedRows batch = std::move(trade(transport, std::move(batches)).front());
    if (!batch.ids.empty()) data.rows.append(batch);
  }
  data.total_rows = broadcast(transport, data.total_rows);
}

void reconcile_kinds(Transport& transport, Points& points) {
  Kind kind = Kind::kBytes;
  std::size_t columns = 0;
  for (const auto& [other_kind, other_columns] :
       gather_all(transport, std::pair(points.kind(), points.columns()))) {
    kind = std::max(kind, other_kind);
    columns = std::max(columns, other_columns);
  }
  points.widen(kind, columns);
}

}  // namespace

void check_share(std::uint64_t rows) {
  constexpr std::uint64_t kMostRows = 4'000'000'000;
  if (rows > kMostRows)
    throw InputError("a rank would hold {} rows, above the limit of {}; use more ranks", rows, kMostRows);
}

LoadedData load_data(Transport& transport, const InputRequest& input, RowForm form) {
  // Other ranks must not open a pipe, which would take bytes from it.
  std::unique_ptr<Reader> opened;
  const auto reader = [&]() -> Reader& {
    if (!opened) opened = open_reader(input.files.front(), {input.columns, form.strings, form.prefer_bytes});
    return *opened;
  };
  bool splits = false;
  agree(transport, [&] { splits = transport.rank() == 0 && reader().splits(); });

  LoadedData data;
  data.name = input.name();
  (broadcast(transport, splits) ? read_parts : deal_batches)(transport, reader, data);
  reconcile_kinds(transport, data.rows.points);
  agree(transport, [&] { check_share(data.rows.ids.size()); });
  data.description = broadcast(transport, opened ? opened->describe() : "");
  return data;
}

}  // namespace rankcover
