#include "placement/plugin/admission.hpp"

#include <fmt/format.h>
#include <optional>
#include <ranges>
#include <string>

namespace placement {

namespace {

std::optional<Quantity> AmountIn(const ResourceList& list, std::string_view resource) {
  const auto found = list.find(resource);
  return found != list.end() ? std::optional(found->second) : std::nullopt;
}

// As people write it: "500m", "2" or "256Mi".
std::string Show(Quantity amount) {
  constexpr std::int64_t kMebi = 1 << 20;
  if (amount != Quantity::FromUnits(amount.units())) return fmt::format("{}m", amount.millis());
  const std::int64_t units = amount.units();
  return units >= kMebi && units % kMebi == 0 ? fmt::format("{}Mi", units / kMebi)
                                              : std::to_string(units);
}

// The first bound of `item` that these amounts break, or nothing.
std::string BrokenBound(const LimitRange::Item& item, const ResourceList& requests,
                        const ResourceList& limits) {
  for (const auto& [resource, least] : item.min) {
    const std::optional<Quantity> request = AmountIn(requests, resource);
    if (!request || *request < least || AmountIn(limits, resource).value_or(least) < least)
      return fmt::format("must request at least {} {}", Show(least), resource);
  }
  for (const auto& [resource, most] : item.max) {
    const std::optional<Quantity> limit = AmountIn(limits, resource);
    if (!limit || *limit > most || AmountIn(requests, resource) > most)
      return fmt::format("must have a limit of at most {} {}", Show(most), resource);
  }
  for (const auto& [resource, ratio] : item.max_ratio) {
    const auto request =
        static_cast<double>(AmountIn(requests, resource).value_or(Quantity()).millis());
    const auto limit =
        static_cast<double>(AmountIn(limits, resource).value_or(Quantity()).millis());
    if (request == 0 || limit == 0 || limit / request * 1000 > static_cast<double>(ratio.millis()))
      return fmt::format("must have a {} limit of at most {:g} times its request", resource,
                         static_cast<double>(ratio.millis()) / 1000);
  }
  return "";
}

void ForEachContainer(PodSpec& pod, const auto& visit) {
  for (Container& each : pod.containers) visit(each);
  for (Container& each : pod.init_containers) visit(each);
}

ResourceList RequestsOfContainers(const PodSpec& pod) {
  return EffectiveRequests({.containers = pod.containers, .init_containers = pod.init_containers});
}

// These come before admission, so a LimitRange does not change what they have filled in.
void ApplyServerDefaults(PodSpec& pod) {
  ForEachContainer(
      pod, [](Container& each) { each.requests.insert(each.limits.begin(), each.limits.end()); });
  if (pod.limits.empty()) return;
  for (const auto& [resource, amount] : RequestsOfContainers(pod)) {
    if (resource == kCpu || resource == kMemory) pod.requests.emplace(resource, amount);
  }
  pod.requests.insert(pod.limits.begin(), pod.limits.end());
}

// A default can make a valid pod invalid.
std::string Inconsistency(PodSpec& pod) {
  std::string fault;
  ForEachContainer(pod, [&](const Container& each) {
    for (const auto& [resource, limit] : each.limits) {
      if (AmountIn(each.requests, resource) > limit)
        fault = fmt::format("a container would request more {} than its limit of {}", resource,
                            Show(limit));
    }
  });
  for (const Container& each : pod.containers) {
    for (const auto& [resource, most] : pod.limits) {
      if (AmountIn(each.limits, resource) > most)
        fault = fmt::format("a container's {} limit would be above the pod's", resource);
    }
  }
  const ResourceList asked = RequestsOfContainers(pod);
  for (const auto& [resource, most] : pod.requests) {
    if (AmountIn(asked, resource) > most)
      fault = fmt::format("the containers would request more {} than the pod", resource);
  }
  return fault;
}

std::string BrokenRange(const LimitRange& range, PodSpec& pod) {
  std::string fault;
  for (const LimitRange::Item& item : range.items) {
    const auto check = [&](std::string_view what, const ResourceList& requests,
                           const ResourceList& limits) {
      const std::string bound = BrokenBound(item, requests, limits);
      if (fault.empty() && !bound.empty()) fault = fmt::format("{} {}", what, bound);
    };
    if (item.of == LimitRange::Item::Of::kClaim) {
      for (const PodVolume& volume : pod.claims.volumes) {
        if (!volume.claim_template) continue;
        const ResourceList size = {{"storage", volume.claim_template->size}};
        check("a claim", size, size);
      }
    } else if (item.of == LimitRange::Item::Of::kPod) {
      PodSpec bare = pod;
      bare.overhead.clear();
      check("a pod", EffectiveRequests(bare), EffectiveLimits(bare));
    } else {
      ForEachContainer(
          pod, [&](const Container& each) { check("a container", each.requests, each.limits); });
    }
  }
  return fault;
}

}  // namespace

Limit ApplyLimitRanges(std::span<const LimitRange* const> ranges, PodSpec& pod) {
  if (ranges.empty()) return {};
  ApplyServerDefaults(pod);
  for (const LimitRange* range : ranges) {
    // Within one range the last item wins, and among ranges the first.
    for (const auto& item : std::views::reverse(range->items)) {
      if (item.of != LimitRange::Item::Of::kContainer) continue;
      ForEachContainer(pod, [&](Container& each) {
        each.limits.insert(item.default_limits.begin(), item.default_limits.end());
        each.requests.insert(item.default_requests.begin(), item.default_requests.end());
      });
    }
  }
  if (const std::string fault = Inconsistency(pod); !fault.empty())
    return {"LimitRange " + ranges.front()->name, "with its defaults, " + fault};
  for (const LimitRange* range : ranges) {
    if (std::string fault = BrokenRange(*range, pod); !fault.empty())
      return {"LimitRange " + range->name, std::move(fault)};
  }
  return {};
}

Limit ApplyRuntimeClass(const RuntimeClass* found, PodSpec& pod) {
  if (pod.runtime_class_name.empty())
    return {"RuntimeClass", "the pod states an overhead, which only a RuntimeClass may give"};
  const std::string cause = "RuntimeClass " + pod.runtime_class_name;
  if (found == nullptr) return {cause, "the cluster has no such class"};
  if (!pod.overhead.empty() && pod.overhead != found->overhead)
    return {cause, "the pod's spec.overhead differs from that of the RuntimeClass"};
  pod.overhead = found->overhead;
  for (const auto& [key, value] : found->node_selector) {
    if (pod.node_selector.emplace(key, value).first->second != value)
      return {cause,
              fmt::format(
                  "the class selects nodes with {}={}, which conflicts with the pod's nodeSelector",
                  key, value)};
  }
  pod.tolerations.insert(pod.tolerations.end(), found->tolerations.begin(),
                         found->tolerations.end());
  return {};
}

}  // namespace placement
