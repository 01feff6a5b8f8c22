#pragma once

#include <string>
#include <string_view>
#include <vector>

// Completion scripts for shells, made from what --help shows.
namespace placement::cli {

struct OptionSyntax {
  std::vector<std::string> flags;  // "-f" and "--filename". A positional argument has none.
  // Empty for a switch. "table|json", in lower case, offers those words. A name that ends in PATH
  // or FILE offers files, DIR offers folders, and any other nothing.
  std::string value;
  std::string description;
  bool repeats = false;
};

struct CommandSyntax {
  std::string name;
  std::string description;
  std::vector<OptionSyntax> options;
  std::vector<CommandSyntax> commands;  // Of the program. Those of a command are not offered.
};

// `shell` is bash, zsh or fish.
[[nodiscard]] std::string CompletionScript(std::string_view shell, const CommandSyntax& program);

}  // namespace placement::cli
