#include "src/karmada/controller/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "placement/document.hpp"
#include "src/core/model/template_change.hpp"
#include "src/formats/kinds/encode/writer.hpp"
#include "src/formats/kinds/placement.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/remote/kube/watcher.hpp"

namespace placement::controller {
namespace {

using io::Type;
using io::Value;

enum class Form : std::uint8_t { kWhole, kComparable };

// Karmada's scheduler leaves these out of the annotation that it writes.
bool IsOmitted(Value member) {
  if (member.type() == Type::kObject) return member.empty() && member.key() == "matchLabels";
  if (member.type() == Type::kNumber)
    return member.key().ends_with("Groups") && member.Text() == "0";
  return member.empty();
}

void Copy(Value value, Form form, io::Writer& out) {
  if (value.type() == Type::kObject) {
    std::map<std::string_view, Value> sorted;
    for (const Value member : value.Members()) {
      if (form == Form::kWhole || !IsOmitted(member)) sorted.insert_or_assign(member.key(), member);
    }
    out.Object([&] {
      for (const auto& [key, member] : sorted)
        Copy(member, key == "matchLabels" ? Form::kWhole : form, out.Key(key));
    });
  } else if (value.type() == Type::kArray) {
    out.Array([&] {
      for (const Value item : value.Items()) Copy(item, form, out);
    });
  } else if (value.type() == Type::kString) {
    out.Write(value.Text());
  } else if (value.type() == Type::kNumber) {
    out.Raw(value.Text());
  } else {
    out.Raw(!value.present() ? "null" : value.Bool() ? "true" : "false");
  }
}

std::string JsonOf(Value value, Form form) {
  io::Writer out;
  Copy(value, form, out);
  return std::move(out).Finish();
}

// The placement with only the named one of its ordered groups. Nothing if it has no such group.
std::optional<std::map<std::string_view, std::string>> PartsInForce(Value placement,
                                                                    std::string_view group) {
  constexpr std::string_view kGroups = "clusterAffinities";
  std::map<std::string_view, std::string> parts;
  for (const Value member : placement.Members()) {
    if (member.key() != kGroups && !IsOmitted(member))
      parts[member.key()] = JsonOf(member, Form::kComparable);
  }
  for (const Value each : placement[kGroups].Items()) {
    if (each["affinityName"].Text() != group) continue;
    parts[kGroups] = JsonOf(each, Form::kComparable);
    return parts;
  }
  return std::nullopt;
}

void CompareWithApplied(Value placement, Value annotations, BindingState& state) {
  state.placement_changed = true;
  if (annotations[kAppliedPlacement].empty() || annotations[kAppliedRules].Text() != state.rules)
    return;
  try {
    thread_local io::JsonParser parser;
    const Value applied = parser.Parse(annotations[kAppliedPlacement].Text(), 1);
    state.annotations_current =
        JsonOf(placement, Form::kComparable) == JsonOf(applied, Form::kComparable);
    if (state.annotations_current) {
      state.placement_changed = false;
    } else if (const auto parts = PartsInForce(placement, state.group)) {
      state.placement_changed = parts != PartsInForce(applied, state.group);
    }
  } catch (const io::InputError&) {
    // What cannot be read records no placement, and the next decision replaces it.
  }
}

// Karmada labels every binding with its own id, and takes the policy's off when that is deleted.
bool HasLostItsPolicy(Value labels) {
  return (!labels["resourcebinding.karmada.io/permanent-id"].empty() ||
          !labels["clusterresourcebinding.karmada.io/permanent-id"].empty()) &&
         labels["propagationpolicy.karmada.io/permanent-id"].empty() &&
         labels["clusterpropagationpolicy.karmada.io/permanent-id"].empty() &&
         labels["binding.karmada.io/managed-by"].empty();
}

std::int64_t LeadingNumber(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

void ReadStatus(Value status, std::string_view applied_group, BindingState& state) {
  state.observed_generation = status["schedulerObservedGeneration"].Int64();
  state.observed_group = status["schedulerObservingAffinityName"].String();
  state.group = LeadingNumber(applied_group) > state.observed_generation
                    ? applied_group.substr(applied_group.find('/') + 1)
                    : std::string_view(state.observed_group);
  for (const Value each : status["conditions"].Items()) {
    if (each["type"].Text() != "Scheduled") {
      state.other_conditions.push_back(JsonOf(each, Form::kWhole));
      continue;
    }
    state.scheduled = {each["status"].Text() == "True", each["reason"].String(),
                       each["message"].String()};
    state.scheduled_since = each["lastTransitionTime"].String();
  }
}

// Karmada repeats the components' counts in each cluster if they must go to exactly one.
void ReadComponents(Value spec, BindingState& state) {
  const auto counts = [](Value components) {
    return components.List([](Value each) {
      return ClusterReplicas{each["name"].String(), each["replicas"].Int32()};
    });
  };
  Totals components = counts(spec["components"]);
  if (components.size() < 2) return;
  for (const Value each : spec["placement"]["spreadConstraints"].Items()) {
    if (each["spreadByField"].Text() == "cluster" && each["minGroups"].Int32() == 1 &&
        each["maxGroups"].Int32() == 1)
      state.components = components;
  }
  // An older Karmada drops the field, so one that is missing is no reason to write.
  for (const Value cluster : spec["clusters"].Items()) {
    if (!cluster["components"].empty() && counts(cluster["components"]) != state.components)
      state.has_stale_components = true;
  }
}

// What is wrong with these fields is told by the request's own error.
void ReadSubject(Value spec, BindingState& state) try {
  const Value resource = spec["resource"];
  state.workload = {resource["apiVersion"].String(), resource["kind"].String(),
                    resource["namespace"].String(), resource["name"].String()};
  if (state.workload.namespace_name.empty())
    state.workload.namespace_name = state.ref.namespace_name;
  state.workload_uid = resource["uid"].String();
  ReadComponents(spec, state);
  if (const Value at = spec["rescheduleTriggeredAt"]; at.present())
    state.reschedule_at = io::DecodeTime(at);
} catch (const io::InputError&) {
}

}  // namespace

Result<BindingState> ReadBinding(const ObjectRef& ref, std::string_view json,
                                 std::string_view policy_rules) {
  return io::CatchInputError([&] {
    thread_local io::JsonParser parser;
    const Value root = parser.Parse(json, 1);
    const Value metadata = root["metadata"];
    const Value annotations = metadata["annotations"];
    const Value spec = root["spec"];
    BindingState state{
        .ref = ref,
        .uid = metadata["uid"].String(),
        .version = kube::VersionIn(metadata),
        .generation = metadata["generation"].Int64(),
        .scheduler_name =
            spec["schedulerName"].empty() ? "default-scheduler" : spec["schedulerName"].String(),
        // One without a placement only follows the bindings that depend on it.
        .schedulable = spec["placement"].present() && metadata["deletionTimestamp"].empty() &&
                       !spec["suspension"]["scheduling"].Bool() &&
                       !HasLostItsPolicy(metadata["labels"]),
        .placement = JsonOf(spec["placement"], Form::kWhole),
        .rules = annotations[io::kRulesAnnotation].String(),
        .partial = annotations[kPartial].present()};
    if (state.rules.empty()) state.rules = policy_rules;
    if (const Value migration = annotations[kMigration]; migration.present())
      state.migration = DecodeMigration(migration.Text());
    ReadSubject(spec, state);
    ReadStatus(root["status"], annotations[kAppliedGroup].Text(), state);
    CompareWithApplied(spec["placement"], annotations, state);
    return state;
  });
}

Result<ObservedBinding> ReadObserved(const kube::BindingUpdate& update) {
  ObservedBinding observed{.binding = update.binding};
  if (update.json.empty()) return observed;
  Result<BindingState> state = ReadBinding(update.binding, update.json, update.policy_rules);
  if (!state.ok()) return state.status();
  observed.state = std::make_shared<const BindingState>(*std::move(state));
  if (update.request == nullptr) {
    observed.error = update.error.ToString();
    return observed;
  }
  Request request = *update.request;
  request.observed_affinity = observed.state->group;
  // That warning is for those who read another scheduler's bindings.
  std::erase_if(request.warnings, [](const std::string& each) {
    return each.starts_with("meant for the scheduler");
  });
  observed.request = std::make_shared<const Request>(std::move(request));
  return observed;
}

Totals TotalsAfter(const Decision& decision, const Request& request) {
  Totals totals = decision.placement() != nullptr ? TotalsOf(decision) : request.previous;
  std::ranges::sort(totals, {}, &ClusterReplicas::name);
  return totals;
}

bool SameTotals(const Totals& a, const Totals& b) { return std::ranges::is_permutation(a, b); }

std::string Spell(Totals totals) {
  std::ranges::sort(totals, {}, &ClusterReplicas::name);
  std::string text;
  for (const auto& [name, replicas] : totals)
    text += fmt::format("{}{}:{}", text.empty() ? "" : ", ", name, replicas);
  return text;
}

bool FollowsClusters(const Request& request) {
  return !request.IsWorkload() || request.placement.division == Division::kDuplicated;
}

bool ReplicasDiffer(const Request& request) {
  if (const std::int32_t replicas = ReplicasOfSet(request); replicas > 0) {
    return request.previous.empty() ||
           (FollowsClusters(request) ? request.previous.front().replicas
                                     : SumOf(request.previous)) != replicas;
  }
  if (!request.components.empty() && !request.groups) return request.previous.empty();
  if (!FollowsClusters(request)) return SumOf(request.previous) != request.replicas;
  return std::ranges::any_of(request.previous, [&](const ClusterReplicas& each) {
    return each.replicas != request.replicas;
  });
}

std::shared_ptr<const Request> PlacedAs(std::shared_ptr<const Request> earlier, const Request* was,
                                        const Request* is) {
  if (was == nullptr || is == nullptr) return earlier;
  // To find or lose the workload changes no pod.
  if (HasOnlyFigures(*was) != HasOnlyFigures(*is) || was->previous.empty()) return nullptr;
  const Request& before = earlier ? *earlier : *was;
  if (!TemplateChanged(before, *is) && !OverridesChanged(before, *is)) return nullptr;
  return earlier ? std::move(earlier) : std::make_shared<const Request>(*was);
}

bool IsAppliedEverywhere(const Request& request) {
  return std::ranges::all_of(request.previous, [&](const ClusterReplicas& each) {
    return std::ranges::count(request.applied_on, each.name) > 0;
  });
}

bool AsksForDecision(const BindingState& state, const Request& request) {
  return state.placement_changed || state.partial || state.migration ||
         state.has_stale_components || ReplicasDiffer(request) || request.fresh ||
         (request.previous.empty() && !state.succeeded());
}

}  // namespace placement::controller
