#include "src/core/model/template_change.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <vector>

#include "placement/model/overrides.hpp"
#include "src/core/model/totals.hpp"

namespace placement {
namespace {

ResourceList PositiveRequests(const PodSpec& spec) {
  ResourceList requests = EffectiveRequests(spec);
  std::erase_if(requests, [](const auto& each) { return each.second == Quantity(); });
  return requests;
}

std::vector<ContainerPort> HostPortsOf(const PodSpec& spec) {
  std::vector<ContainerPort> ports;
  for (const Container& container : spec.containers) {
    std::ranges::copy_if(container.ports, std::back_inserter(ports),
                         [&](const auto& port) { return port.host_port > 0 || spec.host_network; });
  }
  return ports;
}

// A StatefulSet's own templates cannot change. An export of version 1 does not tell the claims.
bool ClaimsChanged(const PodSpec& was, const PodSpec& is) {
  const auto is_untold = [](const PodSpec& spec) {
    return std::ranges::count(spec.missing_facts, "claims", &Unchecked::what) > 0;
  };
  const auto own_volumes = [](const PodSpec& spec) {
    std::vector<PodVolume> volumes = spec.claims.volumes;
    std::erase_if(volumes, std::mem_fn(&PodVolume::by_ordinal));
    return volumes;
  };
  return !is_untold(was) && !is_untold(is) &&
         (was.claims.devices != is.claims.devices || was.claims.disks != is.claims.disks ||
          own_volumes(was) != own_volumes(is));
}

// A lone component beside a replica count only says what one replica looks like.
const PodTemplate& SoleTemplateOf(const Request& request) {
  static const PodTemplate kNoRequirements;
  if (request.pod) return *request.pod;
  return request.components.empty() ? kNoRequirements : request.components.front().pod;
}

}  // namespace

bool TemplateChanged(const PodTemplate& before, const PodTemplate& after) {
  const PodSpec& was = before.spec;
  const PodSpec& is = after.spec;
  const auto is_kept = [&](const Toleration& each) {
    return std::ranges::count(is.tolerations, each) > 0;
  };
  if (PositiveRequests(was) != PositiveRequests(is) || was.node_selector != is.node_selector ||
      was.required_node_affinity != is.required_node_affinity ||
      !std::ranges::all_of(was.tolerations, is_kept)) {
    return true;
  }
  if (before.labels.empty() || after.labels.empty()) return false;
  return was.node_name != is.node_name || was.pod_affinity.required != is.pod_affinity.required ||
         was.pod_anti_affinity.required != is.pod_anti_affinity.required ||
         was.topology_spread != is.topology_spread || HostPortsOf(was) != HostPortsOf(is) ||
         ClaimsChanged(was, is);
}

bool TemplateChanged(const Request& before, const Request& after) {
  if (!before.IsWorkload() || before.groups != after.groups ||
      (!after.pod && after.components.empty()))
    return false;
  if (!IsComponentSet(before) && !IsComponentSet(after) && !after.groups)
    return TemplateChanged(SoleTemplateOf(before), SoleTemplateOf(after));
  return !std::ranges::equal(
      before.components, after.components, [](const Component& was, const Component& is) {
        return was.replicas == is.replicas && !TemplateChanged(was.pod, is.pod);
      });
}

bool HasOnlyFigures(const Request& request) {
  if (request.pod) return request.pod->spec.is_summary;
  return request.components.empty() || request.components.front().pod.spec.is_summary;
}

bool OverridesChanged(const Request& before, const Request& after) {
  const auto revision = [](const Request& it) {
    return it.overrides != nullptr ? it.overrides->revision() : 0;
  };
  return revision(before) != revision(after) && !HasOnlyFigures(before) && !HasOnlyFigures(after);
}

bool ImagesChanged(const PodSpec& before, const PodSpec& after) {
  const auto same = [](const std::vector<Container>& a, const std::vector<Container>& b) {
    return std::ranges::equal(a, b, {}, &Container::image, &Container::image);
  };
  return !same(before.containers, after.containers) ||
         !same(before.init_containers, after.init_containers);
}

bool MayRoll(const Request& before, const Request& after) {
  return after.rolling_update && before.pod && after.pod &&
         (TemplateChanged(*before.pod, *after.pod) ||
          ImagesChanged(before.pod->spec, after.pod->spec) || OverridesChanged(before, after));
}

}  // namespace placement
