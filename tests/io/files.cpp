#include "tests/io/files.h"

#include <algorithm>
#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filter/zstd.hpp>
#include <boost/iostreams/filtering_stream.hpp>
#include <fstream>
#include <iterator>

#include "src/core/error.h"
#include "src/io/output/zip_writer.h"

namespace rankcover {

namespace fs = std::filesystem;

Rows rows_of(const Points& points) {
  Rows rows(points.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto assign = [&]<class T>(T) { rows[i].assign(points.row<T>(i).begin(), points.row<T>(i).end()); };
    if (is_dense(points.kind())) visit_dense(points.kind(), assign);
    if (points.kind() == Kind::kText) assign(char32_t{});
    if (points.kind() != Kind::kSparse) continue;
    for (const auto [column, value] : points.row<SparseEntry>(i))
      rows[i].insert(rows[i].end(), {static_cast<double>(column), value});
  }
  return rows;
}

Points read_points(const fs::path& path, std::size_t parts, const ReadOptions& options) {
  const auto reader = open_reader(path, options);
  Points points;
  if (parts > 0 && reader->splits()) {
    for (std::size_t part = 0; part < parts; ++part) points.append(reader->read_part(part, parts));
  } else {
    while (const auto batch = reader->next_batch()) points.append(*batch);
  }
  return points;
}

std::string content_of_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string compressed(std::string_view extension, const std::string& content) {
  namespace io = boost::iostreams;
  std::vector<char> packed;
  io::filtering_ostream stream;
  if (extension == ".gz") stream.push(io::gzip_compressor());
  if (extension == ".xz") stream.push(io::lzma_compressor(io::lzma::best_speed));
  if (extension == ".zst") stream.push(io::zstd_compressor());
  stream.push(io::back_inserter(packed));
  stream << content;
  stream.reset();
  return {packed.begin(), packed.end()};
}

std::string npy(std::string_view descr, std::string_view shape, const std::string& values, bool fortran) {
  const std::string dictionary = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n",
                                             descr, fortran ? "True" : "False", shape);
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(dictionary.size()), 0} + dictionary + values;
}

FileTest::FileTest() : folder_(fs::temp_directory_path() / ("rankcover-io-" + random_token())) {
  fs::create_directory(folder_);
}

FileTest::~FileTest() { fs::remove_all(folder_); }

std::vector<std::string> FileTest::listing() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder_)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

fs::path FileTest::save(const std::string& name, const std::string& content) {
  fs::remove(path(name));  // Truncating a file makes ext4 flush it.
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string FileTest::npz(const std::vector<std::pair<std::string, std::string>>& arrays) {
  std::vector<ZipMember> members;
  members.reserve(arrays.size());
  for (const auto& [name, content] : arrays) members.push_back({name + ".npy", save(name, content)});
  HiddenFile archive(path("archive"), "token");
  archive.create();
  write_zip(archive, members);
  return content_of_file(archive.path());
}

Rows FileTest::read(const std::string& name, const std::string& content, const ReadOptions& options) {
  const fs::path file = save(name, content);
  Rows rows = rows_of(read_points(file, 0, options));
  for (const std::size_t parts : {1, 3, 7})
    EXPECT_EQ(rows_of(read_points(file, parts, options)), rows) << parts << " parts";
  return rows;
}

std::string FileTest::refusal(const std::string& name, const std::string& content,
                              const ReadOptions& options) {
  const fs::path file = save(name, content);
  const auto message = [&](std::size_t parts) -> std::string {
    try {
      return fmt::format("accepted {} rows", read_points(file, parts, options).size());
    } catch (const InputError& error) {
      return error.what();
    }
  };
  std::string first = message(0);
  EXPECT_THAT(first, testing::Not(testing::StartsWith("accepted")));
  for (const std::size_t parts : {1, 3, 7}) EXPECT_EQ(message(parts), first) << parts << " parts";
  return first;
}

}  // namespace rankcover
