#include "launch/options/describe.h"

#include <fmt/ranges.h>

#include <map>

#include "src/distance/metrics/registry.h"
#include "src/index/registry.h"

namespace rankcover {
namespace {

// Puts `before` in front of each of the `special` characters.
std::string escaped(std::string_view text, std::string_view special, std::string_view before = "\\") {
  std::string out;
  for (const char c : text) (special.find(c) == std::string_view::npos ? out : out.append(before)) += c;
  return out;
}

std::string roff(std::string_view text) {
  std::string out = "\\&";
  for (const char c : text) out += c == '\\' ? "\\e" : escaped({&c, 1}, "-");
  return out;
}

std::vector<std::string> names_of(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  return names;
}

bool takes_value(const CLI::Option& option) { return option.get_items_expected_max() > 0; }
bool takes_path(const CLI::Option& option) {
  return option.get_type_name() == "FILE" || option.get_type_name() == "DIR";
}

// The words that an option allows, with spaces between them. Empty if it has no such list.
std::string choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t open = type.find('{');
  std::string words = open == std::string::npos ? "" : type.substr(open + 1, type.find('}') - open - 1);
  if (option.check_lname("metric")) words = metric_names();
  if (option.check_lname("index")) {
    words = kAutoIndex;
    for (const IndexEntry& entry : index_registry()) words += fmt::format(",{}", entry.name);
  }
  std::erase(words, ' ');
  std::ranges::replace(words, ',', ' ');
  return words;
}

std::string man_section(const CLI::App& command) {
  std::string usage;
  std::string entries;
  for (const CLI::Option* option : command.get_options()) {
    if (option->check_lname("help")) continue;
    std::string term = fmt::format("{}", fmt::join(names_of(*option), ", "));
    if (option->get_positional()) {
      term = option->get_name();
      usage += " " + term + (option->get_items_expected_max() > 1 ? "..." : "");
    } else if (takes_value(*option)) {
      term += " " + option->get_type_name();
    }
    entries += fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(term),
                           option->get_required() && !option->get_positional() ? " (required)" : "",
                           roff(option->get_description()));
  }
  return fmt::format(".SS rankcover {}{} [OPTIONS]\n{}.\n{}", command.get_name(), usage,
                     roff(command.get_description()), entries);
}

std::string man_page(const CLI::App& app) {
  std::string page(
      ".TH RANKCOVER 1 \"\" \"rankcover " RANKCOVER_VERSION
      "\"\n.nh\n.ad l\n.SH NAME\nrankcover \\- nearest-neighbour graphs and indexes\n"
      ".SH SYNOPSIS\n[\\fBmpirun \\-n\\fR \\fIRANKS\\fR] \\fBrankcover\\fR \\fICOMMAND\\fR "
      "[\\fIOPTIONS\\fR]\n"
      ".SH DESCRIPTION\nFinds the nearest neighbours of rows, directly or under mpirun or srun. Answers are "
      "exact unless an option allows otherwise, and exact answers are the same on any number of ranks. Ids "
      "are row numbers, from 0. A file's name decides its format.\n.SH COMMANDS\n");
  for (const CLI::App* command : app.get_subcommands({})) page += man_section(*command);
  std::istringstream footer(app.get_footer());
  for (std::string line; std::getline(footer, line);) {
    if (line.starts_with("Examples:")) page += ".SH EXAMPLES\n";
    if (line.starts_with("  ")) page += fmt::format(".TP\n{}\n", roff(line.substr(2)));
    if (line.starts_with("Exit codes: "))
      page += fmt::format(".SH EXIT STATUS\n{}\n", roff(line.substr(line.find(':') + 2)));
  }
  return page +
         ".SH ENVIRONMENT\n.TP\nOMP_NUM_THREADS\nCaps the default of \\-\\-threads.\n"
         ".TP\nRANKCOVER_SIMD\nCaps the instruction set: avx512vnni, avx512, avx2, sse4, neon or scalar.\n"
         ".SH SEE ALSO\n\\fBmpirun\\fR(1), and the manual in \\fIshare/doc/rankcover\\fR.\n";
}

std::string bash_completion(const CLI::App& app) {
  std::string commands;
  std::string cases;
  for (const CLI::App* command : app.get_subcommands({})) {
    const std::string& name = command->get_name();
    commands += name + " ";
    std::string options;
    std::string first_words;
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_positional()) first_words += choices_of(*option);
      for (const std::string& spelling : names_of(*option)) {
        options += spelling + " ";
        if (const std::string choices = choices_of(*option); !choices.empty())
          cases += fmt::format("    '{} {} '*) words='{}' ;;\n", name, spelling, choices);
      }
    }
    cases += fmt::format("    '{} '*' -') words='{}' ;;\n", name, options);
    if (!first_words.empty()) cases += fmt::format("    '{0} {0} '*) words='{1}' ;;\n", name, first_words);
  }
  return fmt::format(R"(_rankcover() {{
  local words=
  case "${{COMP_WORDS[1]}} $3 ${{2:0:1}}" in
{}  esac
  ((COMP_CWORD > 1)) || words='{}--help --version --describe'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _rankcover rankcover)",
                     cases, commands);
}

std::string single_quoted(std::string_view text) {
  std::string out = "'";
  for (const char c : text) out += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return out + "'";
}

std::string zsh_arguments(const CLI::App& command) {
  std::string arguments;
  for (const CLI::Option* option : command.get_options()) {
    const std::string choices = choices_of(*option);
    std::string action = takes_path(*option) ? "_files" : " ";
    if (!choices.empty()) action = "(" + choices + ")";
    const std::string_view repeats = option->get_items_expected_max() > 1 ? "*" : "";
    const auto add = [&](const std::string& argument) { arguments += " \\\n    " + single_quoted(argument); };
    if (option->get_positional()) add(fmt::format("{}:{}:{}", repeats, option->get_name(), action));
    for (const std::string& name : names_of(*option)) {
      const std::string description = escaped(option->get_description(), "[]:\\");
      // The value may be in the same word.
      add(takes_value(*option) ? fmt::format("{}{}{}[{}]:value:{}", repeats, name, name[1] == '-' ? '=' : '+',
                                             description, action)
                               : fmt::format("{}[{}]", name, description));
    }
  }
  return "_arguments" + arguments;
}

std::string zsh_completion(const CLI::App& app) {
  std::string commands;
  std::string cases;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands += " " + single_quoted(command->get_name() + ":" + command->get_description());
    cases += fmt::format("  {}) {} ;;\n", command->get_name(), zsh_arguments(*command));
  }
  return fmt::format(R"(#compdef rankcover
if [[ $words[2] == -* ]]; then
  {}
  return
fi
if ((CURRENT == 2)); then
  local -a commands=({})
  _describe command commands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac)",
                     zsh_arguments(app), commands, cases);
}

std::string fish_quoted(std::string_view text) { return "'" + escaped(text, "'\\") + "'"; }

std::string fish_options(const CLI::App& command, const std::string& condition) {
  std::string lines;
  for (const CLI::Option* option : command.get_options()) {
    std::string how;
    for (const std::string& name : option->get_snames()) how += " -s " + name;
    for (const std::string& name : option->get_lnames()) how += " -l " + name;
    const std::string choices = choices_of(*option);
    if (how.empty() && choices.empty()) continue;
    if (takes_value(*option)) how += takes_path(*option) ? " -r -F" : " -x";
    if (!choices.empty()) how += " -a " + fish_quoted(choices);
    lines += fmt::format("complete -c rankcover -n {}{} -d {}\n", fish_quoted(condition), how,
                         fish_quoted(option->get_description()));
  }
  return lines;
}

std::string fish_completion(const CLI::App& app) {
  // Only the second word is the command: files are often called "graph", "query" or "sample" too.
  std::string lines = "function __rankcover_command\n  contains -- $argv (commandline -opc)[2]\nend\n" +
                      fish_options(app, "__fish_use_subcommand");
  for (const CLI::App* command : app.get_subcommands({})) {
    lines += fmt::format("complete -c rankcover -f -n __fish_use_subcommand -a {} -d {}\n",
                         command->get_name(), fish_quoted(command->get_description()));
    lines += fish_options(*command, "__rankcover_command " + command->get_name());
  }
  return lines;
}

}  // namespace

void add_describe_option(CLI::App& app) {
  const std::map<std::string, std::string (*)(const CLI::App&)> writers{
      {"man", man_page}, {"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}};
  app.add_option_function<std::string>(
         "--describe",
         [&app, writers](const std::string& form) { throw CLI::CallForVersion(writers.at(form)(app), 0); },
         "Print the manual page, or a shell's completions")
      ->check(CLI::IsMember(writers));
}

}  // namespace rankcover
