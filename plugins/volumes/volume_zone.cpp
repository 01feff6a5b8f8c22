#include <array>

#include "builtin.hpp"
#include "volumes/volume_filter.hpp"

namespace placement {
namespace {

// Each of the old keys comes two places after the key that has replaced it.
constexpr std::array<std::string_view, 4> kZoneKeys = {
    "topology.kubernetes.io/zone", "topology.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region"};

// Refuses nodes that are outside the zones and regions which a bound volume's labels name.
class VolumeZone final : public VolumeFilter {
 public:
  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    const auto& state = cycle.state.Get<State>();
    if (state.rules.empty()) return;
    const LabelIndex& labels = nodes.labels();
    RowMask zoned;
    for (const Symbol& key : state.keys) zoned |= labels.RowsWithKey(key);
    for (const auto& [index, values] : state.rules) {
      const Symbol& key = state.keys[index];
      RowMask within;
      for (const Symbol& value : values) {
        within |= labels.Rows({key, value});
        if (index >= 2)
          within |= labels.Rows({state.keys[index - 2], value}) & ~labels.RowsWithKey(key);
      }
      selection.Drop(zoned & ~within, {"node(s) had no available ", "volume zone", false});
    }
  }

 private:
  struct State {
    std::array<Symbol, kZoneKeys.size()> keys;
    std::vector<std::pair<std::size_t, std::vector<Symbol>>> rules;  // A key, and its values.
  };

  std::optional<Reach> Prepare(NodeCycle& cycle, const Next& next) const override {
    if (next.is_all_new() && cycle.state.Find<State>() == nullptr) return std::nullopt;
    State& state = cycle.state.Put(State());
    Reach reach = Reach::kNode;
    for (const auto& [claim, plan] : next.volumes.entries) {
      for (std::size_t index = 0; index < kZoneKeys.size() && claim.volume != nullptr; ++index) {
        const auto label = claim.volume->labels.find(kZoneKeys[index]);
        if (label == claim.volume->labels.end()) continue;
        std::vector<Symbol>& values = state.rules.emplace_back(index, std::vector<Symbol>()).second;
        for (std::string_view rest = label->second; !rest.empty();) {
          const std::string_view value = rest.substr(0, rest.find("__"));
          values.push_back(cycle.interner.Intern(value));
          rest.remove_prefix(std::min(rest.size(), value.size() + 2));
        }
        if (plan != nullptr) reach = Reach::kCluster;
      }
    }
    for (std::size_t index = 0; index < kZoneKeys.size() && !state.rules.empty(); ++index)
      state.keys[index] = cycle.interner.Intern(kZoneKeys[index]);
    return reach;
  }
};

}  // namespace

void RegisterVolumeZone(Registry& registry) {
  registry.node["VolumeZone"] = FactoryOf<VolumeZone>();
}

}  // namespace placement
