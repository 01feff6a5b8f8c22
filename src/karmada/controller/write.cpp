#include "src/karmada/controller/write.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "placement/document.hpp"
#include "src/core/model/text.hpp"
#include "src/formats/kinds/encode/writer.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::controller {
namespace {

using Fate = Written::Fate;

std::string WithWarnings(std::string message, const std::vector<std::string>& warnings) {
  for (const std::string& each : warnings)
    message += fmt::format("{} Warning: {}.", message.ends_with('.') ? "" : ".", each);
  return CutTo(std::move(message), 4096);
}

// Empty unless some of its replicas have a place and others have none.
std::string Shortfall(const Request& request, const Totals& totals) {
  if ((!request.components.empty() && !request.groups) || totals.empty()) return "";
  if (!FollowsClusters(request)) {
    const std::int64_t placed = SumOf(totals);
    if (placed >= request.replicas) return "";
    return fmt::format("Placed {} of {} replicas, {} short: {{{}}}.", placed, request.replicas,
                       request.replicas - placed, Spell(totals));
  }
  std::int64_t missing = 0;
  for (const ClusterReplicas& each : totals)
    missing += std::max(request.replicas - each.replicas, 0);
  if (missing == 0) return "";
  return fmt::format("Placed {} short of {} in each cluster: {{{}}}.",
                     io::Count(static_cast<std::size_t>(missing), "replica"), request.replicas,
                     Spell(totals));
}

std::string PathOf(const ObjectRef& binding) {
  const std::string name = kube::PathSegment(binding.name);
  if (binding.namespace_name.empty())
    return "/apis/work.karmada.io/v1alpha2/clusterresourcebindings/" + name;
  return fmt::format("/apis/work.karmada.io/v1alpha2/namespaces/{}/resourcebindings/{}",
                     kube::PathSegment(binding.namespace_name), name);
}

kube::Call MergePatch(std::string path, io::Writer body) {
  return {.method = "PATCH",
          .path = std::move(path),
          .query = {{"fieldManager", "placement"}},
          .body = std::move(body).Finish(),
          .content_type = "application/merge-patch+json"};
}

void WriteOrRemove(std::string_view key, std::string_view text, io::Writer& out) {
  text.empty() ? out.Key(key).Raw("null") : out.Key(key).Write(text);
}

kube::Call SpecPatch(const Write& write) {
  const BindingState& binding = *write.binding;
  io::Writer out;
  out.Object([&] {
    out.Key("metadata").Object([&] {
      out.Key("resourceVersion").Write(std::to_string(binding.version));
      out.Key("annotations").Object([&] {
        out.Key(kAppliedPlacement).Write(binding.placement);
        WriteOrRemove(kAppliedRules, binding.rules, out);
        WriteOrRemove(kPartial, write.succeeds() ? "" : "true", out);
        if (write.migration || binding.migration)
          WriteOrRemove(kMigration, write.migration ? Encode(*write.migration) : "", out);
        const std::int64_t generation = binding.generation + (write.changes_clusters ? 1 : 0);
        const bool new_group = !write.group.empty() && write.group != binding.observed_group;
        WriteOrRemove(kAppliedGroup, new_group ? fmt::format("{}/{}", generation, write.group) : "",
                      out);
      });
    });
    if (!write.changes_clusters) return;
    out.Key("spec").Object([&] {
      if (write.clusters.empty()) out.Key("clusters").Raw("null");
      out.Objects("clusters", write.clusters, [&](const ClusterReplicas& each) {
        out.Key("name").Write(each.name);
        out.Optional("replicas", each.replicas);
        out.Objects("components", binding.components, [&](const ClusterReplicas& component) {
          out.Key("name").Write(component.name);
          out.Key("replicas").Write(component.replicas);
        });
      });
    });
  });
  return MergePatch(PathOf(binding.ref), std::move(out));
}

// A merge patch replaces the whole list, so the others are repeated.
void WriteConditions(const BindingState& binding, const Condition& condition, std::int64_t now,
                     io::Writer& out) {
  out.Key("conditions").Array([&] {
    out.Object([&] {
      out.Optional("type", "Scheduled");
      out.Optional("status", condition.holds ? "True" : "False");
      out.Optional("reason", condition.reason);
      out.Key("message").Write(condition.message);
      if (!binding.scheduled_since.empty() && binding.succeeded() == condition.holds) {
        out.Optional("lastTransitionTime", binding.scheduled_since);
      } else {
        out.Time("lastTransitionTime", now);
      }
    });
    for (const std::string& each : binding.other_conditions) out.Raw(each);
  });
}

kube::Call StatusPatch(const BindingState& binding, const std::optional<Condition>& condition,
                       std::string_view group, std::int64_t now) {
  io::Writer out;
  out.Object([&] {
    out.Key("metadata").Object([&] {
      out.Key("resourceVersion").Write(std::to_string(binding.version));
    });
    out.Key("status").Object([&] {
      if (condition) WriteConditions(binding, *condition, now, out);
      if (condition && !condition->holds) {
        // The observed generation stays behind, even for a partial placement. Once it is level,
        // Karmada ends graceful evictions, and may copy the members' replicas to the Deployment.
        out.Optional("schedulerObservingAffinityName", group);
        return;
      }
      out.Key("schedulerObservedGeneration").Write(binding.generation);
      if (!condition) return;
      // If the clock that asked for this is ahead of ours, the binding would otherwise stay fresh.
      out.Time("lastScheduledTime", std::max(now, binding.reschedule_at));
      WriteOrRemove("schedulerObservingAffinityName", group, out);
    });
  });
  return MergePatch(PathOf(binding.ref) + "/status", std::move(out));
}

// Karmada's webhook gives this reason. RBAC and other webhooks refuse with 403 too.
bool IsQuotaRefusal(const kube::Response& response) {
  const Result<bool> says_so = io::CatchInputError(
      [&] { return io::JsonParser().Parse(response.body, 1)["reason"].Text() == "QuotaExceeded"; });
  return response.status == 403 && says_so.ok() && *says_so;
}

// The reply to one call about a binding.
struct Reply {
  Reply(const Send& send, kube::Call call, const ObjectRef& ref) {
    const Result<kube::Response> response = send(std::move(call));
    if (!response.ok()) {
      problem = response.status().ToString();
    } else if (!response->ok()) {
      status = response->status;
      over_quota = IsQuotaRefusal(*response);
      problem = response->Problem();
    } else if (Result<BindingState> read = ReadBinding(ref, response->body); read.ok()) {
      binding = *std::move(read);
    } else {
      problem = read.status().ToString();
    }
  }

  [[nodiscard]] bool overtaken() const { return status == 409 || status == 404; }

  std::optional<BindingState> binding;
  int status = 0;  // Of a refusal. 0 if no reply could be read.
  bool over_quota = false;
  std::string problem;
};

Written Overtaken(const BindingState& binding) {
  return {.fate = Fate::kOvertaken, .version = binding.version + 1};
}

// A patch that met a server's error may still be stored. Writing the condition raises the
// resourceVersion that the patch depends on, and so settles it.
Written AfterFailedPatch(const Write& write, const Reply& reply, const Send& send,
                         std::int64_t now) {
  const BindingState& binding = *write.binding;
  if (reply.overtaken()) return Overtaken(binding);
  if (reply.status == 0 || reply.status == 429)
    return {.fate = Fate::kUnknown, .problem = reply.problem};

  const bool certain = reply.status < 500;
  const Condition condition = Failed(reply.over_quota ? "QuotaExceeded" : "SchedulerError",
                                     "the placement could not be written: " + reply.problem);
  Written written{.fate = Fate::kFailed, .problem = reply.problem};
  const bool is_news = binding.scheduled != condition;
  if (certain && !is_news) return written;
  const Reply fence(send, StatusPatch(binding, condition, "", now), binding.ref);
  if (fence.binding) {
    written.version = fence.binding->version;
    if (is_news) written.told = condition;
  } else if (fence.overtaken()) {
    written.version = binding.version + 1;
  } else if (!certain) {
    written.fate = Fate::kUnknown;
  }
  return written;
}

// Other controllers write the status too, so a conflict within the generation is tried again.
void WriteStatus(const Write& write, BindingState binding, const Send& send, std::int64_t now,
                 Written& written) {
  constexpr int kAttempts = 4;
  for (int attempt = 1;; ++attempt) {
    const Reply reply(send, StatusPatch(binding, write.condition, write.group, now), binding.ref);
    if (reply.binding) {
      written.version = reply.binding->version;
      written.told = write.condition;
      return;
    }
    if (!reply.overtaken()) {
      written.fate = Fate::kFailed;
      written.problem = reply.problem;
      return;
    }
    written.version = binding.version + 1;
    if (attempt == kAttempts) break;
    Reply latest(send, {.path = PathOf(binding.ref)}, binding.ref);
    if (!latest.binding || latest.binding->uid != binding.uid ||
        latest.binding->generation != binding.generation)
      break;
    binding = *std::move(latest.binding);
  }
  written.fate = Fate::kOvertaken;
}

}  // namespace

Condition Success(const std::vector<std::string>& warnings) {
  return {true, "Success", WithWarnings(std::string(kSuccessMessage), warnings)};
}

Condition Failed(std::string reason, const std::string& message) {
  return {false, std::move(reason), WithWarnings(message, {})};
}

Condition ConditionOf(const Decision& decision, const Request& request) {
  if (!decision.failure) return Success(decision.warnings);
  std::string message = decision.failure->message;
  if (const std::string shortfall = Shortfall(request, TotalsAfter(decision, request));
      !shortfall.empty())
    message += (message.ends_with('.') ? " " : ". ") + shortfall;
  message = WithWarnings(std::move(message), decision.warnings);
  switch (decision.failure->reason) {
    case FailureReason::kNoClusterFit:
      return Failed("NoClusterFit", message);
    case FailureReason::kUnschedulable:
    case FailureReason::kWouldMoveReplicas:
    case FailureReason::kSearchLimit:
    case FailureReason::kNoSharedArchitecture:
      return Failed("Unschedulable", message);
    default:
      return Failed("SchedulerError", message);
  }
}

Written Perform(const Write& write, const Send& send, std::int64_t now) {
  if (write.only_tells) return {.told = write.condition};
  BindingState binding = *write.binding;
  if (write.patches_spec) {
    Reply reply(send, SpecPatch(write), binding.ref);
    if (!reply.binding) return AfterFailedPatch(write, reply, send, now);
    binding = *std::move(reply.binding);
  }
  Written written{
      .placed = write.places(), .version = binding.version, .generation = binding.generation};
  WriteStatus(write, std::move(binding), send, now, written);
  return written;
}

}  // namespace placement::controller
