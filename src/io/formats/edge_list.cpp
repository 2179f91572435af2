// A graph as .csv or .tsv: one line of source, target and distance per edge, under a header.
#include <array>
#include <cstring>
#include <limits>

#include "src/io/formats/formats.h"
#include "src/io/output/number_text.h"
#include "src/io/output/staged_writer.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

std::string header_of(char separator) { return fmt::format("source{0}target{0}distance", separator); }

// A number and the character after it. It is copied whole, which is faster than copying its length.
struct Field {
  static constexpr std::size_t kRoom = kLongestNumber + 1;

  template <class T>
  void set(T value, char after) {
    char* end = write_number(text.data(), value);
    *end++ = after;
    length = end - text.data();
  }
  char* copy_to(char* out) const {
    std::memcpy(out, text.data(), kRoom);
    return out + length;
  }

  std::array<char, kRoom> text{};
  std::ptrdiff_t length = 0;
};

class EdgeListWriter final : public StagedWriter {
 public:
  EdgeListWriter(const std::filesystem::path& path, const std::string& token, char separator)
      : StagedWriter(path, token), separator_(separator), header_(header_of(separator) + '\n') {
    add_section(result(), header_.size());
  }

  void encode(std::size_t /*section*/, const NeighborLists& lists, std::uint64_t first_row,
              std::uint64_t /*first_edge*/, Bytes& out) const override {
    // Pages of the generous buffer that stay untouched cost nothing.
    out.clear();
    out.resize(lists.neighbors.size() * 3 * Field::kRoom);
    char* const begin = reinterpret_cast<char*>(out.data());
    char* at = begin;
    Field source;
    Field distance;
    double last_distance = std::numeric_limits<double>::quiet_NaN();
    for (std::size_t row = 0; row < lists.size(); ++row) {
      source.set(first_row + row, separator_);
      for (const Neighbor& neighbor : lists[row]) {
        // Ties are common in integer data, and formatting a double is the dearest step.
        if (neighbor.distance != last_distance) distance.set(neighbor.distance + 0.0, '\n');  // -0 + 0 is 0.
        last_distance = neighbor.distance;
        at = write_number(source.copy_to(at), neighbor.id);
        *at++ = separator_;
        at = distance.copy_to(at);
      }
    }
    out.resize(static_cast<std::size_t>(at - begin));
  }

 private:
  void finish(std::uint64_t /*edges*/) override { result().write_at(0, header_); }

  char separator_;
  std::string header_;
};

// The list counts as k-NN if every source up to the last has the same number of edges.
std::optional<GraphInfo> inspect_edge_list(const std::filesystem::path& path, const char* format,
                                           char separator) {
  Source source(path);
  const std::string header = header_of(separator) + '\n';
  if (source.peek(header.size()) != header) return std::nullopt;
  source.skip(header.size());
  GraphInfo info{format, 0, std::nullopt, 0};
  std::uint64_t k = 0;
  bool even = true;
  bool ordered = true;
  scan_lines(source, 2, [&](std::string_view line) {
    const auto row = parse_count(line.substr(0, line.find(separator)));
    ordered = row && *row + 1 >= info.rows;
    if (!ordered) return false;
    if (*row == 0) ++k;
    even = even && k > 0 && info.edges / k == *row;
    info.rows = *row + 1;
    ++info.edges;
    return true;
  });
  if (!ordered) return std::nullopt;
  if (even && k > 0 && info.edges == info.rows * k) info.k = k;
  return info;
}

}  // namespace

std::unique_ptr<GraphWriter> make_csv_writer(const std::filesystem::path& path, const GraphShape& /*shape*/,
                                             const std::string& token) {
  return std::make_unique<EdgeListWriter>(path, token, ',');
}

std::unique_ptr<GraphWriter> make_tsv_writer(const std::filesystem::path& path, const GraphShape& /*shape*/,
                                             const std::string& token) {
  return std::make_unique<EdgeListWriter>(path, token, '\t');
}

std::optional<GraphInfo> inspect_csv(const std::filesystem::path& path) {
  return inspect_edge_list(path, "CSV", ',');
}

std::optional<GraphInfo> inspect_tsv(const std::filesystem::path& path) {
  return inspect_edge_list(path, "TSV", '\t');
}

}  // namespace rankcover
