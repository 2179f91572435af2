// A parcel is a label for each part, and then the parts: each row's id and length, then their neighbours.
#include "coordinator/output/parcels.h"

#include <cstring>
#include <numeric>

#include "coordinator/wire.h"
#include "src/core/parallel.h"

namespace rankcover {
namespace {

struct PartLabel {
  std::uint64_t start = 0;
  std::uint64_t rows = 0;
  std::uint64_t id_bytes = 0;
};

// A batch is far shorter than 2^32 rows, so the low bits of an id place its row.
struct RowLabel {
  std::uint32_t low_id;
  std::uint32_t length;
};

template <class Run>
void with_id_type(const PartLabel& label, const Run& run) {
  label.id_bytes == sizeof(Id) ? run(Id{}) : run(std::uint32_t{});
}

PartLabel label_in(const Bytes& parcel, std::size_t number) {
  if (parcel.empty()) return {};
  const std::byte* in = parcel.data() + number * sizeof(PartLabel);
  return take_raw<PartLabel>(in);
}

}  // namespace

std::vector<Bytes> pack_parcels(std::span<const GraphRows> parts, std::size_t batches) {
  std::vector<PartLabel> labels(parts.size());
  parallel_for(parts.size(), [&](std::size_t part) {
    Id bits = 0;
    for (const Neighbor& neighbor : parts[part].lists.neighbors) bits |= neighbor.id;
    labels[part] = {.rows = parts[part].ids.size(),
                    .id_bytes = bits > UINT32_MAX ? sizeof(Id) : sizeof(std::uint32_t)};
  });
  std::vector<Bytes> parcels(parts.size() / batches);
  const std::size_t labels_size = batches * sizeof(PartLabel);
  for (std::size_t rank = 0; rank < parcels.size(); ++rank) {
    std::size_t size = labels_size;
    for (std::size_t part = rank * batches; part < (rank + 1) * batches; ++part) {
      labels[part].start = size;
      size += labels[part].rows * sizeof(RowLabel) +
              parts[part].lists.neighbors.size() * (sizeof(double) + labels[part].id_bytes);
    }
    if (size == labels_size) continue;
    parcels[rank].resize(size);
    std::memcpy(parcels[rank].data(), &labels[rank * batches], labels_size);
  }
  parallel_for(parts.size(), [&](std::size_t part) {
    const GraphRows& rows = parts[part];
    if (rows.ids.empty()) return;
    std::byte* out = parcels[part / batches].data() + labels[part].start;
    for (std::size_t row = 0; row < rows.ids.size(); ++row)
      put_raw(out, RowLabel{static_cast<std::uint32_t>(rows.ids[row]),
                            static_cast<std::uint32_t>(rows.lists[row].size())});
    with_id_type(labels[part], [&rows, out]<class Narrow>(Narrow) {
      std::byte* next = out;
      for (const Neighbor& neighbor : rows.lists.neighbors) {
        put_raw(next, neighbor.distance);
        put_raw(next, static_cast<Narrow>(neighbor.id));
      }
    });
  });
  return parcels;
}

void unpack_parcels(std::span<const Bytes> parcels, std::size_t number, GraphBatch& batch) {
  const auto for_each_row = [&](const Bytes& parcel, const PartLabel& label, const auto& visit) {
    const std::byte* in = parcel.data() + label.start;
    for (std::size_t row = 0; row < label.rows; ++row) {
      const auto [low_id, length] = take_raw<RowLabel>(in);
      visit(std::size_t{low_id - static_cast<std::uint32_t>(batch.first_row)}, length);
    }
  };
  NeighborLists& out = batch.lists;
  std::size_t rows = 0;
  for (const Bytes& parcel : parcels) rows += label_in(parcel, number).rows;
  out.offsets.assign(rows + 1, 0);
  for (const Bytes& parcel : parcels) {
    for_each_row(parcel, label_in(parcel, number),
                 [&](std::size_t place, std::size_t length) { out.offsets[place + 1] = length; });
  }
  std::inclusive_scan(out.offsets.begin(), out.offsets.end(), out.offsets.begin());
  out.neighbors.resize(out.offsets.back());
  for (const Bytes& parcel : parcels) {
    const PartLabel label = label_in(parcel, number);
    with_id_type(label, [&]<class Narrow>(Narrow) {
      const std::byte* in = parcel.data() + label.start + label.rows * sizeof(RowLabel);
      for_each_row(parcel, label, [&](std::size_t place, std::size_t length) {
        for (Neighbor& neighbor : std::span(out.neighbors).subspan(out.offsets[place], length))
          neighbor = {take_raw<double>(in), take_raw<Narrow>(in)};
      });
    });
  }
}

}  // namespace rankcover
