// A cluster filter that reads a custom resource. A workload names a Residency of its namespace in
// an annotation, and may then run only in the clusters of that Residency's countries.

#include <string>
#include <vector>

#include "placement/kinds.hpp"
#include "placement/plugin/cluster_plugin.hpp"
#include "plugins.hpp"

namespace {

constexpr const char* kResidencyAnnotation = "example.com/residency";

struct Residency {
  static constexpr placement::ObjectKind kKind{
      .name = "Residency", .namespaced = true, .in_control_plane = true};

  std::string namespace_name;
  std::string name;
  std::vector<std::string> countries;
};

Residency DecodeResidency(const placement::io::Object& object) {
  return {.countries = object.spec()["countries"].Required().Strings()};
}

class ResidencyFilter final : public placement::ClusterFilter {
 public:
  bool PreFilter(placement::Cycle& cycle) const override {
    const placement::Request& request = cycle.request();
    const auto named = request.annotations.find(kResidencyAnnotation);
    if (named == request.annotations.end()) return false;
    const auto* residency =
        cycle.fleet().objects().Find<Residency>(request.workload.namespace_name, named->second);
    // Without the rule no cluster is known to be allowed, so none is.
    if (residency == nullptr) return true;
    const placement::Requirement in{"example.com/country", placement::Operator::kIn,
                                    residency->countries};
    cycle.state().Put(Allowed{
        placement::ClusterMatcher({.label_selector = {.match_expressions = {in}}}, cycle.fleet())});
    return true;
  }

  void Filter(const placement::Cycle& cycle, const placement::ClusterBlock& clusters,
              placement::Selection& selection) const override {
    if (const auto* allowed = cycle.state().Find<Allowed>()) {
      selection.Keep(allowed->clusters.Select(clusters, selection.live()), {"in another country"});
    } else {
      selection.Drop(selection.live(), {"not known to be allowed, as the Residency is missing"});
    }
  }

 private:
  struct Allowed {
    placement::ClusterMatcher clusters;
  };
};

}  // namespace

void RegisterResidency(placement::Registry& registry) {
  registry.cluster["Residency"] = placement::FactoryOf<ResidencyFilter>();
  registry.kinds.push_back(placement::io::DefineKind<Residency>(
      "example.com/v1", "residencies", "{spec: {countries}}", DecodeResidency));
}
