// Says which pods and objects a DeviceLedger is about.

#include <algorithm>

#include "devices/device_ledger.hpp"

namespace placement {
namespace {

// The values of `label` that the pod's node selector or required affinity confines it to. None if
// it may go to any.
std::vector<std::string> ModelsOf(const PodSpec& spec, const std::string& label) {
  if (const auto found = spec.node_selector.find(label); found != spec.node_selector.end())
    return {found->second};
  if (!spec.required_node_affinity) return {};
  std::set<std::string> models;
  for (const NodeSelectorTerm& term : *spec.required_node_affinity) {
    const auto rule = std::ranges::find_if(term.match_expressions, [&](const Requirement& each) {
      return each.key == label && each.op == Operator::kIn;
    });
    if (rule == term.match_expressions.end()) return {};
    models.insert(rule->values.begin(), rule->values.end());
  }
  return {models.begin(), models.end()};
}

class DeviceAllocator final : public Allocator {
 public:
  explicit DeviceAllocator(std::optional<GpuPackingArgs> packing) : packing_(std::move(packing)) {}

  [[nodiscard]] std::shared_ptr<const Claim> ClaimOf(const Labels& /*labels*/,
                                                     const PodSpec& spec) const override {
    if (!spec.claims.has_devices()) return nullptr;
    auto claims = std::make_shared<DeviceClaims>(spec);
    claims->takes_devices = true;
    if (packing_) claims->models = ModelsOf(spec, packing_->model_label);
    for (const std::string& model : claims->models) claims->key.append(1, '\0').append(model);
    return claims;
  }
  [[nodiscard]] bool Reads(const ObjectKind& kind) const override {
    return kind == ResourceSlice::kKind || kind == ResourceClaim::kKind ||
           kind == DeviceClass::kKind;
  }
  [[nodiscard]] std::unique_ptr<Ledger> Open(const Interner& interner) const override {
    return std::make_unique<DeviceLedger>(interner, packing_ ? &*packing_ : nullptr);
  }

 private:
  std::optional<GpuPackingArgs> packing_;
};

}  // namespace

void AddDeviceLedger(CacheOptions& options, std::optional<GpuPackingArgs> packing) {
  const auto there = std::ranges::find_if(options.allocators, [](const auto& each) {
    return dynamic_cast<const DeviceAllocator*>(each.get()) != nullptr;
  });
  if (there != options.allocators.end() && !packing) return;
  (there != options.allocators.end() ? *there : options.allocators.emplace_back()) =
      std::make_shared<const DeviceAllocator>(std::move(packing));
}

}  // namespace placement
