#include "src/formats/workloads/scripts.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <utility>
#include "placement/plugin/cow_map.hpp"
#include "src/core/model/limits.hpp"
#include "src/formats/kinds/pod.hpp"
#include "src/formats/text/wording.hpp"
#include "src/formats/workloads/lua/call.hpp"

namespace placement::io {

namespace {

// The two results of one call, and the templates that the script worked requirements out from.
class Answer {
 public:
  Answer(const lua::Call& call, const Expansion& out) : reply_(lua::RunScript(call)) {
    for (const Tree& each : reply_.templates) unused_.push_back(out.Template(Value(each)));
  }

  [[nodiscard]] Value first() const { return Value(reply_.results, 1); }
  [[nodiscard]] Value second() const { return Value(reply_.results, 1 + reply_.results[1].span); }

  // A requirement has no ports, spread or anti-affinity. So where the script returns that of a
  // template unchanged, the whole template is placed.
  PodTemplate PodFor(Value requirements) {
    PodTemplate summary = DecodeReplicaRequirements(requirements);
    const PodSpec& asked = summary.spec;
    const auto agrees = [&](const PodTemplate& pod) {
      return EffectiveRequests(pod.spec) == EffectiveRequests(asked) &&
             pod.spec.node_selector == asked.node_selector &&
             pod.spec.required_node_affinity == asked.required_node_affinity &&
             pod.spec.tolerations == asked.tolerations;
    };
    // Where several agree, they are taken in the order of the calls.
    if (const auto found = std::ranges::find_if(unused_, agrees); found != unused_.end()) {
      used_.push_back(std::move(*found));
      unused_.erase(found);
    }
    const auto found = std::find_if(used_.rbegin(), used_.rend(), agrees);
    if (found == used_.rend()) return summary;
    PodTemplate whole = *found;
    if (!asked.priority_class_name.empty())
      whole.spec.priority_class_name = asked.priority_class_name;
    return whole;
  }

 private:
  lua::Reply reply_;
  std::vector<PodTemplate> unused_, used_;
};

std::int32_t TruncatedCount(Value count) {
  if (count.type() != Type::kNumber)
    throw InputError(Status::Invalid("", "it gives a count that is not a number"));
  return static_cast<std::int32_t>(count.NumberBetween(0, checks::kMaxReplicas));
}

void AddComponents(Answer answer, Expansion& out) {
  constexpr std::size_t kLongestName = 32;
  std::set<std::string> names;
  for (const Value each : answer.first().Items()) {
    const std::string name = each["name"].Required().String();
    if (name.size() > kLongestName || !names.insert(name).second)
      each["name"].Fail("must be unique, and have at most 32 characters");
    if (names.size() > checks::kMaxRules)
      each.Fail("is one too many; at most 1,000 components are allowed");
    out.Add(name, each["replicas"].present() ? TruncatedCount(each["replicas"]) : 0,
            answer.PodFor(each["replicaRequirements"]));
  }
}

}  // namespace

void Scripts::Add(const Customization& customization) {
  const auto take = [&](std::optional<Script>& own, const std::string& source) {
    if (own || source.empty()) return;
    own = {customization.name, source};
    revision = HashCombine(revision, std::hash<std::string>()(source));
  };
  take(get_replicas, customization.get_replicas);
  take(get_components, customization.get_components);
  take(revise_replica, customization.revise_replica);
}

void ExpandByScripts(const Scripts& scripts, const Object& object, bool divisible, Expansion& out) {
  std::string running;
  const auto call = [&](const Scripts::Script& script, const char* function,
                        std::optional<int> number = {}) {
    running = fmt::format("{} of the ResourceInterpreterCustomization {}", function,
                          Quote(script.customization));
    return Answer({script.source, function, object.root(), number}, out);
  };
  try {
    if (scripts.get_components) {
      AddComponents(call(*scripts.get_components, "GetComponents"), out);
      if (scripts.revise_replica && !out.pod_sets.empty())
        out.warnings.emplace_back(
            "its kind has both GetComponents and ReviseReplica, so Karmada may revise it to 0 "
            "replicas");
    }
    if (!out.pod_sets.empty() || !scripts.get_replicas) return;
    Answer answer = call(*scripts.get_replicas, "GetReplicas");
    const std::int32_t count = TruncatedCount(answer.first());
    PodTemplate pod = answer.PodFor(answer.second());
    // Karmada sends a cluster nothing if it cannot write the cluster's share.
    if (scripts.revise_replica &&
        call(*scripts.revise_replica, "ReviseReplica", count).first().type() != Type::kObject)
      throw InputError(Status::Invalid("", "it does not return the object"));
    if (divisible || scripts.revise_replica) out.form = Expansion::Form::kDivisible;
    if (count > 0 || answer.second().present() || out.form == Expansion::Form::kDivisible)
      out.Add("pods", count, std::move(pod));
  } catch (const InputError& error) {
    out.pod_sets.clear();
    out.uncounted = fmt::format("{} failed: {}", running, error.status().ToString());
  }
}

}  // namespace placement::io
