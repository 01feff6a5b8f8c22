#include "src/formats/kinds/kind_table.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "placement/kinds.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/text/yaml_parser.hpp"

namespace placement::io {

KindTable::KindTable(const CacheOptions& options)
    : kinds_(BuiltInKinds()), annotations_(options.exported_annotations) {
  for (const KindDefinition& each : options.kinds) {
    if (Find(each.kind.name) != nullptr)
      ThrowIfError(Status::Invalid("kinds", fmt::format("{} is defined already", each.kind.name)));
    kinds_.push_back(each);
  }
  for (const KindDefinition& each : kinds_) {
    try {
      ParseYaml(each.fields.empty() ? "null" : each.fields, fields_.emplace_back());
    } catch (const InputError& error) {
      throw InputError(error.status().In(fmt::format("the fields of the kind {}", each.kind.name)));
    }
  }
}

const KindTable& KindTable::BuiltIn() {
  static const KindTable kTable({});
  return kTable;
}

const KindDefinition* KindTable::Find(std::string_view name) const {
  const auto found = std::ranges::find(kinds_, ObjectKind{name}, &KindDefinition::kind);
  return found != kinds_.end() ? &*found : nullptr;
}

const KindDefinition* KindTable::Find(const Object& object) const {
  const KindDefinition* found = Find(object.kind());
  if (found == nullptr || GroupOf(found->api_version) != object.group()) return nullptr;
  return found->only_name.empty() || object.metadata()["name"].Text() == found->only_name ? found
                                                                                          : nullptr;
}

Value KindTable::FieldsOf(const KindDefinition& kind) const {
  return Value(fields_[static_cast<std::size_t>(&kind - kinds_.data())]);
}

bool KindTable::Exports(std::string_view annotation) const {
  return std::ranges::any_of(annotations_,
                             [&](const std::string& each) { return annotation.starts_with(each); });
}

std::string MemberRole(std::span<const KindDefinition> own) {
  std::string rules;
  const auto grant = [&](std::string_view group, std::string_view resources,
                         std::string_view name = "") {
    rules +=
        fmt::format("  - {{apiGroups: [{:?}], resources: [{}], {}verbs: [list, watch]}}\n", group,
                    resources, name.empty() ? "" : fmt::format("resourceNames: [{}], ", name));
  };
  std::vector<KindDefinition> kinds = BuiltInKinds();
  kinds.insert(kinds.end(), own.begin(), own.end());
  for (const KindDefinition& each : kinds) {
    if (!each.kind.in_control_plane)
      grant(GroupOf(each.api_version), each.resource, each.only_name);
  }
  rules += "  # Node groups, and the pods that a new node starts with.\n";
  grant("cluster.x-k8s.io", "machinedeployments, machinepools");
  grant("apps", "daemonsets");
  return R"(# Apply this to each member cluster. Karmada's proxy calls a member as the user who called it.
# `placement rbac` prints it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: placement-member}
rules:
)" + rules +
         R"(---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: placement-member}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: placement-member}
subjects:
  - {kind: ServiceAccount, namespace: karmada-system, name: placement}
  - {kind: ServiceAccount, namespace: karmada-system, name: placement-reader}
)";
}

}  // namespace placement::io
