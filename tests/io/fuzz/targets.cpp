#include "tests/io/fuzz/targets.h"

#include <zstd.h>

#include <array>
#include <bitset>
#include <fstream>
#include <numeric>
#include <set>

#include "src/core/error.h"
#include "src/io/formats/npy.h"
#include "src/io/graph_reader.h"
#include "src/io/output/zip_writer.h"
#include "src/io/reader.h"

namespace rankcover {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

// A few bytes may rightly stand for millions of empty rows, which only slow the search for faults.
constexpr std::size_t kMostFuzzedRows = 1 << 14;
constexpr std::string_view kMemberMark = "\xFF/";

constexpr std::array kPointNames{"a.npy",   "a.npz",   "a.idx",   "a.fbin", "a.u8bin", "a.i8bin", "a.ibin",
                                 "a.fvecs", "a.bvecs", "a.ivecs", "a.mtx",  "a.svm",   "a.fasta", "a.txt"};
constexpr std::array kResultNames{"g.npz", "g.ibin", "g.ivecs", "g.csv", "g.tsv", "g.mtx", "g.ncol"};

enum Flag : std::uint8_t { kCompressed, kColumns, kNamed, kNameColumn, kStrings, kPreferBytes, kLive };

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

std::string_view take_until(std::string_view& text, std::string_view mark) {
  const std::string_view front = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), front.size() + mark.size()));
  return front;
}

// A mutated archive would only fail its checksums, so the input gives its members: a name, a space, the
// content.
std::string archive_of(std::string_view members_text, const fs::path& folder) {
  std::vector<ZipMember> members;
  std::set<std::string> names;
  while (!members_text.empty()) {
    std::string_view member = take_until(members_text, kMemberMark);
    std::string name(take_until(member, " ").substr(0, 20));
    std::erase_if(name, [](char c) { return c < 'a'; });
    if (names.insert(name).second) members.push_back({name + ".npy", std::string(member)});
  }
  if (members.empty()) return "";
  HiddenFile archive(folder / "archive", "fuzz");
  archive.create();
  write_zip(archive, members);
  return std::string(Source(archive.path()).peek(std::string_view::npos));
}

fs::path save_input(const fs::path& folder, std::string name, std::string content, bool compress) {
  if (name.ends_with(".npz")) content = archive_of(content, folder);
  if (compress) {
    std::string packed(ZSTD_compressBound(content.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), content.data(), content.size(), 1));
    content = packed;
    name += ".zst";
  }
  fs::remove(folder / name);
  std::ofstream(folder / name, std::ios::binary) << content;
  return folder / name;
}

// Nothing if the step is refused.
std::optional<std::string> outcome_of(const std::function<std::string()>& step) {
  try {
    return step();
  } catch (const InputError& error) {
    require(std::string_view(error.what()).find_first_of("\r\n") == std::string_view::npos,
            "a message spans lines");
    return std::nullopt;
  }
}

void append_rows(Points points, const Names& names, bool named, std::string& out) {
  require(!named || names.size() == points.size(), "the names are not one for each row");
  if (is_dense(points.kind())) {
    points.widen(Kind::kDoubles, points.columns());
    require(!find_unusable(std::span<const double>(points.values<double>())), "a value is not usable");
  }
  for (std::size_t row = 0; row < points.size(); ++row) {
    out += fmt::format("{} {} ", points[row].size(), named ? names[row] : "");
    out.append(reinterpret_cast<const char*>(points[row].data()), points[row].size());
  }
}

bool read_every_way(const std::string& name, std::string_view input, const fs::path& folder) {
  const std::bitset<8> flags(static_cast<unsigned char>(input[1]));
  input.remove_prefix(2);
  ReadOptions options{
      .strings = flags[kStrings], .prefer_bytes = flags[kPreferBytes], .names = flags[kNamed]};
  const auto take_option = [&] {
    std::string value(take_until(input, "\n"));
    std::erase(value, '\r');
    return value;
  };
  if (flags[kColumns]) options.columns = take_option();
  if (flags[kNamed] && flags[kNameColumn]) options.name_column = take_option();

  bool is_long = false;
  const auto read = [&](const fs::path& path, std::size_t parts) {
    return outcome_of([&] {
      const auto reader = open_reader(path, options);
      std::string rows;
      for (std::size_t part = 0; part < parts || parts == 0 || !reader->splits(); ++part) {
        auto points = parts > 0 && reader->splits() ? reader->read_part(part, parts) : reader->next_batch();
        is_long = points && points->size() > kMostFuzzedRows;
        if (!points || is_long) break;
        append_rows(std::move(*points), reader->take_names(), options.names, rows);
      }
      return rows;
    });
  };
  const fs::path plain = save_input(folder, name, std::string(input), false);
  const auto rows = read(plain, 0);
  if (is_long) return true;
  require(read(plain, 3) == rows, "parts and batches differ");
  if (!flags[kCompressed]) return rows.has_value();
  const fs::path stream = save_input(folder, name, std::string(input), true);
  require(read(stream, 0) == rows, "a stream and a file differ");
  // Here fewer lines may decide the layout, so the rows may differ.
  options.live = flags[kLive];
  if (options.live) read(stream, 0);
  return rows.has_value();
}

bool fuzz_tables(std::string_view input, const fs::path& folder) {
  return input.size() >= 2 && read_every_way("a.csv", input, folder);
}

bool fuzz_points(std::string_view input, const fs::path& folder) {
  // HDF5 is known by its content, and parsed by its own library.
  if (input.size() < 2 || input.find("\x89HDF") != std::string_view::npos) return false;
  return read_every_way(kPointNames[static_cast<unsigned char>(input[0]) % kPointNames.size()], input,
                        folder);
}

bool fuzz_results(std::string_view input, const fs::path& folder) {
  if (input.size() < 2) return false;
  const fs::path path =
      save_input(folder, kResultNames[static_cast<unsigned char>(input[0]) % kResultNames.size()],
                 std::string(input.substr(2)), (input[1] & 1) != 0);
  outcome_of([&] { return inspect_graph(path).value_or(GraphInfo{}).format; });
  const auto read = [&] {
    const auto graph = open_graph(path);
    const Id rows = std::min<Id>(graph->info().rows, 64);
    std::vector<Id> ids(rows);
    std::iota(ids.begin(), ids.end(), 0);
    const NeighborLists all = graph->read(ids);
    require(all.size() == rows, "rows are missing");
    for (const Id row : {rows / 2, rows / 3}) {
      if (row < rows)
        require(std::ranges::equal(graph->read({&row, 1})[0], all[row]), "a row read alone differs");
    }
    return ""s;
  };
  return outcome_of(read).has_value();
}

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

std::string seed(std::span<const char* const> names, std::string_view name, const std::string& content,
                 unsigned flags = 0) {
  const auto format = std::ranges::find(names, name) - names.begin();
  return std::string{static_cast<char>(format), static_cast<char>(flags)} + content;
}

std::string int_member(const char* name, std::initializer_list<int> values,
                       std::vector<std::uint64_t> shape = {}) {
  if (shape.empty()) shape = {values.size()};
  return fmt::format("{} {}{}{}", name, npy_header(kInt32, shape), bytes_of(values), kMemberMark);
}

std::string scipy_members(const std::string& storage) {
  const std::string indices = storage == "coo"
                                  ? int_member("row", {0, 1}) + int_member("col", {1, 0})
                                  : int_member("indptr", {0, 1, 2}) + int_member("indices", {1, 0});
  return indices + int_member("data", {5, 7}) + int_member("shape", {2, 2}) + "format " +
         npy_header({'S', 3}, {}) + storage;
}

std::vector<std::string> table_seeds() {
  constexpr unsigned kNamesFlag = 1 << kNamed;
  const std::vector<std::pair<unsigned, std::string>> tables{
      {0, "1,2,3\n4,5,6\n7,8,9\n"},
      {1 << kCompressed | 1 << kLive,
       "\xEF\xBB\xBFMy data\r\n\r\nx;y;\r\n1,5;-2E3;\r\n;;\r\n# note\r\n+3;,28;\r\n"},
      {kNamesFlag, ",0,1\n\"a \"\"b\"\"\",1.5,2\n\"#c\",\"3,25\",4\nd,5,6\n"},
      {kNamesFlag, "3 3\nthe 0.1 0.2 0.3 \n, 1 2 3 \nnew york -1 2 3 \n"},
      {1 << kColumns, "z,1-2\n# x\ty\tz\tkind\r1\t2\t3\ta\r4\t5\t6\tb\r"},
      {kNamesFlag | 1 << kNameColumn, "id\nx|id|y\n1|10|2\n3|11|4\n"},
      {0, "\"x\" \"y\"\n\"1\" 1 2\n\"2\" 3 4\n\"3\" 5 6\n"},
      {0,
       "country,2001,2002,2003\nA,1,2,3\nB,\xE2\x88\x92"
       "4,5,6\n"},
      {1 << kStrings | kNamesFlag, "caf\xC3\xA9\n\ntea\n"}};
  std::vector<std::string> seeds;
  seeds.reserve(tables.size());
  for (const auto& [flags, text] : tables) seeds.push_back(seed({}, "", text, flags));
  return seeds;
}

std::vector<std::string> point_seeds() {
  const std::string floats = bytes_of<float>({1, 2.5, 3, 4});
  const std::string market = "%%MatrixMarket matrix ";
  std::string fortran = npy_header({'f', 2}, {4, 2}) + floats;
  fortran.replace(fortran.find("False"), 5, "True ");
  const std::vector<std::pair<const char*, std::string>> files{
      {"a.npy", npy_header(kFloat32, {2, 2}) + floats},
      {"a.npy", fortran},
      {"a.npz", int_member("x", {1, 2, 3, 4}, {2, 2})},
      {"a.npz", scipy_members("csr")},
      {"a.npz", scipy_members("csc")},
      {"a.npz", scipy_members("coo")},
      {"a.idx",
       "\0\0\x08\x02\0\0\0\x02\0\0\0\x02"
       "abcd"s},
      {"a.fbin", bytes_of({2, 2}) + floats},
      {"a.i8bin", bytes_of({2, 2}) + "abcd"},
      {"a.fvecs", bytes_of({4}) + floats + bytes_of({4}) + floats},
      {"a.bvecs", bytes_of({2}) + "ab"},
      {"a.mtx", market + "coordinate real symmetric\n% note\n3 3 2\n2 1 1.5\n3 3 -2\n"},
      {"a.mtx", market + "array integer skew-symmetric\n3 3\n1\n2\n3\n"},
      {"a.svm", "1 qid:3 1:2 7:.5 # note\n-1\n0 2:1e3\n"},
      {"a.txt", "1 1:2 3:4\n"}};
  std::vector<std::string> seeds{
      seed(kPointNames, "a.fasta", ">a one\nACGT\nAC\n;note\n>b\n", 1 << kStrings | 1 << kNamed)};
  for (const auto& [name, content] : files) {
    for (const unsigned flags : {0, 1 << kCompressed | 1 << kPreferBytes})
      seeds.push_back(seed(kPointNames, name, content, flags));
  }
  return seeds;
}

std::vector<std::string> result_seeds() {
  const std::vector<std::pair<const char*, std::string>> files{
      {"g.npz", int_member("indices", {1, -1, 0, 1}, {2, 2}) + int_member("distances", {1, 2, 3, 4}, {2, 2})},
      {"g.npz", scipy_members("csr")},
      {"g.ibin", bytes_of({3, 1, 1, 0, -1}) + bytes_of<float>({1, 2, 3})},
      {"g.ibin", bytes_of({3, 1, 0, 1, 0, 2}) + bytes_of<float>({1})},
      {"g.ibin", bytes_of({2, 2, 1, 0, 0, 1})},
      {"g.ivecs", bytes_of({2, 1, 2, 2, 0, -1})},
      {"g.csv", "source,target,distance\n0,1,0.5\n0,2,1\n2,0,1\n"},
      {"g.tsv", "source\ttarget\r\n1\t0\r\n0\t-1\r\n"},
      {"g.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 0\n3 1 1.5\n"},
      {"g.ncol", "0 1 0.5\n1 2 1\n"}};
  std::vector<std::string> seeds;
  seeds.reserve(files.size());
  for (const auto& [name, content] : files) seeds.push_back(seed(kResultNames, name, content));
  return seeds;
}

constexpr std::array kFuzzTargets{FuzzTarget{"tables", fuzz_tables, table_seeds},
                                  FuzzTarget{"points", fuzz_points, point_seeds},
                                  FuzzTarget{"results", fuzz_results, result_seeds}};

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return kFuzzTargets; }

}  // namespace rankcover
