#include "shard/shard_file.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <istream>
#include <numeric>

namespace rankcover {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
              "cereal's binary archives copy memory, so these fix the format.");

// cereal would take bytes one at a time.
void save(cereal::BinaryOutputArchive& archive, const Bytes& bytes) {
  archive(cereal::make_size_tag(static_cast<cereal::size_type>(bytes.size())));
  archive(cereal::binary_data(bytes.data(), bytes.size()));
}

void load(cereal::BinaryInputArchive& archive, Bytes& bytes) {
  cereal::size_type size = 0;
  archive(cereal::make_size_tag(size));
  bytes.resize(size);
  archive(cereal::binary_data(bytes.data(), bytes.size()));
}

namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 20;

// A stream that appends to some bytes, or reads them.
class BytesStream final : public std::streambuf {
 public:
  explicit BytesStream(Bytes& bytes) : bytes_(bytes) {
    char* begin = reinterpret_cast<char*>(bytes.data());
    setg(begin, begin, begin + bytes.size());
  }

 private:
  std::streamsize xsputn(const char* more, std::streamsize count) override {
    const std::size_t start = bytes_.size();
    bytes_.resize(start + static_cast<std::size_t>(count));
    std::copy_n(reinterpret_cast<const std::byte*>(more), count, bytes_.data() + start);
    return count;
  }

  Bytes& bytes_;
};

template <class T>
void write_section(SectionWriter& file, const T& value, Bytes& scratch) {
  scratch.clear();
  BytesStream buffer(scratch);
  std::ostream stream(&buffer);
  cereal::BinaryOutputArchive{stream}(value);
  file.add(scratch);
}

// cereal allocates whatever a length asks for, so it sees only bytes that have passed their checksum.
template <class T>
void read_section(const SectionReader& file, std::size_t section, T& value, Bytes& scratch) {
  file.read(section, scratch);
  BytesStream buffer(scratch);
  std::istream stream(&buffer);
  try {
    cereal::BinaryInputArchive{stream}(value);
  } catch (const cereal::Exception&) {
    file.refuse("does not hold what the manifest says");
  }
}

template <class T>
T read_section(const SectionReader& file, std::size_t section) {
  T value;
  Bytes scratch;
  read_section(file, section, value, scratch);
  return value;
}

// A block's values. Floats that are all small whole numbers, as in many tables, are kept in half the bytes.
struct BlockValues {
  Points points;  // With no rows if they are in `shorts`.
  Buffer<std::int16_t> shorts;

  void take(const Points& all, std::size_t first, std::size_t end) {
    if (is_ragged(all.kind())) points = Points(all.kind(), all.columns());
    points.resize(0);
    if (all.kind() == Kind::kFloats &&
        shorten(values_of<float>(all.bytes()).subspan(first * all.columns(), (end - first) * all.columns())))
      return;
    shorts.clear();
    for (std::size_t row = first; row < end; ++row) points.push_back(all[row]);
  }

  bool shorten(std::span<const float> values) {
    shorts.resize(values.size());
    std::int16_t* out = shorts.data();
    std::uint32_t different = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      // The sum has a small whole number in its low bits. Unlike a cast, that is defined for every value.
      out[i] = static_cast<std::int16_t>(std::bit_cast<std::uint32_t>(values[i] + 0x1.8p23F));
      different |=
          std::bit_cast<std::uint32_t>(values[i]) ^ std::bit_cast<std::uint32_t>(static_cast<float>(out[i]));
    }
    return different == 0;
  }

  void append_to(Points& all) const {
    all.append(points);
    if (shorts.empty()) return;
    all.resize(all.size() + shorts.size() / all.columns());
    std::ranges::copy(shorts, all.values<float>().last(shorts.size()).begin());
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(points, shorts);
  }
};

}  // namespace

ShardWriter::ShardWriter(const std::filesystem::path& path, const OwnedRows& sample, const OwnedRows& rows)
    : file_(path) {
  Bytes scratch;
  write_section(file_, sample, scratch);
  Buffer<Id> ids;
  BlockValues values{Points(rows.points.kind(), rows.points.columns()), {}};
  for (std::size_t first = 0, end = 0; first < rows.ids.size(); first = end) {
    for (std::size_t bytes = 0; end < rows.ids.size() && bytes < kBlockBytes; ++end)
      bytes += rows.points[end].size() + sizeof(Id);
    ids.assign(rows.ids.data() + first, rows.ids.data() + end);
    write_section(file_, ids, scratch);
    values.take(rows.points, first, end);
    write_section(file_, values, scratch);
  }
}

FileSeal ShardWriter::finish(const SavedIndex& index) {
  Bytes scratch;
  write_section(file_, index, scratch);
  return file_.finish();
}

ShardReader::ShardReader(const std::filesystem::path& folder, const FileSeal& seal) : file_(folder, seal) {
  if (file_.size() < 2) file_.refuse("does not hold what the manifest says");
}

OwnedRows ShardReader::sample() const { return read_section<OwnedRows>(file_, 0); }

Buffer<Id> ShardReader::ids() const {
  Buffer<Id> ids;
  for (std::size_t block = 0; block < blocks(); ++block) {
    const auto some = read_section<Buffer<Id>>(file_, 1 + 2 * block);
    ids.insert(ids.end(), some.begin(), some.end());
  }
  return ids;
}

void ShardReader::read_rows(std::size_t first, std::size_t end, OwnedRows& rows, std::size_t spare) const {
  std::size_t count = rows.ids.size() + spare;
  for (std::size_t block = first; block < end; ++block) count += file_.bytes_of(1 + 2 * block) / sizeof(Id);
  rows.points.reserve(count);
  rows.ids.reserve(count);
  Buffer<Id> ids;
  BlockValues values;
  Bytes scratch;
  for (std::size_t block = first; block < end; ++block) {
    read_section(file_, 1 + 2 * block, ids, scratch);
    rows.ids.insert(rows.ids.end(), ids.begin(), ids.end());
    read_section(file_, 2 + 2 * block, values, scratch);
    values.append_to(rows.points);
  }
}

SavedIndex ShardReader::index() const { return read_section<SavedIndex>(file_, file_.size() - 1); }

FileSeal write_shared_tables(const std::filesystem::path& path, const SharedTables& tables) {
  SectionWriter file(path);
  Bytes scratch;
  write_section(file, tables, scratch);
  return file.finish();
}

SharedTables read_shared_tables(const std::filesystem::path& folder, const FileSeal& seal) {
  return read_section<SharedTables>(SectionReader(folder, seal), 0);
}

}  // namespace rankcover
