#include "coordinator/store/snapshot.h"

#include "coordinator/collectives.h"
#include "coordinator/store/placement.h"

namespace rankcover {

Snapshot::Snapshot(Transport& transport, std::filesystem::path folder, CustomMetricMaker custom)
    : transport_(transport), folder_(std::move(folder)), custom_(std::move(custom)) {
  refresh();
}

bool Snapshot::refresh() {
  std::string text;
  agree(transport_, [&] {
    if (transport_.rank() == 0) text = read_manifest_text(folder_);
  });
  text = broadcast(transport_, text);
  if (!text.empty() && text == text_) return false;
  agree(transport_, [&] { manifest_ = parse_manifest(text, folder_); });
  manifest_.schema.search.metric.custom = custom_;
  text_ = std::move(text);
  return true;
}

void Snapshot::read_consistently(const std::function<void()>& read) {
  while (true) {
    try {
      return read();
    } catch (const AgreedError&) {
      if (!refresh()) throw;
    }
  }
}

HeldShard Snapshot::read_shard(std::size_t number, std::size_t spare) const {
  const ShardReader reader = shard(number);
  HeldShard held{manifest_.schema.no_rows(), reader.index()};
  reader.read_rows(0, reader.blocks(), held.rows, spare);
  return held;
}

SharedTables Snapshot::read_tables() const {
  SharedTables tables;
  agree(transport_, [&] {
    if (manifest_.shared) tables = read_shared_tables(folder_, *manifest_.shared);
  });
  return tables;
}

std::vector<OwnedRows> Snapshot::read_samples() const {
  std::vector<OwnedRows> own;
  agree(transport_, [&] {
    for (const std::size_t number : dealt_to(transport_, manifest_.shards.size()))
      own.push_back(shard(number).sample());
  });
  std::vector<std::vector<OwnedRows>> by_rank = gather_all(transport_, own);
  std::vector<OwnedRows> samples(manifest_.shards.size());
  for (std::size_t number = 0; number < samples.size(); ++number)
    samples[number] = std::move(by_rank[number % by_rank.size()][number / by_rank.size()]);
  return samples;
}

void Snapshot::verify() const {
  const std::vector<FileSeal> files = manifest_.files();
  agree(transport_, [&] {
    for (const std::size_t file : dealt_to(transport_, files.size()))
      SectionReader(folder_, files[file]).verify();
  });
}

}  // namespace rankcover
