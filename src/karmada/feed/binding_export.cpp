// The part of a BindingBook that writes an export.

#include "src/karmada/feed/binding_book.hpp"

#include <fmt/format.h>
#include "src/core/model/template_change.hpp"
#include "src/formats/kinds/abridge.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/placement.hpp"

namespace placement::kube {

Result<std::string> BindingBook::Exported(const Binding& binding) const {
  const auto unread = [](std::string why) {
    return Status::Of(Status::Code::kFailed, std::move(why));
  };
  if (binding.joined == nullptr) return unread("the workload was still being read");
  const io::Workload& whole = binding.joined->workload;
  if (whole.manifest == nullptr) return unread(whole.problem);
  std::string line = io::Abridge(io::Object(io::Value(*whole.manifest)),
                                 {{std::string(io::kFormatAnnotation), "2"}}, context_.kinds);

  // A script or a description may read any field, so the line must prove to give the same pods.
  io::JsonParser parser;
  const Request before = Joined(binding, whole);
  const Request after = Joined(binding, io::Workload::Of(io::Object(parser.Parse(line, 1)), true));
  if (TemplateChanged(before, after) || before.IsWorkload() != after.IsWorkload() ||
      HasOnlyFigures(before) != HasOnlyFigures(after))
    return unread("its pods depend on text that an export leaves out");
  return line;
}

void BindingBook::Save(const SaveLine& save) const {
  std::set<std::string> saved;  // A fleet has one binding for each workload.
  for (const auto& [key, binding] : bindings_) {
    if (!binding.error.ok() || !saved.insert(io::Describe(binding.draft.request.workload)).second)
      continue;
    // The reasons for these warnings are not in the files.
    io::DraftRequest draft = binding.draft;
    std::vector<std::string>& warnings = draft.request.warnings;
    warnings.clear();
    if (const Result<std::string> workload = Exported(binding); workload.ok()) {
      save("", "workloads", *workload);
    } else {
      interpreter_.Join({.problem = workload.status().ToString()}, draft);
    }
    if (!binding.policy_warning.empty()) warnings.push_back(binding.policy_warning);
    if (!doubt_of_rules_.empty() && draft.request.IsWorkload())
      warnings.push_back("its overrides may have been missed: " + doubt_of_rules_);
    Labels annotations;
    if (!warnings.empty())
      annotations.emplace(io::kWarningAnnotation, fmt::format("{}", fmt::join(warnings, "; ")));
    if (!binding.policy_rules.empty())
      annotations.emplace(io::kRulesAnnotation, binding.policy_rules);
    save("", "bindings", Trimmed(binding, annotations));
  }
}

}  // namespace placement::kube
