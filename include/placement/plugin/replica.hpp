#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include "placement/model/pod.hpp"
#include "placement/plugin/ledger.hpp"
#include "placement/plugin/matching.hpp"
#include "placement/plugin/symbol.hpp"

namespace placement {

// An amount of a resource: millicores of cpu, whole units of anything else.
struct Demand {
  SymbolId resource;
  std::int64_t amount = 0;
};

struct HostPort {
  std::int32_t port = 0;
  Protocol protocol = Protocol::kTcp;
  Symbol address;  // None for every address.
  bool operator==(const HostPort&) const = default;
};

// A pod affinity or anti-affinity term, with its label keys and default namespace filled in.
struct PodTerm {
  enum class Kind : std::uint8_t { kRequiredAffinity, kRequiredAntiAffinity, kPreferred };
  Kind kind = Kind::kPreferred;
  std::int32_t weight = 0;  // Of a preferred term; negative for anti-affinity.
  Symbol topology_key;
  std::optional<Selector> selector;  // Absent selects no pod.
  std::vector<Symbol> namespaces;
  std::optional<Selector> namespace_selector;
  bool operator==(const PodTerm&) const = default;
};

// What like pods have in common, stored once in each cluster. A rule about pods is checked once
// for a class, however many pods it has.
struct PodClass {
  struct Amount {
    Symbol resource;
    std::int64_t amount = 0;
    bool operator==(const Amount&) const = default;
  };

  std::size_t hash = 0;
  Symbol namespace_name;
  LabelSet labels;
  bool terminating = false;
  EvictionBar eviction_bar = EvictionBar::kNone;
  std::int32_t priority = 0;
  std::vector<HostPort> ports;
  std::vector<PodTerm> terms;
  std::vector<Amount> other_requests;  // Positive ones besides cpu and memory.
  // What scoring adds to the requests, in millicores and bytes. As in kube-scheduler, a container
  // that states no request is scored as if it asked for 100m of cpu and 200Mi of memory.
  std::int64_t cpu_padding = 0;
  std::int64_t memory_padding = 0;
  std::vector<std::int64_t> derived;  // By ColumnId; empty if all are 0.

  // A hash of the first container's image without its registry, which tells revisions apart.
  std::size_t image = 0;

  // One container of a pod that runs. An amount is negative if the container does not state it.
  struct Member {
    Symbol name;
    bool is_init = false;
    bool is_sidecar = false;
    std::int64_t cpu = -1, memory = -1, cpu_limit = -1, memory_limit = -1;
    bool operator==(const Member&) const = default;
  };
  std::vector<Member> containers;  // Empty for a replica, and for a pod that has only one.

  // What the pods ask of one Allocator, such as devices or volumes.
  struct Claimed {
    std::shared_ptr<const Allocator> allocator;
    std::shared_ptr<const Claim> claim;
    bool operator==(const Claimed& other) const {
      return allocator == other.allocator && claim->key == other.claim->key;
    }
  };
  std::vector<Claimed> claims;

  // See Pod::controller. A replica that is not a pod yet has none.
  struct Controller {
    Symbol api_version, kind, name;
    // The pods' spec. It is null for pods that belong to their node, such as a DaemonSet's.
    std::shared_ptr<const PodSpec> spec;

    bool operator==(const Controller& other) const {
      return api_version == other.api_version && kind == other.kind && name == other.name &&
             (spec == other.spec || (spec && other.spec && AreAlike(*spec, *other.spec)));
    }
  };
  std::optional<Controller> controller;

  // Null unless one of the claims is a T.
  template <typename T>
  [[nodiscard]] const Claimed* FindClaim() const {
    for (const Claimed& each : claims) {
      const Claim& claim = *each.claim;
      if (typeid(claim) == typeid(T)) return &each;
    }
    return nullptr;
  }

  bool operator==(const PodClass&) const = default;
};

// One replica of the request, in the form that plugins read. It is worked out once for each
// decision. `cpu` is in millicores and `memory` in bytes.
struct Replica {
  const PodTemplate* pod = nullptr;
  std::shared_ptr<const PodClass> pod_class;
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
  // A pod slot, then each positive request: cpu, memory, ephemeral storage, the rest by name.
  std::vector<Demand> demands;

  std::string component;   // Its name, in a set of components.
  std::int32_t count = 1;  // How many of it one set has.

  [[nodiscard]] std::int64_t AmountOf(SymbolId resource) const {
    for (const Demand& demand : demands) {
      if (demand.resource == resource) return demand.amount;
    }
    return 0;
  }
};

// Applies matchLabelKeys or mismatchLabelKeys to `selector`, as the API server does. For each of
// `keys` that the pod's labels `own` have, it narrows the selector to pods with the same value
// (kIn) or with another value (kNotIn).
void AddLabelKeys(const std::vector<std::string>& keys, Operator op, const Labels& own,
                  const Interner& interner, Selector& selector);

}  // namespace placement
