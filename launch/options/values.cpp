// Numbers as users type them.
#include <charconv>

#include "launch/options/options.h"
#include "src/core/error.h"

namespace rankcover {

CLI::Validator whole_number(std::uint64_t least, std::uint64_t most) {
  return {[=](std::string& text) {
            std::uint64_t value = 0;
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
            if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
              return fmt::format("'{}' is not a whole number from {} to {}", text, least, most);
            }
            text = std::to_string(value);
            return std::string();
          },
          ""};
}

CLI::Option* add_number(CLI::App& app, const std::string& name, const std::function<void(double)>& set,
                        const std::string& description) {
  const auto parse = [=](const std::string& text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
      throw InputError("{}: '{}' is not a number", name, text);
    set(value);
  };
  return app.add_option_function<std::string>(name, parse, description)->type_name("FLOAT");
}

}  // namespace rankcover
