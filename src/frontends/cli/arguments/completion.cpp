#include "src/frontends/cli/completion.hpp"
#include "src/frontends/cli/arguments/commands.hpp"
#include "src/frontends/cli/arguments/common.hpp"
#include "src/frontends/cli/command.hpp"

namespace placement::cli {
namespace {

constexpr const char* kCompletionFooter = R"(Examples:
  source <(placement completion bash)    # in ~/.bashrc
  source <(placement completion zsh)     # in ~/.zshrc, after compinit
  placement completion fish | source     # in ~/.config/fish/config.fish)";

CommandSyntax SyntaxOf(const CLI::App& command) {
  CommandSyntax syntax{.name = command.get_name(), .description = command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    OptionSyntax& added = syntax.options.emplace_back();
    for (const std::string& name : option->get_snames()) added.flags.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) added.flags.push_back("--" + name);
    if (option->get_items_expected_max() > 0) added.value = option->get_type_name();
    added.description = option->get_description();
    added.repeats = option->get_expected_max() > 1;
  }
  return syntax;
}

}  // namespace

void AddCompletionCommand(CLI::App& app, Program& program) {
  CLI::App& command = *app.add_subcommand("completion", "Print a shell's completion script");
  command.footer(kCompletionFooter);
  const auto shell = std::make_shared<std::string>();
  AddChoice(command, "shell", *shell, {"bash", "zsh", "fish"}, "The shell")->required();
  command.callback([shell, &app, &program] {
    CommandSyntax syntax = SyntaxOf(app);
    for (const CLI::App* each : app.get_subcommands({})) {
      syntax.commands.push_back(SyntaxOf(*each));
    }
    Print(CompletionScript(*shell, syntax));
    FlushOutput();
    program.status = 0;
  });
}

}  // namespace placement::cli
