// kube-scheduler serves a pod's claims on one node at a time. Here each step is done for all the
// rows of a block at once: the volumes are gone through from the smallest up, and each serves those
// of its rows that still lack one.

#include "volumes/supply.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace placement {
namespace {

bool IsFree(const PersistentVolume& volume) {
  return volume.available && !volume.claim && !volume.deleting;
}

bool HasTheForm(const PersistentVolume& volume, const VolumeClaim& claim) {
  return volume.storage_class == claim.class_name && volume.is_block == claim.spec->is_block &&
         volume.attributes_class == claim.spec->attributes_class &&
         volume.capacity >= claim.spec->size && !volume.deleting;
}

bool Suits(const PersistentVolume& volume, const VolumeClaim& claim) {
  const VolumeClaimSpec& spec = *claim.spec;
  const AccessModes& wanted = spec.access_modes;
  const AccessModes& offered = volume.access_modes;
  return HasTheForm(volume, claim) &&
         (spec.volume_name.empty() || spec.volume_name == volume.name) &&
         (!spec.selector || spec.selector->Matches(volume.labels)) &&
         (!wanted.read_write_once || offered.read_write_once) &&
         (!wanted.read_only_many || offered.read_only_many) &&
         (!wanted.read_write_many || offered.read_write_many) &&
         (!wanted.read_write_once_pod || offered.read_write_once_pod);
}

// A volume that is promised to an earlier claim of the same name stays with that one.
bool IsPromisedTo(const PersistentVolume& volume, const VolumeClaim& claim) {
  return volume.claim && KeyOf(volume.claim->namespace_name, volume.claim->name) == claim.key &&
         (volume.claim->uid.empty() ||
          (claim.object != nullptr && volume.claim->uid == claim.object->uid)) &&
         HasTheForm(volume, claim);
}

void AddCopies(const RowMask& rows, std::int32_t count, RowValues* copies) {
  if (copies == nullptr) return;
  rows.ForEach(
      [&](std::size_t row) { (*copies)[row] += std::min(count, INT32_MAX - (*copies)[row]); });
}

}  // namespace

// Serves one pod's wants, one after another. Each method adds to `copies` how many such claims a
// row could serve, and returns those of `rows` that it has served.
class StorageSupply::Server {
 public:
  Server(const StorageSupply& supply, const NodeBlock& nodes) : supply_(supply), nodes_(nodes) {}

  RowMask Match(const Want& want, const RowMask& rows, Choice& choice, RowValues* copies) {
    std::vector<std::pair<const PersistentVolume*, RowMask>> offers;
    const auto offer = [&](const PersistentVolume* volume, const RowMask& on) {
      if (supply_.taken_.Find(volume->name) == nullptr) offers.emplace_back(volume, on);
    };
    if (want.volumes != nullptr) {
      for (const auto& [object, on] : want.volumes->Find(nodes_, rows)) {
        const auto* volume = object->As<PersistentVolume>();
        if (Suits(*volume, *want.claim)) offer(volume, on);
      }
    }
    for (const auto& [volume, matcher] : want.others) offer(volume, matcher.Select(nodes_, rows));
    std::ranges::sort(offers, {}, [](const auto& each) {
      return std::tie(each.first->capacity, each.first->name);
    });
    RowMask served;
    for (const auto& [volume, on] : offers) {
      AddCopies(on, 1, copies);
      if ((on & ~served).empty()) continue;
      RowMask& used = matched_[volume];
      const RowMask serves = on & ~served & ~used;
      if (!serves.empty()) choice.volume = volume;
      used |= serves;
      served |= serves;
    }
    return served;
  }

  // `allowed` has the rows where the class provisions, and `rows` those that need it to.
  RowMask Provision(const Want& want, const RowMask& allowed, const RowMask& rows, Choice& choice,
                    RowValues* copies) {
    const Quantity size = want.claim->spec->size;
    std::vector<TopologyIndex::Match> pools = want.pools->Find(nodes_, allowed);
    std::ranges::sort(pools, {}, [](const TopologyIndex::Match& each) {
      return std::pair(each.object->name(), each.object->namespace_name());
    });
    RowMask served;
    for (const auto& [object, on] : pools) {
      const CsiStorageCapacity& pool = *object->As<CsiStorageCapacity>();
      const std::optional<Quantity>& largest =
          pool.largest_volume ? pool.largest_volume : pool.capacity;
      if (!largest || *largest < size) continue;
      RowMask serves = on & rows & ~served;
      if (pool.capacity && size > Quantity()) {
        const Quantity* charged =
            supply_.charged_.empty() ? nullptr
                                     : supply_.charged_.Find(KeyOf(pool.namespace_name, pool.name));
        const Quantity left = *pool.capacity - (charged != nullptr ? *charged : Quantity());
        AddCopies(on, left.FloorDivide(size), copies);
        serves = Spend(pool, left - size, size, serves);
      } else {
        AddCopies(on, INT32_MAX, copies);
      }
      if (!serves.empty()) choice.pool = &pool;
      served |= serves;
    }
    return served;
  }

 private:
  // Charges `size` to those of `rows` where the pod's earlier claims have taken at most `spare`.
  RowMask Spend(const CsiStorageCapacity& pool, Quantity spare, Quantity size, RowMask rows) {
    if (spare < Quantity()) return {};
    auto& earlier = spent_[&pool];
    (earlier.empty() ? RowMask() : rows).ForEach([&](std::size_t row) {
      Quantity sum;
      for (const auto& [on, amount] : earlier) sum += on.Test(row) ? amount : Quantity();
      rows.Set(row, sum <= spare);
    });
    earlier.emplace_back(rows, size);
    return rows;
  }

  const StorageSupply& supply_;
  const NodeBlock& nodes_;
  std::map<const PersistentVolume*, RowMask> matched_;
  std::map<const CsiStorageCapacity*,
           boost::container::small_vector<std::pair<RowMask, Quantity>, 1>>
      spent_;
};

void StorageSupply::Note(const StoredObject& object, bool exists) {
  const auto index = [&](ByName<Cow<TopologyIndex>>& all, const std::string& of,
                         const NodeTerms& terms) {
    TopologyIndex& own = all.Write(of).Write();
    exists ? own.Add(object, terms, *interner_) : own.Remove(object, terms, *interner_);
  };
  if (const auto* pool = object.As<CsiStorageCapacity>())
    index(pools_, pool->storage_class, pool->nodes);
  const auto* volume = object.As<PersistentVolume>();
  if (volume == nullptr) return;
  if (IsFree(*volume)) index(volumes_, volume->storage_class, volume->node_affinity);
  if (volume->claim)
    promised_.Set(KeyOf(volume->claim->namespace_name, volume->claim->name), volume->name, exists);
}

void StorageSupply::Charge(const VolumePlan& plan, int sign) {
  if (!plan.volume.empty()) {
    const auto users = taken_.Write(plan.volume) += sign;
    if (users == 0) taken_.Erase(plan.volume);
  }
  if (!plan.pool.empty()) {
    const Quantity charged = charged_.Write(plan.pool) += plan.size * sign;
    if (charged == Quantity()) charged_.Erase(plan.pool);
  }
}

const PersistentVolume* StorageSupply::FindPromised(const VolumeClaim& claim,
                                                    const Catalog& catalog) const {
  if (claim.key.empty()) return nullptr;
  std::vector<const PersistentVolume*> all = catalog.ListNew<PersistentVolume>();
  for (const std::string& name : promised_[claim.key])
    all.push_back(catalog.cluster().Find<PersistentVolume>("", name));
  std::erase_if(all, [&](const PersistentVolume* each) { return !IsPromisedTo(*each, claim); });
  return all.empty() ? nullptr : *std::ranges::min_element(all, {}, &PersistentVolume::name);
}

StorageSupply::Want StorageSupply::Prepare(const VolumeClaim& claim, const Catalog& catalog) const {
  static const StorageClass kNoClass;
  const StorageClass& own = claim.storage_class != nullptr ? *claim.storage_class : kNoClass;
  Want want{&claim, NodeMatcher({}, own.allowed_topologies, *interner_)};
  const auto add = [&](const PersistentVolume* volume) {
    want.others.emplace_back(volume, NodeMatcher({}, volume->node_affinity, *interner_));
  };
  if (claim.object == nullptr || claim.object->selected_node.empty()) {
    if (const PersistentVolume* promised = FindPromised(claim, catalog)) {
      add(promised);
    } else {
      if (const auto* free = volumes_.Find(std::string(claim.class_name)))
        want.volumes = free->get();
      for (const PersistentVolume* each : catalog.ListNew<PersistentVolume>()) {
        if (!each->claim && Suits(*each, claim)) add(each);
      }
    }
  }
  want.provisions = !own.provisioner.empty() && claim.spec->volume_name.empty();
  const auto* driver =
      want.provisions ? catalog.cluster().Find<CsiDriver>("", own.provisioner) : nullptr;
  if (driver != nullptr && driver->reports_capacity) {
    static const Cow<TopologyIndex> kNoPools;
    const auto* pools = pools_.Find(own.name);
    want.pools = &(pools != nullptr ? *pools : kNoPools).OrDefault();
  }
  want.is_met_anywhere = want.provisions && !own.allowed_topologies && claim.object == nullptr &&
                         want.volumes == nullptr && want.others.empty() && want.pools == nullptr;
  return want;
}

StorageSupply::Service StorageSupply::Serve(std::span<const Want> wants, const NodeBlock& nodes,
                                            const RowMask& rows, RowValues* most) const {
  Service service;
  Server server(*this, nodes);
  for (const Want& want : wants) {
    const VolumeClaim& claim = *want.claim;
    Choice& choice = service.choices.emplace_back();
    RowMask allowed = want.provisions ? want.allowed.Select(nodes, rows) : RowMask();
    if (claim.object != nullptr && !claim.object->selected_node.empty())
      allowed &= nodes.Named(claim.object->selected_node);
    const RowMask rationed = want.pools != nullptr ? rows : rows & ~allowed;
    std::optional<RowValues> counted;
    RowValues* copies =
        most != nullptr && !claim.shared && !rationed.empty() ? &counted.emplace() : nullptr;

    RowMask lacking = rows;
    if (want.volumes != nullptr || !want.others.empty())
      lacking &= ~server.Match(want, rows, choice, copies);
    service.no_volume |= lacking & ~allowed;
    lacking &= allowed;
    if (want.pools != nullptr)
      service.no_storage |= lacking & ~server.Provision(want, allowed, lacking, choice, copies);
    if (copies != nullptr)
      rationed.ForEach(
          [&](std::size_t row) { (*most)[row] = std::min((*most)[row], (*copies)[row]); });
  }
  return service;
}

}  // namespace placement
