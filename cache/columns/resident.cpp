#include "cache/columns/resident.hpp"

#include <algorithm>

#include "placement/plugin/cow_map.hpp"
#include "placement/plugin/derived_column.hpp"
#include "src/core/model/pod_resources.hpp"

namespace placement {

void AddLabelKeys(const std::vector<std::string>& keys, Operator op, const Labels& own,
                  const Interner& interner, Selector& selector) {
  for (const std::string& key : keys) {
    if (const auto found = own.find(key); found != own.end()) {
      selector.Add({.key = key, .op = op, .values = {found->second}}, interner);
    }
  }
}

namespace detail {
namespace {

// What kube-scheduler's scores assume of a container that states no request.
constexpr Quantity kCpuPadding = Quantity::FromMillis(100);
constexpr Quantity kMemoryPadding = Quantity::FromUnits(200 << 20);

void DigestRequests(const PodSpec& spec, const Interner& interner, PodDigest& digest) {
  PodClass& pod_class = digest.pod_class;
  digest.cpu = EffectiveRequest(spec, kCpu).millis();
  digest.memory = EffectiveRequest(spec, kMemory).units();
  // Nearly every pod states both requests, and no other, in each of its containers.
  const auto plain = [](const Container& each) {
    return each.requests.size() == 2 && each.requests.begin()->first == kCpu &&
           each.requests.rbegin()->first == kMemory &&
           std::ranges::all_of(each.limits, [](const auto& limit) {
             return limit.first == kCpu || limit.first == kMemory;
           });
  };
  if (spec.overhead.empty() && spec.requests.empty() && spec.limits.empty() &&
      std::ranges::all_of(spec.containers, plain) &&
      std::ranges::all_of(spec.init_containers, plain)) {
    return;
  }
  pod_class.cpu_padding = EffectiveRequest(spec, kCpu, kCpuPadding).millis() - digest.cpu;
  pod_class.memory_padding =
      EffectiveRequest(spec, kMemory, kMemoryPadding).units() - digest.memory;
  std::vector<PodClass::Amount>& others = pod_class.other_requests;
  for (const std::string_view name : ResourceNames(spec)) {
    if (name == kCpu || name == kMemory || name == kPods) continue;
    if (const std::int64_t amount = EffectiveRequest(spec, name).units(); amount > 0) {
      others.insert(name == kEphemeralStorage ? others.begin() : others.end(),
                    {interner.Intern(name), amount});
    }
  }
}

void DigestPorts(const PodSpec& spec, const Interner& interner, std::vector<HostPort>& claims) {
  const auto claim = [&](const Container& container) {
    for (const ContainerPort& port : container.ports) {
      const std::int32_t number =
          port.host_port == 0 && spec.host_network ? port.container_port : port.host_port;
      if (number <= 0) continue;
      const bool every_address = port.host_ip.empty() || port.host_ip == "0.0.0.0";
      claims.push_back(
          {number, port.protocol, every_address ? Symbol() : interner.Intern(port.host_ip)});
    }
  };
  for (const Container& container : spec.containers) claim(container);
  for (const Container& init : spec.init_containers) {
    if (init.sidecar) claim(init);
  }
}

void DigestTerms(const Labels& labels, const PodSpec& spec, const Interner& interner,
                 PodClass& pod_class) {
  const auto add = [&](const std::vector<PodAffinityTerm>& terms, PodTerm::Kind kind, int sign) {
    for (const PodAffinityTerm& given : terms) {
      PodTerm& term = pod_class.terms.emplace_back();
      term.kind = kind;
      term.weight = sign * given.weight;
      term.topology_key = interner.Intern(given.topology_key);
      if (given.selector) {
        Selector& selector = term.selector.emplace(*given.selector, interner);
        AddLabelKeys(given.match_label_keys, Operator::kIn, labels, interner, selector);
        AddLabelKeys(given.mismatch_label_keys, Operator::kNotIn, labels, interner, selector);
      }
      for (const std::string& name : given.namespaces)
        term.namespaces.push_back(interner.Intern(name));
      if (given.namespace_selector) {
        term.namespace_selector.emplace(*given.namespace_selector, interner);
      } else if (term.namespaces.empty()) {
        term.namespaces.push_back(pod_class.namespace_name);
      }
    }
  };
  add(spec.pod_affinity.required, PodTerm::Kind::kRequiredAffinity, 0);
  add(spec.pod_anti_affinity.required, PodTerm::Kind::kRequiredAntiAffinity, 0);
  add(spec.pod_affinity.preferred, PodTerm::Kind::kPreferred, 1);
  add(spec.pod_anti_affinity.preferred, PodTerm::Kind::kPreferred, -1);
}

void DigestContainers(const PodSpec& spec, const Interner& interner, PodClass& pod_class) {
  const auto stated = [](const ResourceList& amounts, std::string_view resource) {
    const auto found = amounts.find(resource);
    return found != amounts.end() ? found->second.AmountOf(resource) : -1;
  };
  for (const bool is_init : {false, true}) {
    for (const Container& each : is_init ? spec.init_containers : spec.containers) {
      if (each.name.empty()) continue;
      const PodClass::Member& added = pod_class.containers.emplace_back(PodClass::Member{
          interner.Intern(each.name), is_init, each.sidecar, stated(each.requests, kCpu),
          stated(each.requests, kMemory), stated(each.limits, kCpu), stated(each.limits, kMemory)});
      for (const std::int64_t amount : {added.cpu, added.memory})
        pod_class.hash = HashCombine(pod_class.hash, static_cast<std::size_t>(amount));
    }
  }
}

void DigestController(const Pod& pod, const Interner& interner, PodDigest& digest) {
  const PodController& given = pod.controller;
  PodClass& pod_class = digest.pod_class;
  // All static pods have one name here, so that those of different nodes share a class.
  PodClass::Controller& controller = pod_class.controller.emplace(
      PodClass::Controller{interner.Intern(given.api_version), interner.Intern(given.kind),
                           interner.Intern(given.kind == "Node" ? "" : given.name)});
  pod_class.hash = HashCombine(pod_class.hash, controller.name.hash());
  if (given.is_per_node()) return;
  // Most pods find their class stored already, so the spec is only copied by KeepClass.
  controller.spec = std::shared_ptr<const PodSpec>(std::shared_ptr<void>(), &pod.spec);
  for (const std::int64_t amount : {digest.cpu, digest.memory})
    pod_class.hash = HashCombine(pod_class.hash, static_cast<std::size_t>(amount));
}

// Covers whatever tends to tell classes apart; equality decides.
std::size_t HashOf(const PodClass& pod_class) {
  std::size_t hash = pod_class.namespace_name.hash();
  const auto mix = [&](auto value) { hash = HashCombine(hash, static_cast<std::size_t>(value)); };
  for (const LabelSet::Label& label : pod_class.labels.all()) {
    mix(label.key.hash());
    mix(label.value.hash());
  }
  for (const HostPort& port : pod_class.ports) mix(port.port);
  for (const PodClass::Amount& request : pod_class.other_requests) mix(request.amount);
  for (const std::int64_t value : pod_class.derived) mix(value);
  for (const PodTerm& term : pod_class.terms) {
    if (!term.selector) continue;
    for (const Selector::Clause& clause : term.selector->clauses()) {
      for (const Symbol& value : clause.values) mix(value.hash());
    }
  }
  for (const PodClass::Claimed& each : pod_class.claims)
    mix(std::hash<std::string>()(each.claim->key));
  mix(pod_class.priority);
  mix(pod_class.cpu_padding);
  mix(pod_class.memory_padding);
  return hash;
}

PodDigest DigestSpec(std::string_view namespace_name, const Labels& labels, const PodSpec& spec,
                     const Interner& interner, const CacheOptions& options) {
  PodDigest digest;
  PodClass& pod_class = digest.pod_class;
  pod_class.namespace_name = interner.Intern(namespace_name);
  pod_class.labels = LabelSet(labels, interner);
  pod_class.priority = spec.priority;
  pod_class.image = ImageHashOf(spec);
  DigestRequests(spec, interner, digest);
  DigestPorts(spec, interner, pod_class.ports);
  DigestTerms(labels, spec, interner, pod_class);
  pod_class.derived = DerivedValues(
      options, [&](const DerivedColumn& column) { return column.OfPod(labels, spec); });
  for (const std::shared_ptr<const Allocator>& allocator : options.allocators) {
    auto claim = InPlugin([&] { return allocator->ClaimOf(labels, spec); });
    if (claim != nullptr) pod_class.claims.push_back({allocator, std::move(claim)});
  }
  pod_class.hash = HashOf(pod_class);
  return digest;
}

}  // namespace

PodDigest Digest(const Pod& pod, const Interner& interner, const CacheOptions& options) {
  PodDigest digest = DigestSpec(pod.namespace_name, pod.labels, pod.spec, interner, options);
  digest.pod_class.terminating = pod.terminating;
  digest.pod_class.eviction_bar = pod.eviction_bar;
  if (!pod.controller.kind.empty()) DigestController(pod, interner, digest);
  if (pod.spec.containers.size() + pod.spec.init_containers.size() > 1)
    DigestContainers(pod.spec, interner, digest.pod_class);
  if (pod.allocated.empty() && pod.actual.empty()) return digest;
  const auto hold_greatest = [&](std::string_view resource, std::int64_t& amount) {
    std::int64_t greatest = -1;
    for (const ResourceList* sums : {&pod.allocated, &pod.actual}) {
      if (const auto found = sums->find(resource); found != sums->end())
        greatest = std::max(greatest, found->second.AmountOf(resource));
    }
    amount = pod.resize_infeasible && greatest >= 0 ? greatest : std::max(amount, greatest);
  };
  hold_greatest(kCpu, digest.cpu);
  hold_greatest(kMemory, digest.memory);
  return digest;
}

std::shared_ptr<const PodClass> KeepClass(PodClass&& pod_class) {
  if (auto& controller = pod_class.controller; controller && controller->spec) {
    PodSpec spec = *controller->spec;
    spec.node_name.clear();
    controller->spec = std::make_shared<const PodSpec>(std::move(spec));
  }
  return std::make_shared<const PodClass>(std::move(pod_class));
}

Replica MakeReplica(const PodTemplate& pod, std::string_view namespace_name,
                    const Interner& interner, const CacheOptions& options) {
  PodDigest digest = DigestSpec(namespace_name.empty() ? "default" : namespace_name, pod.labels,
                                pod.spec, interner, options);
  Replica replica{.pod = &pod,
                  .pod_class = std::make_shared<const PodClass>(std::move(digest.pod_class)),
                  .cpu = digest.cpu,
                  .memory = digest.memory};
  replica.demands.reserve(3 + replica.pod_class->other_requests.size());
  replica.demands.push_back({interner.pods(), 1});
  if (replica.cpu > 0) replica.demands.push_back({interner.cpu(), replica.cpu});
  if (replica.memory > 0) replica.demands.push_back({interner.memory(), replica.memory});
  for (const PodClass::Amount& request : replica.pod_class->other_requests) {
    replica.demands.push_back({request.resource, request.amount});
  }
  return replica;
}

}  // namespace detail
}  // namespace placement
