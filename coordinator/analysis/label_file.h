// The labels that a user gives to some rows.
#pragma once

#include <filesystem>

#include "src/core/neighbor.h"
#include "src/io/names.h"

namespace rankcover {

// A label's place among all labels in the order of their bytes.
using Label = std::uint32_t;
inline constexpr Label kNoLabel = ~Label{0};

struct LabelScore {
  Label label = kNoLabel;
  double score = 0;
};

struct GivenLabels {
  Names names;
  std::vector<Id> ids;  // Ascending.
  std::vector<Label> labels;
  std::uint64_t last_line = 0;  // That of the largest id.

  [[nodiscard]] Label of(Id id) const {
    const auto found = std::ranges::lower_bound(ids, id);
    return found != ids.end() && *found == id ? labels[static_cast<std::size_t>(found - ids.begin())]
                                              : kNoLabel;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(names, ids, labels, last_line);
  }
};

// A table of id and label, or with a header that names those two among its columns. "-" is standard input.
// Rows with an empty label have none. Refuses a file without any label.
[[nodiscard]] GivenLabels read_labels(const std::filesystem::path& path);

// Appends a label as a cell that a spreadsheet will not run.
void spell_label(std::string_view label, std::string& out);

}  // namespace rankcover
