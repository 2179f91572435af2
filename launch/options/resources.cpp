#include "launch/options/resources.h"

#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <set>

#include "src/core/error.h"

namespace rankcover {
namespace {

// Units are powers of 1,024 however they are spelt, as in SLURM.
std::uint64_t parse_size(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string unit = CLI::detail::to_lower(end);
  if (const std::size_t power = std::string_view("kmgt").find(unit[0]); power != std::string_view::npos) {
    number *= std::pow(1024, power + 1);
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  if (error != std::errc() || !(unit.empty() || unit == "b") || !(number >= 1 && number < 0x1p62))
    throw InputError("--memory: '{}' is not a size such as 300M or 1.5G", text);
  return static_cast<std::uint64_t>(number);
}

// Lists the options that do not matter rather than those that do, so that a new one is never overlooked.
Settings settings_of(const CLI::App& app) {
  const std::set<std::string> harmless{"DATA",      "--output", "--threads",    "--memory",
                                       "--quiet",   "--stats",  "--checkpoint", "--checkpoint-every",
                                       "--dry-run", "--json"};
  Settings settings;
  for (const CLI::Option* option : app.get_options()) {
    if (!option->empty() && !harmless.contains(option->get_name()))
      settings.emplace_back(option->get_name(), fmt::format("{}", fmt::join(option->results(), ",")));
  }
  return settings;
}

}  // namespace

void add_memory_option(CLI::App& app, std::optional<std::uint64_t>& bytes) {
  app.add_option_function<std::string>(
         "--memory", [&](const std::string& text) { bytes = parse_size(text); },
         "Memory per rank, such as 300M or 4G (default: its share of the SLURM, cgroup or host limit)")
      ->type_name("SIZE");
}

void add_batch_options(CLI::App& app, GraphRequest& request) {
  CheckpointRequest& checkpoint = request.checkpoint;
  const auto set_folder = [&](const std::string& text) {
    if (text.empty()) throw InputError("--checkpoint needs the name of a folder");
    checkpoint.folder = text;
    checkpoint.settings = settings_of(app);
  };
  const auto set_interval = [&](double seconds) {
    if (!(seconds >= 0)) throw InputError("--checkpoint-every must be a number of seconds, at least 0");
    checkpoint.every_seconds = seconds;
  };
  CLI::Option* folder =
      app.add_option_function<std::string>("--checkpoint", set_folder,
                                           "Save work here now and then, and on SIGUSR1; resume from it")
          ->type_name("DIR");
  add_number(app, "--checkpoint-every", set_interval, "Seconds between checkpoints (default: 300)")
      ->needs(folder);
  app.add_flag("--dry-run", request.dry_run, "Print the plan, memory and output size, and do not search");
}

}  // namespace rankcover
