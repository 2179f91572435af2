#include <cmath>
#include <numeric>
#include <utility>

#include "src/io/input/stored_array.h"
#include "src/io/results/edge_lines.h"
#include "src/io/text/cells.h"
#include "src/io/text/text_reader.h"
#include "src/io/text/words.h"

namespace rankcover {
namespace {

struct EdgeFile {
  std::filesystem::path path;
  EdgeDialect dialect;
  TakeEdgeHeader take_header;

  // Visits the cells of each edge, until `visit` returns false.
  EdgeHeader scan(const std::function<bool(const Cells&)>& visit) const {
    Source source(path);
    const EdgeHeader header = take_header(source);
    const std::size_t width = header.has_values ? 3 : 2;
    Cells cells;
    scan_lines(source, header.next_line, [&](std::string_view line) {
      if (trimmed(line).empty() || (header.rows && line.starts_with('%'))) return true;
      split_cells(line, dialect.separator, cells);
      if (cells.size() != width && !(dialect.undirected && cells.size() == 2))
        throw LineFault(fmt::format("it has {} columns, but an edge has {}", cells.size(), width));
      // We quote a name that looks like a number, so that it is not taken for an id.
      if (line.starts_with('"')) cells[0] = line.substr(0, cells[0].size() + 2);
      return visit(cells);
    });
    return header;
  }

  [[nodiscard]] std::optional<Id> find_id(std::string_view cell) const {
    const auto id = parse_count(cell);
    if (!id || *id < dialect.first_id || *id >= kIndexLimit) return std::nullopt;
    return *id - dialect.first_id;
  }
  [[nodiscard]] Id id(const Cells& cells, std::size_t column) const {
    if (const auto found = find_id(cells[column])) return *found;
    throw LineFault(fmt::format("{} is not an id from {}; write the result without row names",
                                shown(cells[column]), dialect.first_id),
                    column);
  }
};

// What one pass shows. Sources that are not ids are names, whose runs count as rows.
class EdgeSurvey {
 public:
  explicit EdgeSurvey(const EdgeFile& file) {
    header_ = file.scan([&](const Cells& cells) {
      if (edges_++ == 0 || cells[0] != source_) begin_run(cells[0], file.find_id(cells[0]));
      ++run_length_;
      if (file.dialect.undirected) end_ = std::max(end_, file.find_id(cells[1]).value_or(0) + 1);
      return true;
    });
    end_run();
    if (header_.edges.value_or(edges_) != edges_) {
      throw InputError("{} is cut short or too long: its header promises {} entries, but it holds {}",
                       file.path.string(), *header_.edges, edges_);
    }
    if (header_.rows.value_or(end_) < end_)
      throw InputError("{} has row {}, but its header promises {} rows", file.path.string(), end_,
                       *header_.rows);
    undirected_ = file.dialect.undirected;
  }

  [[nodiscard]] bool ordered() const { return ordered_ && !named_ && !undirected_; }
  [[nodiscard]] GraphInfo info(const char* format) const {
    const std::uint64_t rows = header_.rows.value_or(named_ ? runs_ : end_);
    const bool has_k = even_ && !undirected_ && (named_ || ordered_) && runs_ == rows;
    return {format,       rows, has_k ? k_ : std::nullopt, edges_, header_.has_values && !undirected_,
            !header_.rows};
  }

 private:
  void begin_run(std::string_view source, std::optional<Id> id) {
    end_run();
    source_ = source;
    ++runs_;
    named_ = named_ || !id;
    if (!id) return;
    ordered_ = ordered_ && *id >= end_;
    end_ = std::max(end_, *id + 1);
  }
  void end_run() {
    if (runs_ == 1) k_ = run_length_;
    even_ = even_ && k_.value_or(0) == std::exchange(run_length_, 0);
  }

  EdgeHeader header_;
  std::string source_;
  std::uint64_t edges_ = 0;
  std::uint64_t runs_ = 0;
  std::uint64_t run_length_ = 0;
  Id end_ = 0;
  std::optional<std::uint64_t> k_;
  bool even_ = true;
  bool ordered_ = true;
  bool named_ = false;
  bool undirected_ = false;
};

class EdgeLinesReader final : public GraphReader {
 public:
  EdgeLinesReader(const EdgeFile& lines, const EdgeSurvey& survey, const char* format)
      : GraphReader(lines.path.string(), survey.info(format)), lines_(lines), ordered_(survey.ordered()) {}

 private:
  NeighborLists read_lists(std::span<const Id> rows) override {
    Buffer<std::pair<std::size_t, Neighbor>> found;
    const auto keep = [&](Id source, const Cells& cells, std::size_t target_column) {
      const auto row = std::ranges::lower_bound(rows, source);
      if (row == rows.end() || *row != source || cells[target_column] == "-1") return;
      found.push_back({static_cast<std::size_t>(row - rows.begin()),
                       {distance_in(cells), lines_.id(cells, target_column)}});
    };
    lines_.scan([&](const Cells& cells) {
      const Id source = lines_.id(cells, 0);
      keep(source, cells, 1);
      if (lines_.dialect.undirected && cells[0] != cells[1]) keep(lines_.id(cells, 1), cells, 0);
      return !ordered_ || source <= rows.back();
    });
    NeighborLists lists;
    lists.offsets.assign(rows.size() + 1, 0);
    for (const auto& [list, neighbor] : found) ++lists.offsets[list + 1];
    std::inclusive_scan(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
    Buffer<std::uint64_t> next = lists.offsets;
    lists.neighbors.resize(found.size());
    for (const auto& [list, neighbor] : found) lists.neighbors[next[list]++] = neighbor;
    return lists;
  }

  [[nodiscard]] double distance_in(const Cells& cells) const {
    if (!info().has_distances) return 0;
    const auto distance = parse_number(cells.at(2));
    if (!distance || std::isnan(*distance)) throw LineFault(shown(cells[2]) + " is not a distance", 2);
    return *distance;
  }

  EdgeFile lines_;
  bool ordered_;
};

}  // namespace

std::unique_ptr<GraphReader> open_edge_lines(const std::filesystem::path& path, const char* format,
                                             const EdgeDialect& dialect, TakeEdgeHeader take_header) {
  const EdgeFile file{path, dialect, std::move(take_header)};
  return std::make_unique<EdgeLinesReader>(file, EdgeSurvey(file), format);
}

}  // namespace rankcover
