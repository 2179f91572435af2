#include "src/io/points_writer.h"

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "src/core/error.h"
#include "src/io/file_name.h"
#include "src/io/formats/npy.h"
#include "src/io/output/hidden_file.h"
#include "src/io/output/number_text.h"

namespace rankcover {
namespace {

struct PointsFormat {
  std::string header{};
  std::string row_prefix{};
  char separator = 0;  // Zero for a binary format.
  Kind stored;
};

template <class T>
void append_binary(T value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

std::string counts(const std::string& name, std::initializer_list<std::uint64_t> values) {
  std::string bytes;
  for (const std::uint64_t value : values) {
    if (value > std::numeric_limits<std::uint32_t>::max())
      throw InputError("{} cannot hold {} rows; write .npy instead", name, value);
    append_binary(static_cast<std::uint32_t>(value), bytes);
  }
  return bytes;
}

PointsFormat format_of(const std::string& name, Kind kind, std::size_t columns, std::uint64_t rows) {
  if (has_extension(name, ".csv")) return {.separator = ',', .stored = kind};
  if (has_extension(name, ".tsv")) return {.separator = '\t', .stored = kind};
  if (has_extension(name, ".npy"))
    return {.header = npy_header(type_of(kind), {rows, columns}), .stored = kind};
  if (has_extension(name, ".fbin")) return {.header = counts(name, {rows, columns}), .stored = Kind::kFloats};
  if (has_extension(name, ".fvecs")) return {.row_prefix = counts(name, {columns}), .stored = Kind::kFloats};
  if (has_extension(name, ".u8bin")) {
    if (kind != Kind::kBytes)
      throw InputError("{} cannot hold {} values; write .fbin instead", name, name_of(kind));
    return {.header = counts(name, {rows, columns}), .stored = kind};
  }
  throw InputError("cannot write {}: end the name in one of .csv, .tsv, .npy, .fbin, .u8bin, .fvecs", name);
}

// Floats are spelled as the doubles that they equal, so the text reads back as the same points.
template <class T>
void append_text(std::span<const T> row, char separator, std::string& out) {
  std::array<char, kLongestNumber> text{};
  for (const T value : row) {
    out.append(text.data(), write_number(text.data(), value));
    out += separator;
  }
  out.back() = '\n';
}

template <class T>
void append_row(std::span<const T> row, const PointsFormat& format, std::string& out) {
  if (format.separator != 0) return append_text(row, format.separator, out);
  out += format.row_prefix;
  visit_dense(format.stored, [&]<class Stored>(Stored) {
    for (const T value : row) append_binary(static_cast<Stored>(value), out);
  });
}

}  // namespace

void write_points(const std::filesystem::path& path, Kind kind, std::size_t columns, std::uint64_t rows,
                  const std::function<Points(std::uint64_t, std::size_t)>& make_rows,
                  const std::function<void(const std::filesystem::path&)>& on_hidden_file) {
  HiddenFile file(path, random_token());
  const PointsFormat format = format_of(path.string(), kind, columns, rows);
  if (on_hidden_file) on_hidden_file(file.path());
  file.create();
  file.write_at(0, format.header);
  std::uint64_t offset = format.header.size();
  const std::size_t batch_rows = std::max<std::size_t>(1, kBatchBytes / sizeof(double) / columns);
  std::string bytes;
  for (std::uint64_t first = 0; first < rows; first += batch_rows) {
    const Points batch = make_rows(first, std::min<std::uint64_t>(batch_rows, rows - first));
    bytes.clear();
    visit_dense(batch.kind(), [&]<class T>(T) {
      for (std::size_t row = 0; row < batch.size(); ++row) append_row(batch.row<T>(row), format, bytes);
    });
    file.write_at(offset, bytes);
    offset += bytes.size();
  }
  file.publish();
}

}  // namespace rankcover
