#include "src/frontends/cli/completion.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace placement::cli {
namespace {

enum class Offer { kNothing, kChoices, kFiles, kFolders };

Offer OfferOf(const OptionSyntax& option) {
  const std::string& value = option.value;
  if (value.ends_with("PATH") || value.ends_with("FILE")) return Offer::kFiles;
  if (value == "DIR") return Offer::kFolders;
  if (!value.empty() && value[0] >= 'a' && value[0] <= 'z') return Offer::kChoices;
  return Offer::kNothing;
}

// With spaces between them.
std::string ChoicesOf(const OptionSyntax& option) {
  std::string choices = option.value;
  std::ranges::replace(choices, '|', ' ');
  return choices;
}

std::string Backslashed(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (c == '\\' || special.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

// Needs nothing of the bash-completion package.
constexpr const char* kBashScript = R"(_{name}() {{
  local at=$COMP_CWORD word=$2 command='' words=''
  ((at == 1)) || command=${{COMP_WORDS[1]}}
  # Bash splits --flag=NAME=VALUE at each "=". Go back to where that word starts.
  [[ ${{COMP_WORDS[at]}} != = ]] || ((at++))
  while [[ ${{COMP_WORDS[at - 1]}} == = ]]; do ((at -= 2)); done
  local flag=${{COMP_WORDS[at - 1]}}
  if ((at < COMP_CWORD)) && [[ ${{COMP_WORDS[at]}} == --* ]]; then flag=${{COMP_WORDS[at]}}; fi

  case $command in
{cases}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -F _{name} {name}
)";

std::string BashAction(const OptionSyntax& option) {
  switch (OfferOf(option)) {
    case Offer::kChoices:
      return fmt::format("words='{}'", ChoicesOf(option));
    case Offer::kFiles:
      return "compopt -o default";
    case Offer::kFolders:
      return "compopt -o dirnames";
    case Offer::kNothing:
      break;
  }
  return ":";
}

std::string BashCase(std::string_view pattern, const CommandSyntax& command) {
  std::string text = fmt::format("    '{}')\n      case $flag in\n", pattern);
  std::vector<std::string> words;
  words.reserve(command.commands.size() + command.options.size());
  for (const CommandSyntax& child : command.commands) words.push_back(child.name);
  for (const OptionSyntax& option : command.options) {
    if (option.flags.empty()) {
      if (OfferOf(option) == Offer::kChoices) words.push_back(ChoicesOf(option));
      continue;
    }
    words.push_back(option.flags.back());
    if (!option.value.empty()) {
      text += fmt::format("        {}) {} ;;\n", fmt::join(option.flags, "|"), BashAction(option));
    }
  }
  return text + fmt::format("        *) words='{}' ;;\n      esac ;;\n", fmt::join(words, " "));
}

std::string BashScript(const CommandSyntax& program) {
  std::string cases = BashCase("", program);
  for (const CommandSyntax& command : program.commands) cases += BashCase(command.name, command);
  return fmt::format(fmt::runtime(kBashScript), fmt::arg("name", program.name),
                     fmt::arg("cases", cases));
}

// Works from $fpath, where the file is the function's body, and when sourced.
constexpr const char* kZshScript = R"(#compdef {name}
_{name}() {{
  if ((CURRENT == 2)); then
    local -a commands=({commands})
    _arguments{options} \
        '1:command:{{_describe command commands}}'
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{cases}  esac
}}
if [[ $funcstack[1] == _{name} ]]; then _{name} "$@"; else compdef _{name} {name}; fi
)";

std::string ZshQuoted(std::string_view text) {
  std::string result = "'";
  for (const char c : text) result += c == '\'' ? R"('\'')" : std::string(1, c);
  return result + "'";
}

std::string ZshAction(const OptionSyntax& option) {
  switch (OfferOf(option)) {
    case Offer::kChoices:
      return fmt::format("({})", ChoicesOf(option));
    case Offer::kFiles:
      return option.value.find('=') == std::string::npos ? "_files"
                                                         : R"({compset -P '*='; _files})";
    case Offer::kFolders:
      return "_files -/";
    case Offer::kNothing:
      break;
  }
  return " ";
}

// The arguments of _arguments, each on a continued line.
std::string ZshOptions(const CommandSyntax& command) {
  std::string text;
  const auto add = [&](const std::string& spec) { text += " \\\n        " + ZshQuoted(spec); };
  for (const OptionSyntax& option : command.options) {
    const std::string value =
        option.value.empty()
            ? ""
            : fmt::format(":{}:{}", Backslashed(option.value, ":"), ZshAction(option));
    if (option.flags.empty()) add(value);
    for (const std::string& flag : option.flags) {
      add(fmt::format("{}{}{}[{}]{}",
                      option.repeats ? "*" : fmt::format("({})", fmt::join(option.flags, " ")),
                      flag, !value.empty() && flag.starts_with("--") ? "=" : "",
                      Backslashed(option.description, "[]:"), value));
    }
  }
  return text;
}

std::string ZshScript(const CommandSyntax& program) {
  std::string commands;
  std::string cases;
  for (const CommandSyntax& command : program.commands) {
    commands += "\n      " + ZshQuoted(command.name + ":" + command.description);
    cases += fmt::format("    {})\n      _arguments{} ;;\n", command.name, ZshOptions(command));
  }
  return fmt::format(fmt::runtime(kZshScript), fmt::arg("name", program.name),
                     fmt::arg("commands", commands), fmt::arg("options", ZshOptions(program)),
                     fmt::arg("cases", cases));
}

std::string FishAction(const OptionSyntax& option) {
  switch (OfferOf(option)) {
    case Offer::kChoices:
      return fmt::format(" -x -a '{}'", ChoicesOf(option));
    case Offer::kFiles:
      return " -r -F";
    case Offer::kFolders:
      return " -x -a '(__fish_complete_directories)'";
    case Offer::kNothing:
      break;
  }
  return option.value.empty() ? "" : " -x";
}

std::string FishLines(std::string_view program, std::string_view condition,
                      const CommandSyntax& command) {
  std::string text;
  const auto add = [&](const std::string& what, std::string_view description) {
    text += fmt::format("complete -c {} -n '{}'{} -d '{}'\n", program, condition, what,
                        Backslashed(description, "'"));
  };
  for (const CommandSyntax& child : command.commands) add(" -a " + child.name, child.description);
  for (const OptionSyntax& option : command.options) {
    std::string flags;
    for (const std::string& flag : option.flags) {
      flags += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
    }
    add(flags + FishAction(option), option.description);
  }
  return text;
}

std::string FishScript(const CommandSyntax& program) {
  std::string text = fmt::format("complete -c {} -f\n", program.name) +
                     FishLines(program.name, "__fish_use_subcommand", program);
  for (const CommandSyntax& command : program.commands) {
    text += FishLines(program.name, "__fish_seen_subcommand_from " + command.name, command);
  }
  return text;
}

}  // namespace

std::string CompletionScript(std::string_view shell, const CommandSyntax& program) {
  if (shell == "zsh") return ZshScript(program);
  if (shell == "fish") return FishScript(program);
  return BashScript(program);
}

}  // namespace placement::cli
