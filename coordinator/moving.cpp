// Fresh memory is slow to touch, so a row that leaves is copied once on either side, and the others stay in
// their buffer. A message is a count, and then for each row its id, its length if rows vary, and its bytes.
#include "coordinator/moving.h"

#include <algorithm>
#include <cstring>

#include "coordinator/collectives.h"
#include "coordinator/loading.h"
#include "src/core/parallel.h"
#include "src/core/sampling.h"
#include "src/io/input/parts.h"

namespace rankcover {
namespace {

std::vector<Bytes> pack_leavers(const OwnedRows& rows, std::span<const std::uint32_t> owners,
                                std::size_t ranks, std::size_t own_rank) {
  struct Leavers {
    std::uint64_t rows = 0;
    std::size_t bytes = 0;
    std::byte* out = nullptr;
  };
  const bool ragged = is_ragged(rows.points.kind());
  std::vector<std::vector<Leavers>> shares(thread_count(), std::vector<Leavers>(ranks));
  const auto for_each_leaver = [&](const auto& visit) {
    parallel_for(shares.size(), [&](std::size_t part) {
      const std::size_t end = part_start(owners.size(), part + 1, shares.size());
      for (std::size_t row = part_start(owners.size(), part, shares.size()); row < end; ++row) {
        if (owners[row] != own_rank) visit(row, shares[part][owners[row]]);
      }
    });
  };
  for_each_leaver([&](std::size_t row, Leavers& share) {
    ++share.rows;
    share.bytes += sizeof(Id) + (ragged ? sizeof(std::size_t) : 0) + rows.points[row].size();
  });
  std::vector<Bytes> messages(ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    Leavers all;
    for (const std::vector<Leavers>& part : shares)
      all = {all.rows + part[rank].rows, all.bytes + part[rank].bytes};
    if (all.rows == 0) continue;
    messages[rank].resize(sizeof all.rows + all.bytes);
    std::byte* out = messages[rank].data();
    put_raw(out, all.rows);
    for (std::vector<Leavers>& part : shares) part[rank].out = std::exchange(out, out + part[rank].bytes);
  }
  for_each_leaver([&](std::size_t row, Leavers& share) {
    put_raw(share.out, rows.ids[row]);
    if (ragged) put_raw(share.out, rows.points[row].size());
    share.out = std::ranges::copy(rows.points[row], share.out).out;
  });
  return messages;
}

std::uint64_t rows_in(const Bytes& message) {
  const std::byte* in = message.data();
  return message.empty() ? 0 : take_raw<std::uint64_t>(in);
}

OwnedRows join_ragged(const OwnedRows& stayers, std::vector<Bytes> messages, std::size_t own_rank) {
  OwnedRows all{Points(stayers.points.kind(), stayers.points.columns()), {}};
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    if (rank == own_rank) all.append(stayers);
    const Bytes message = std::move(messages[rank]);
    for (std::size_t at = sizeof(std::uint64_t); at < message.size();) {
      const std::byte* in = &message[at];
      all.ids.push_back(take_raw<Id>(in));
      const auto length = take_raw<std::size_t>(in);
      all.points.push_back({in, length});
      at += sizeof(Id) + sizeof length + length;
    }
  }
  return all;
}

// `starts` says where each rank's rows go, and ends in their total.
void join_in_place(OwnedRows& rows, std::vector<Bytes> messages, std::span<const std::size_t> starts,
                   std::size_t own_rank) {
  const std::size_t stayers = rows.ids.size();
  rows.points.reserve(starts.back());
  rows.points.resize(starts.back());
  rows.ids.reserve(starts.back());
  rows.ids.resize(starts.back());
  const std::size_t stride = rows.points[0].size();
  std::byte* bytes = rows.points.values<std::byte>().data();
  std::memmove(bytes + starts[own_rank] * stride, bytes, stayers * stride);
  std::memmove(rows.ids.data() + starts[own_rank], rows.ids.data(), stayers * sizeof(Id));
  parallel_for(messages.size(), [&](std::size_t rank) {
    const Bytes message = std::move(messages[rank]);
    if (message.empty()) return;
    const std::byte* in = message.data() + sizeof(std::uint64_t);
    for (std::size_t row = starts[rank]; row < starts[rank + 1]; ++row, in += stride) {
      rows.ids[row] = take_raw<Id>(in);
      std::memcpy(bytes + row * stride, in, stride);
    }
  });
}

}  // namespace

OwnedRows move_rows(Transport& transport, OwnedRows rows, std::span<const std::uint32_t> owners) {
  const std::size_t own_rank = transport.rank();
  std::vector<Bytes> messages = pack_leavers(rows, owners, transport.size(), own_rank);
  Buffer<Row> order(owners.size() + 1);
  std::size_t stayers = 0;
  for (Row row = 0; row < owners.size(); ++row) {
    order[stayers] = row;
    stayers += owners[row] == own_rank ? 1 : 0;
  }
  if (stayers != owners.size()) rows.keep({order.data(), stayers});
  messages = transport.all_to_all(std::move(messages));

  std::vector<std::size_t> starts{0};
  for (std::size_t rank = 0; rank < messages.size(); ++rank)
    starts.push_back(starts.back() + (rank == own_rank ? stayers : rows_in(messages[rank])));
  agree(transport, [&] { check_share(starts.back()); });
  if (starts.back() != stayers) {
    if (is_ragged(rows.points.kind())) {
      rows = join_ragged(rows, std::move(messages), own_rank);
    } else {
      join_in_place(rows, std::move(messages), starts, own_rank);
    }
  }
  if (std::ranges::is_sorted(rows.ids)) return rows;
  // Rows that were dealt out in turn, or have moved before, arrive interleaved.
  order = all_rows(rows.ids.size());
  std::ranges::stable_sort(order, {}, [&](Row row) { return rows.ids[row]; });
  return rows.gather(order);
}

}  // namespace rankcover
