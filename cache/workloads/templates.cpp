#include "cache/workloads/templates.hpp"

#include <algorithm>
#include <tuple>

#include "placement/model/admission.hpp"
#include "placement/model/storage.hpp"
#include "src/core/model/selector.hpp"

namespace placement::detail {
namespace {

// Turns claims such as data-db-0 of the pod db-0 into a template for each ordinal.
void GoByOrdinal(const Resident& pod, const std::string& set_name, const Objects& objects,
                 PodSpec& spec) {
  if (!pod.name.starts_with(set_name + '-') ||
      !ParseLabelInteger(std::string_view(pod.name).substr(set_name.size() + 1)))
    return;
  for (PodVolume& volume : spec.claims.volumes) {
    if (!volume.claim_name.ends_with(pod.name)) continue;
    const auto* claim = objects.Find<PersistentVolumeClaim>(pod.pod_class->namespace_name.text(),
                                                            volume.claim_name);
    volume.claim_template.emplace(claim != nullptr ? claim->spec : VolumeClaimSpec())
        .volume_name.clear();
    if (claim == nullptr) {
      spec.missing_facts.push_back(
          {.what = "PersistentVolumeClaim",
           .message = R"(the size and class of the pods' claims are not known; add the output of )"
                      R"("kubectl get pvc -A -o json" from their cluster to the fleet)"});
    }
    volume.claim_name.resize(volume.claim_name.size() - pod.name.size() + set_name.size());
    volume.by_ordinal = true;
    spec.claims.set_name = set_name;
  }
}

// The API server adds a requirement to the selector for each of these keys.
void DropMergedKeys(std::optional<LabelSelector>& selector, const std::vector<std::string>& keys) {
  if (!selector) return;
  std::erase_if(selector->match_expressions,
                [&](const Requirement& each) { return std::ranges::count(keys, each.key) > 0; });
}

void KeepWritten(const std::vector<Container>& written, bool host_network,
                 std::vector<Container>& running) {
  const auto written_as = [&](const Container& each) {
    return std::ranges::find(written, each.name, &Container::name);
  };
  std::erase_if(running, [&](const Container& each) { return written_as(each) == written.end(); });
  for (Container& each : running) {
    const Container& own = *written_as(each);
    const auto is_default = [&](const auto& amount) {
      return !own.requests.contains(amount.first) && !own.limits.contains(amount.first);
    };
    std::erase_if(each.requests, is_default);
    std::erase_if(each.limits, is_default);
    // A webhook may have pointed the image at a mirror.
    const auto without_registry = [](std::string_view image) {
      return image.substr(image.rfind('/') + 1);
    };
    if (without_registry(each.image) == without_registry(own.image)) each.image = own.image;
    if (host_network &&
        std::ranges::equal(each.ports, own.ports, {}, &ContainerPort::container_port,
                           &ContainerPort::container_port))
      each.ports = own.ports;
  }
}

}  // namespace

PodTemplate ReplacementOf(const Resident& pod) {
  // NOLINTNEXTLINE(*-optional-access)
  PodTemplate next{pod.pod_class->labels.ToLabels(), *pod.pod_class->controller->spec};
  next.spec.states_preemption_policy = false;
  PodClaims& claims = next.spec.claims;
  for (PodVolume& volume : claims.volumes) {
    if (volume.claim_template) volume.claim_name.clear();
  }
  std::erase_if(claims.devices, [](const PodDeviceClaim& each) { return each.made_from == ""; });
  for (PodDeviceClaim& each : claims.devices) {
    if (each.made_from) each = {.template_name = *each.made_from};
  }
  return next;
}

Cow<Resident> SuccessorOf(Cow<Resident> pod, const Replica& replacement) {
  const PodClass& was = *pod->pod_class;
  if (was.claims.empty() && was.controller && pod->cpu == replacement.cpu &&
      pod->memory == replacement.memory)
    return pod;
  PodClass anew = *replacement.pod_class;
  anew.controller = was.controller;
  Resident& own = pod.Write();
  own.pod_class = std::make_shared<const PodClass>(std::move(anew));
  own.cpu = replacement.cpu;
  own.memory = replacement.memory;
  return pod;
}

const Resident* LargestOf(std::span<const Resident* const> pods) {
  const auto size = [](const Resident* pod) {
    const auto& controller = pod->pod_class->controller;
    return std::tuple(controller && controller->spec, pod->pod_class->other_requests.size(),
                      pod->cpu, pod->memory, pod->started, std::string_view(pod->name));
  };
  const auto largest = std::ranges::max_element(pods, {}, size);
  return largest != pods.end() && std::get<0>(size(*largest)) ? *largest : nullptr;
}

PodTemplate FurtherReplicaOf(const Resident& pod, const Objects& objects) {
  PodTemplate further = ReplacementOf(pod);
  further.labels = SharedLabelsOf(std::move(further.labels));
  // NOLINTNEXTLINE(*-optional-access)
  GoByOrdinal(pod, pod.pod_class->controller->name.text(), objects, further.spec);
  const auto* priority = objects.Find<PriorityClass>("", further.spec.priority_class_name);
  further.spec.class_is_default = priority != nullptr && priority->global_default;
  return further;
}

void AddAdmitted(const PodSpec& running, PodSpec& written) {
  for (const auto list : {&PodSpec::containers, &PodSpec::init_containers}) {
    for (const Container& each : running.*list) {
      const auto own = std::ranges::find(written.*list, each.name, &Container::name);
      if (own == (written.*list).end()) {
        (written.*list).push_back(each);
        continue;
      }
      own->requests.insert(own->limits.begin(), own->limits.end());
      for (const auto& [resource, amount] : each.requests) {
        own->requests[resource] = std::max(own->requests[resource], amount);
        if (const auto limit = own->limits.find(resource); limit != own->limits.end())
          limit->second = std::max(limit->second, amount);
      }
    }
  }
  if (written.runtime_class_name == running.runtime_class_name) written.overhead = running.overhead;
  if (written.priority_class_name == running.priority_class_name)
    written.priority = running.priority;
}

PodTemplate AsWritten(PodTemplate running, const PodTemplate& manifest) {
  const PodSpec& written = manifest.spec;
  PodSpec& spec = running.spec;
  running.labels = manifest.labels;
  KeepWritten(written.containers, spec.host_network, spec.containers);
  KeepWritten(written.init_containers, spec.host_network, spec.init_containers);
  spec.overhead = written.overhead;
  const ResourceList requests = EffectiveRequests(spec);
  const bool by_runtime = !spec.runtime_class_name.empty();
  std::erase_if(spec.tolerations, [&](const Toleration& each) {
    return by_runtime || each.key.starts_with("node.kubernetes.io/") || requests.contains(each.key);
  });
  std::erase_if(spec.node_selector, [&](const auto& label) {
    return by_runtime && !written.node_selector.contains(label.first);
  });
  for (PodAffinity* rules : {&spec.pod_affinity, &spec.pod_anti_affinity}) {
    for (PodAffinityTerm& term : rules->required) {
      DropMergedKeys(term.selector, term.match_label_keys);
      DropMergedKeys(term.selector, term.mismatch_label_keys);
    }
  }
  for (TopologySpreadConstraint& each : spec.topology_spread)
    DropMergedKeys(each.selector, each.match_label_keys);
  return running;
}

}  // namespace placement::detail
