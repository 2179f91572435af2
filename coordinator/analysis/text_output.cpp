#include "coordinator/analysis/text_output.h"

#include <numeric>

#include "src/core/error.h"
#include "src/io/file_name.h"
#include "src/io/graph_writer.h"
#include "src/io/output/number_text.h"
#include "src/io/output/standard_output.h"

namespace rankcover {
namespace {

bool same_file(const std::filesystem::path& output, const std::filesystem::path& other) {
  namespace fs = std::filesystem;
  std::error_code missing;
  if (other.empty() || fs::equivalent(output, other == "-" ? "/dev/stdin" : other, missing))
    return !other.empty();
  const fs::path place = fs::weakly_canonical(fs::absolute(output), missing);
  return !missing && place == fs::weakly_canonical(fs::absolute(other), missing);
}

}  // namespace

TextOutputs::TextOutputs(Transport& transport, const std::vector<std::filesystem::path>& paths,
                         std::vector<std::filesystem::path> inputs, JobObserver& observer)
    : transport_(transport) {
  const std::string token = broadcast(transport, random_token());
  std::vector<std::filesystem::path> hidden;
  agree(transport, [&] {
    for (const std::filesystem::path& path : paths) {
      if (path.empty() || is_standard_output(path)) continue;
      for (const std::filesystem::path& other : inputs) {
        if (same_file(path, other))
          throw InputError("{}: this output would replace {}; give it another name", path.string(),
                           other.string());
      }
      inputs.push_back(path);
      HiddenFile& file = *(files_[path].hidden = std::make_unique<HiddenFile>(path, token));
      if (transport.rank() == 0) file.create();
      hidden.push_back(file.path());
    }
  });
  observer.hidden_files(hidden);
  agree(transport, [&] {
    for (const auto& [path, file] : files_) file.hidden->open();
  });
}

void TextOutputs::append(const std::filesystem::path& path, const std::string& text) {
  if (is_standard_output(path)) {
    // Only one rank's standard output keeps its order.
    std::vector<std::string> parts(transport_.size());
    parts[0] = text;
    parts = trade(transport_, std::move(parts));
    return agree(transport_, [&] {
      for (const std::string& part : parts) print_now(part);
    });
  }
  File& file = files_.at(path);
  const std::vector<std::size_t> sizes = gather_all(transport_, text.size());
  const std::uint64_t offset = std::reduce(sizes.data(), sizes.data() + transport_.rank(), file.size);
  file.size = std::reduce(sizes.begin(), sizes.end(), file.size);
  agree(transport_, [&] { file.hidden->write_at(offset, text); });
}

void TextOutputs::commit() {
  agree(transport_, [&] {
    for (const auto& [path, file] : files_) file.hidden->close();
  });
  agree(transport_, [&] {
    if (transport_.rank() != 0) return;
    for (const auto& [path, file] : files_) file.hidden->publish();
  });
}

char separator_for(const std::filesystem::path& path) {
  return has_extension(path.string(), ".tsv") ? '\t' : ',';
}

void spell_number(double value, std::string& out) {
  std::array<char, kLongestNumber> text;
  out.append(text.data(), write_number(text.data(), value));
}

}  // namespace rankcover
