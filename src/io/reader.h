// Reading points from a file, in parts that need no word between ranks.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/core/points.h"
#include "src/io/names.h"

namespace rankcover {

struct ReadOptions {
  std::string columns{};  // As typed after --columns. Empty: every coordinate.
  bool strings = false;   // The metric compares strings, so each line or FASTA record is a row.
  // Keep binary numbers of any type as bytes if they are all whole, from 0 to 255.
  bool prefer_bytes = false;
  std::string dataset{};  // Which array, in a file of several. Empty: the usual one.
  bool queries = false;   // The usual one is then ann-benchmarks' `test`, not `train`.
  // Lines of text on a pipe are given as they arrive, and those up to the first row decide the layout.
  bool live = false;
  bool names = false;
  std::string name_column{};  // A number or a header name. Empty: the column of text or ids.
};

// Every fault in the file is an InputError that names the file and the place, counted from the file's start.
// Values are finite and at most kLargestValue in size. Parts and batches may differ in number type, and
// sparse ones in column count: Points::append and Points::widen reconcile them.
class Reader {
 public:
  virtual ~Reader() = default;

  // One line for the summary, such as "CSV, columns 1-54 of 55".
  [[nodiscard]] virtual std::string describe() const = 0;

  // Whether read_part() is available. If not, as for a compressed file or a pipe, use next_batch().
  [[nodiscard]] virtual bool splits() const = 0;
  // The parts, in order, hold every row once. A part may be empty.
  virtual Points read_part(std::size_t part, std::size_t parts) = 0;
  // The next few megabytes of rows, or nothing at the end.
  virtual std::optional<Points> next_batch() = 0;

  // Once all parts or batches are read: refuses another number of rows than a header promised.
  virtual void check_row_count(std::uint64_t /*rows*/) const {}
  // The names of the rows that were read last, if the options ask for names.
  virtual Names take_names() { return {}; }
  // The header's names of the coordinates, if there is one.
  [[nodiscard]] virtual std::vector<std::string> coordinate_names() const { return {}; }
};

// Of all formats, as a list for people to read.
[[nodiscard]] std::string input_extensions();

// Whether the path is standard input, or anything else that can be read only once.
[[nodiscard]] bool is_pipe(const std::filesystem::path& path);

[[nodiscard]] std::unique_ptr<Reader> open_reader(const std::filesystem::path& path,
                                                  const ReadOptions& options);

}  // namespace rankcover
