#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "admission/pods_of.hpp"
#include "builtin.hpp"
#include "devices/demand.hpp"
#include "placement/model/overrides.hpp"
#include "placement/plugin/cluster_plugin.hpp"
#include "volumes/volume_ledger.hpp"

namespace placement {
namespace {

bool IsExtended(std::string_view resource) { return resource.find('/') != std::string_view::npos; }

bool AsksForExtended(const PodSpec& pod) {
  const auto has = [](const ResourceList& amounts) {
    return std::ranges::any_of(amounts, [](const auto& each) { return IsExtended(each.first); });
  };
  const auto asks = [&](const Container& each) { return has(each.requests) || has(each.limits); };
  return std::ranges::any_of(pod.containers, asks) ||
         std::ranges::any_of(pod.init_containers, asks);
}

// The pod's extended resources, without their classes.
std::vector<ExtendedClaim> ExtendedOf(const PodSpec& pod) {
  std::vector<ExtendedClaim> all;
  if (!AsksForExtended(pod)) return all;
  for (const auto& [resource, amount] : EffectiveRequests(pod)) {
    if (IsExtended(resource) && amount > Quantity()) all.push_back({resource, "", amount.units()});
  }
  return all;
}

// The pod's claims, with all that does not depend on the cluster filled in.
PodClaims ClaimsOf(const PodSpec& pod, const Request& request, const FleetView& fleet) {
  PodClaims claims = pod.claims;
  claims.extended = ExtendedOf(pod);
  if (!claims.empty()) claims.propagated = request.propagated;
  const auto expect = [&](const ObjectKind& kind, const std::string& name, bool follows) {
    if (!name.empty() &&
        (follows || fleet.FindBinding({"", std::string(kind.name), request.workload.namespace_name,
                                       name}) != nullptr))
      claims.on_their_way.push_back(KeyOf(kind.name, name));
  };
  for (const PodVolume& each : claims.volumes) {
    if (!each.claim_template)
      expect(PersistentVolumeClaim::kKind, each.claim_name, request.propagates_dependencies);
  }
  for (const PodDeviceClaim& each : claims.devices) {
    expect(ResourceClaim::kKind, each.claim_name, false);
    expect(ResourceClaimTemplate::kKind, each.template_name, false);
  }
  return claims;
}

void FindExtendedClasses(const Catalog& catalog, std::vector<ExtendedClaim>& all) {
  constexpr std::string_view kOfAnyClass = "deviceclass.resource.kubernetes.io/";
  for (ExtendedClaim& each : all) {
    const auto* found =
        each.resource.starts_with(kOfAnyClass)
            ? catalog.Find<DeviceClass>("", each.resource.substr(kOfAnyClass.size()))
            : catalog.FindNewest<DeviceClass>(
                  [&](const DeviceClass& it) { return it.extended_resource == each.resource; });
    if (found != nullptr) each.device_class = found->name;
  }
  std::erase_if(all, [](const ExtendedClaim& each) { return each.device_class.empty(); });
}

// A quota counts a request for all devices as the most that a claim can have, and a request with
// alternatives as the most that it asks of each class.
void CountDevices(const DeviceClaimSpec& spec, PodClaims& claims) {
  for (const DeviceRequest& request : spec.requests) {
    std::map<std::string_view, std::int64_t> most;
    for (const DeviceRequest::Alternative& each : request.alternatives) {
      std::int64_t& count = most[each.device_class];
      count = std::max(count, each.takes_all ? DeviceClaimSpec::kMostDevices : each.count);
    }
    for (const auto& [name, count] : most) claims.device_counts[std::string(name)] += count;
  }
}

// Fills in the rest of `claims`, as far as the cluster's objects decide it.
void ReviewClaims(const Objects& objects, const std::string& space, const Interner& interner,
                  PodClaims& claims, Findings& findings) {
  const Catalog catalog(objects, claims);
  for (const PodVolume& volume : claims.volumes) {
    const auto claim =
        ResolveVolume(volume, space, volume.by_ordinal ? "" : volume.claim_name, catalog, findings);
    if (claim && claim->shared && claim->object == nullptr)
      claims.new_shared.emplace_back(*claim->spec).storage_class = claim->class_name;
  }
  FindExtendedClasses(catalog, claims.extended);
  DeviceClaimList unallocated;
  for (DeviceClaim& each : ResolveDeviceClaims(space, catalog, findings)) {
    if (each.key.empty()) CountDevices(*each.spec, claims);
    if (each.object == nullptr || !each.object->allocation) unallocated.push_back(std::move(each));
  }
  const DeviceDemand demand(unallocated, catalog, interner);
  if (findings.refusal.cause.empty()) findings.refusal = demand.findings.refusal;
  std::ranges::copy(demand.findings.unchecked, std::back_inserter(findings.unchecked));
}

// Where a StatefulSet's new replicas start in one cluster.
struct Ordinals {
  std::int32_t skipped = 0;      // Those of replicas that run there, if their pods are not known.
  std::int32_t with_claims = 0;  // How many of the next have all their claims from before.
  auto operator<=>(const Ordinals&) const = default;
};

Ordinals OrdinalsIn(const ClusterView& cluster, const Request& request, const PodClaims& claims) {
  const std::string& space = request.workload.namespace_name;
  const std::string set_key = KeyOf(space, claims.set_name);
  const auto* ledger = cluster.ledger<VolumeLedger>();
  Ordinals ordinals;
  const auto held = std::ranges::find(request.previous, cluster.name(), &ClusterReplicas::name);
  if (held != request.previous.end() && request.pod &&
      (ledger == nullptr || !ledger->HasPodOf(set_key)) &&
      !cluster.HasPendingPod(space, fmt::format("{}-{}", claims.set_name, claims.first_ordinal)))
    ordinals.skipped = held->replicas;
  if (ledger == nullptr) return ordinals;
  const std::int32_t next = ledger->NextOrdinal(set_key, claims.first_ordinal + ordinals.skipped);
  const auto remains = [&](const PodVolume& volume) {
    return !volume.by_ordinal ||
           (ledger->CountClaims(KeyOf(space, volume.claim_name)) > 0 &&
            cluster.objects().Find<PersistentVolumeClaim>(
                space, ClaimNameOf(volume, next + ordinals.with_claims)) != nullptr);
  };
  while (std::ranges::all_of(claims.volumes, remains)) ++ordinals.with_claims;
  return ordinals;
}

bool GoesByOrdinal(const PodClaims& claims) {
  return std::ranges::any_of(claims.volumes, &PodVolume::by_ordinal);
}

// The clusters by what ReviewClaims makes of one request's pods there.
struct ClaimClasses {
  ClaimClasses(const std::vector<PodClaims>& pods, const std::string& space, const FleetView& fleet)
      : kept(pods), by_slot(fleet.block_count() * kBlockRows) {
    std::map<std::string, std::uint32_t> known;
    std::optional<std::uint32_t> of_bare;  // All clusters without objects are alike.
    for (std::size_t block = 0; block < fleet.block_count(); ++block) {
      const ClusterBlock::Flags& flags = fleet.block(block).flags();
      flags.present.ForEach([&](std::size_t row) {
        const bool is_bare = !flags.has_objects.Test(row);
        const Slot slot = SlotAt(block, row);
        by_slot[slot] = is_bare && of_bare
                            ? *of_bare
                            : NumberOf(fleet.cluster(slot), space, fleet.interner(), known);
        if (is_bare) of_bare = by_slot[slot];
      });
    }
  }

  std::vector<PodClaims> kept;  // The key under which this is kept has an address within them.
  std::vector<std::uint32_t> by_slot;
  std::vector<bool> only_for_quotas = {false};  // By number.
  bool any_other = false;

 private:
  std::uint32_t NumberOf(const ClusterView& cluster, const std::string& space,
                         const Interner& interner, std::map<std::string, std::uint32_t>& known) {
    Findings findings;
    std::string key;
    bool has_counts = false;
    bool has_more = false;
    for (PodClaims claims : kept) {
      ReviewClaims(cluster.objects(), space, interner, claims, findings);
      has_counts = has_counts || !claims.device_counts.empty();
      has_more = has_more || !claims.extended.empty() || !claims.on_their_way.empty() ||
                 (claims.propagated != nullptr && !claims.empty());
      key += KeyOf(claims);
    }
    std::string found = findings.refusal.cause + findings.refusal.detail;
    for (const Unchecked& each : findings.unchecked) found += each.message;
    for (const std::string& each : findings.warnings) found += each;
    has_more = has_more || !found.empty();
    if (!has_more && !has_counts) return 0;
    const auto [entry, is_new] = known.try_emplace(key + found, only_for_quotas.size());
    if (is_new) only_for_quotas.push_back(!has_more);
    any_other = any_other || has_more;
    return entry->second;
  }
};

// Looks up the claims, templates and classes that a pod names in each cluster. A missing one
// refuses the pod there or is unchecked, and the node filters and the quotas get what was found.
class ClaimAdmission final : public PodRewriter {
 public:
  [[nodiscard]] std::vector<std::uint32_t> Classify(const Request& request, const FleetView& fleet,
                                                    CycleState& state) const override {
    const bool is_overridden =
        request.overrides != nullptr && request.overrides->may_change_claims();
    const auto matters = [&](const PodSpec& pod) {
      return !pod.claims.empty() || ((request.propagated != nullptr ||
                                      AnyCluster(fleet, &ClusterBlock::Flags::has_objects)) &&
                                     AsksForExtended(pod));
    };
    if (!is_overridden && !(request.pod && matters(request.pod->spec)) &&
        std::ranges::none_of(request.components,
                             [&](const Component& each) { return matters(each.pod.spec); }))
      return {};
    state.Put(fleet);
    if (is_overridden) return EachApart(request, fleet);

    const std::string& space = request.workload.namespace_name;
    std::vector<PodClaims> pods;
    std::string key = KeyOf("ClaimAdmission", space);
    for (const PodSpec* pod : PodsOf(request))
      key += KeyOf(pods.emplace_back(ClaimsOf(*pod, request, fleet)));
    const auto classes = fleet.Memoize(key, [&] { return ClaimClasses(pods, space, fleet); });
    const bool has_sets = std::ranges::any_of(pods, GoesByOrdinal);
    if (!classes->any_other && !has_sets && !AnyCluster(fleet, &ClusterBlock::Flags::has_quotas))
      return {};

    std::vector<std::uint32_t> numbers = classes->by_slot;
    std::map<std::pair<std::uint32_t, Ordinals>, std::uint32_t> refined;
    for (std::size_t block = 0; block < fleet.block_count(); ++block) {
      const ClusterBlock::Flags& flags = fleet.block(block).flags();
      flags.present.ForEach([&](std::size_t row) {
        std::uint32_t& number = numbers[SlotAt(block, row)];
        if (!flags.has_quotas.Test(row) && classes->only_for_quotas[number]) number = 0;
        for (const PodClaims& claims : pods) {
          if (!GoesByOrdinal(claims)) continue;
          const Ordinals own = OrdinalsIn(fleet.cluster(SlotAt(block, row)), request, claims);
          if (own != Ordinals())
            number =
                refined.try_emplace({number, own}, classes->only_for_quotas.size() + refined.size())
                    .first->second;
        }
      });
    }
    return numbers;
  }

  [[nodiscard]] Outcome RewritePods(const CycleState& state, const ClusterView& cluster,
                                    Request& request) const override {
    const auto& fleet = state.Get<FleetView>();
    Findings findings;
    for (PodSpec* pod : PodsOf(request)) {
      PodClaims& claims = pod->claims = ClaimsOf(*pod, request, fleet);
      ReviewClaims(cluster.objects(), request.workload.namespace_name, fleet.interner(), claims,
                   findings);
      if (!GoesByOrdinal(claims)) continue;
      const Ordinals ordinals = OrdinalsIn(cluster, request, claims);
      claims.first_ordinal += ordinals.skipped;
      claims.replicas_with_claims = ordinals.with_claims;
    }
    return {std::move(findings.refusal), std::move(findings.warnings),
            std::move(findings.unchecked)};
  }

 private:
  static bool AnyCluster(const FleetView& fleet, RowMask ClusterBlock::Flags::*flag) {
    for (std::size_t block = 0; block < fleet.block_count(); ++block) {
      if (!(fleet.block(block).flags().*flag).empty()) return true;
    }
    return false;
  }

  // Which objects the pods will name is not known yet, so only clusters without any are alike.
  static std::vector<std::uint32_t> EachApart(const Request& request, const FleetView& fleet) {
    std::vector<std::uint32_t> numbers(fleet.block_count() * kBlockRows, 1);
    const auto part = [&](Slot slot) { numbers[slot] = slot + 2; };
    for (std::size_t block = 0; block < fleet.block_count(); ++block)
      fleet.block(block).flags().has_objects.ForEach(
          [&](std::size_t row) { part(SlotAt(block, row)); });
    for (const ClusterReplicas& each : request.previous) {
      if (const std::optional<Slot> slot = fleet.Find(each.name)) part(*slot);
    }
    return numbers;
  }
};

}  // namespace

void RegisterClaimAdmission(Registry& registry) {
  registry.cluster["ClaimAdmission"] = FactoryOf<ClaimAdmission>();
}

}  // namespace placement
