#include "coordinator/loading.h"

#include <numeric>

#include "coordinator/collectives.h"
#include "src/core/error.h"
#include "src/io/file_set.h"

namespace rankcover {
namespace {

// One rank's rows of a file or a batch.
struct Share {
  OwnedRows rows;
  Names names;

  void append(Share other) {
    if (rows.ids.empty()) {
      *this = std::move(other);
    } else if (!other.rows.ids.empty()) {
      rows.append(other.rows);
      names.append(other.names);
    }
  }
  void number_from(Id first) {
    rows.ids.resize(rows.points.size());
    std::iota(rows.ids.begin(), rows.ids.end(), first);
  }
  template <class Archive>
  void serialize(Archive& archive) {
    archive(rows, names);
  }
};

using LazyReader = std::function<Reader&()>;

// Both ways of reading number the rows from `total`, and move it past them.
Share read_parts(Transport& transport, const LazyReader& reader, std::uint64_t& total) {
  Share share;
  agree(transport, [&] {
    share.rows.points = reader().read_part(transport.rank(), transport.size());
    share.names = reader().take_names();
  });
  const std::vector<std::size_t> sizes = gather_all(transport, share.rows.points.size());
  share.number_from(std::reduce(sizes.data(), sizes.data() + transport.rank(), total));
  total = std::reduce(sizes.begin(), sizes.end(), total);
  return share;
}

// Rank 0 reads a batch for each rank at a time, so it never holds more than its share and one round. Small
// files go to different ranks.
Share deal_batches(Transport& transport, const LazyReader& reader, std::size_t file, std::uint64_t& total) {
  Share share;
  for (bool more = true; more; more = broadcast(transport, more)) {
    std::vector<Share> batches(transport.size());
    agree(transport, [&] {
      for (std::size_t turn = 0; transport.rank() == 0 && turn < batches.size(); ++turn) {
        std::optional<Points> points = reader().next_batch();
        more = points.has_value();
        if (!more) break;
        Share& batch = batches[(file + turn) % batches.size()];
        batch = {{std::move(*points), {}}, reader().take_names()};
        batch.number_from(total);
        total += batch.rows.ids.size();
      }
    });
    share.append(std::move(trade(transport, std::move(batches)).front()));
  }
  total = broadcast(transport, total);
  return share;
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

ReadOptions read_options(const InputRequest& input, RowForm form) {
  return {.columns = input.columns,
          .strings = form.strings,
          .prefer_bytes = form.prefer_bytes,
          .dataset = input.dataset,
          .queries = input.queries,
          .live = form.live,
          .names = input.has_names() && input.names_file.empty(),
          .name_column = input.name_column};
}

Share read_files(Transport& transport, const InputRequest& input, RowForm form, LoadedData& data) {
  Share all;
  FileSetCheck check;
  for (std::size_t file = 0; file < input.files.size(); ++file) {
    // Other ranks must not open a pipe, which would take bytes from it.
    std::unique_ptr<Reader> opened;
    const auto reader = [&]() -> Reader& {
      if (!opened) opened = open_reader(input.files[file], read_options(input, form));
      return *opened;
    };
    bool splits = false;
    agree(transport, [&] { splits = transport.rank() == 0 && reader().splits(); });

    const std::uint64_t earlier = data.total_rows;
    Share share = broadcast(transport, splits) ? read_parts(transport, reader, data.total_rows)
                                               : deal_batches(transport, reader, file, data.total_rows);
    Points& points = share.rows.points;
    reconcile_kinds(transport, points);
    if (earlier == 0) data.description = broadcast(transport, opened ? opened->describe() : "");
    const std::uint64_t rows = data.total_rows - earlier;
    agree(transport, [&] {
      if (transport.rank() != 0) return;
      reader().check_row_count(rows);
      if (rows != 0)
        check.admit(
            {input.files[file].string(), points.kind(), points.columns(), reader().coordinate_names()});
    });
    agree(transport, [&] {
      all.append(std::move(share));
      check_share(all.rows.ids.size());
    });
  }
  reconcile_kinds(transport, all.rows.points);
  return all;
}

std::shared_ptr<const RowNames> load_names(Transport& transport, const std::filesystem::path& file,
                                           const LoadedData& data) {
  const LoadedData lines = load_data(transport, {.files = {file}, .row_names = true}, {.strings = true});
  agree(transport, [&] {
    if (lines.total_rows == data.total_rows) return;
    throw InputError("{} has {} names, but {} has {} rows; give one name a line, with no header", lines.name,
                     lines.total_rows, data.name, data.total_rows);
  });
  return lines.names;
}

}  // namespace

std::string InputRequest::name() const {
  if (files.size() == 1) return files[0].string();
  if (files.size() == 2) return fmt::format("{} + {}", files[0].string(), files[1].string());
  return fmt::format("{} + {} more files", files[0].string(), files.size() - 1);
}

void check_share(std::uint64_t rows) {
  constexpr std::uint64_t kMostRows = 4'000'000'000;
  if (rows > kMostRows)
    throw InputError("a rank would hold {} rows, above the limit of {}; use more ranks", rows, kMostRows);
}

LoadedData load_data(Transport& transport, const InputRequest& input, RowForm form) {
  LoadedData data;
  data.name = input.name();
  Share share = read_files(transport, input, form, data);
  if (!input.names_file.empty()) {
    data.names = load_names(transport, input.names_file, data);
  } else if (input.has_names()) {
    data.names = std::make_shared<RowNames>(transport, share.rows.ids, share.names);
  }
  data.rows = std::move(share.rows);
  data.source = point_files(input, form);
  return data;
}

LoadedData adopt_data(Transport& transport, Points points, std::string name) {
  struct Part {
    std::size_t rows;
    Kind kind;
    std::size_t columns;
  };
  const std::vector<Part> parts = gather_all(transport, Part{points.size(), points.kind(), points.columns()});
  // A rank without rows need not know their shape.
  const Part fullest = std::ranges::max(parts, {}, &Part::rows);
  if (points.size() == 0) points = Points(fullest.kind, fullest.columns);
  agree(transport, [&] {
    check_share(points.size());
    const Kind kind = points.kind();
    if (is_dense(kind) ? is_dense(fullest.kind) && points.columns() == fullest.columns : kind == fullest.kind)
      return;
    throw InputError("{}: rank {} has {} rows of {} columns, but another has {} rows of {}", name,
                     transport.rank(), name_of(kind), points.columns(), name_of(fullest.kind),
                     fullest.columns);
  });
  reconcile_kinds(transport, points);
  LoadedData data;
  data.name = std::move(name);
  Share share{{std::move(points), {}}, {}};
  for (std::size_t rank = 0; rank < parts.size(); data.total_rows += parts[rank++].rows) {
    if (rank == transport.rank()) share.number_from(data.total_rows);
  }
  data.rows = std::move(share.rows);
  return data;
}

std::unique_ptr<Reader> open_input(const InputRequest& input, RowForm form) {
  return open_file_set(input.files, read_options(input, form));
}

PointFiles point_files(const InputRequest& input, RowForm form) {
  if (std::ranges::any_of(input.files, is_pipe)) return {};
  return {input.files, read_options(input, form)};
}

}  // namespace rankcover
