#include <fmt/format.h>

#include <array>
#include <set>

#include "builtin.hpp"
#include "cluster/architecture.hpp"
#include "common/namespaces.hpp"
#include "common/resource_weights.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {
namespace {

using Args = NodeAffinityScoringArgs;

Status CheckArchitecture(std::string field, std::string_view name) {
  static constexpr std::array<std::string_view, 4> kKnown = {"amd64", "arm64", "ppc64le", "s390x"};
  if (std::ranges::count(kKnown, name) > 0) return {};
  return Status::Invalid(
      std::move(field),
      fmt::format("{:?} is not an architecture; write one of {}", name, fmt::join(kKnown, ", ")));
}

Status CheckScoring(const std::optional<Args::Scoring>& scoring) {
  constexpr std::string_view kField = "spec.plugins.nodeAffinityScoring.platforms";
  if (!scoring) return {};
  if (scoring->platforms.empty())
    return Status::Invalid(std::string(kField), "needs at least one entry");
  std::set<std::string_view> seen;
  for (std::size_t i = 0; i < scoring->platforms.size(); ++i) {
    const auto& [architecture, weight] = scoring->platforms[i];
    Status status = CheckArchitecture("architecture", architecture);
    if (status.ok()) status = CheckWeight("weight", weight);
    if (status.ok() && !seen.insert(architecture).second) {
      status = Status::Invalid("architecture", architecture + " is listed twice; keep one");
    }
    if (!status.ok()) return status.Under(fmt::format("{}[{}]", kField, i));
  }
  return {};
}

bool ConstrainsArchitecture(const PodSpec& spec) {
  const auto& terms = spec.required_node_affinity;
  return spec.node_selector.contains(kArchitectureLabel) ||
         (terms && !terms->empty() && std::ranges::all_of(*terms, MentionsArchitecture));
}

Requirement OneOf(std::vector<std::string> architectures) {
  return {std::string(kArchitectureLabel), Operator::kIn, std::move(architectures)};
}

// Terms are alternatives, so each one needs the requirement.
void Require(const std::vector<std::string>& architectures, PodSpec& spec) {
  if (!spec.required_node_affinity) spec.required_node_affinity.emplace();
  std::vector<NodeSelectorTerm>& terms = *spec.required_node_affinity;
  if (terms.empty()) terms.emplace_back();
  for (NodeSelectorTerm& term : terms) {
    if (!MentionsArchitecture(term)) term.match_expressions.push_back(OneOf(architectures));
  }
}

// The multiarch operator's rewrite of a pod: preferred terms from the configured platforms, and a
// required term for the architectures that all of its images run on. NodeAffinity does the scoring,
// so that these terms and the pod's own are weighed together.
class NodeAffinityScoring final : public Rewriter {
 public:
  explicit NodeAffinityScoring(Args args) : args_(std::move(args)) {
    std::ranges::stable_sort(args_.namespaced, std::greater<>(), &Args::Namespaced::priority);
  }

  static Status Check(const Args& args) {
    Status status = CheckScoring(args.scoring);
    if (status.ok() && !args.fallback_architecture.empty()) {
      status = CheckArchitecture("spec.fallbackArchitecture", args.fallback_architecture);
    }
    std::set<std::pair<std::string_view, std::int32_t>> priorities;
    for (const Args::Namespaced& config : args.namespaced) {
      if (!status.ok()) break;
      status = CheckScoring(config.scoring);
      if (config.priority < 0 || config.priority > 255) {
        status = Status::Invalid(
            "spec.priority", fmt::format("{} is out of range; write 0 to 255", config.priority));
      } else if (!priorities.emplace(config.namespace_name, config.priority).second) {
        status = Status::Invalid("spec.priority",
                                 fmt::format("{} is taken by another PodPlacementConfig in "
                                             "this namespace; give each its own",
                                             config.priority));
      }
      status =
          status.In(fmt::format("PodPlacementConfig {}/{}", config.namespace_name, config.name));
    }
    return status;
  }

  [[nodiscard]] Outcome Rewrite(const Request& request, const FleetView& fleet) const override {
    const bool idle = !args_.scoring && args_.namespaced.empty() && !inspects() &&
                      args_.fallback_architecture.empty();
    if (idle || request.workload.kind == "DaemonSet" ||
        !Manages(request.workload.namespace_name, fleet))
      return {};
    Outcome outcome;
    Request& rewritten = outcome.request.emplace(request);
    if (rewritten.pod) outcome.failure = RewritePod(rewritten, *rewritten.pod);
    for (Component& component : rewritten.components) {
      if (!outcome.failure) outcome.failure = RewritePod(rewritten, component.pod);
    }
    return outcome;
  }

 private:
  [[nodiscard]] bool inspects() const {
    return !args_.image_architectures.empty() || args_.inspect_image;
  }

  // Clusters may label a namespace differently; it is enough that one of them selects it.
  [[nodiscard]] bool Manages(const std::string& space, const FleetView& fleet) const {
    if (space.starts_with("kube-") || space == "openshift-multiarch-tuning-operator") return false;
    if (args_.namespace_selector.empty()) return true;
    const Selector selector(args_.namespace_selector, fleet.interner());
    const Symbol name = fleet.interner().Intern(space);
    bool known = false;
    bool selected = false;
    for (std::size_t index = 0; index < fleet.block_count(); ++index) {
      fleet.block(index).flags().present.ForEach([&](std::size_t row) {
        const LabelSet* labels =
            selected ? nullptr : fleet.cluster(SlotAt(index, row)).namespace_labels(name);
        if (labels == nullptr) return;
        known = true;
        selected = SelectsNamespace(selector, name, labels, fleet.interner());
      });
    }
    return known ? selected : SelectsNamespace(selector, name, nullptr, fleet.interner());
  }

  std::optional<Failure> RewritePod(Request& request, PodTemplate& pod) const {
    const PodSpec& spec = pod.spec;
    if (!spec.node_name.empty() || spec.node_selector.contains("node-role.kubernetes.io/master") ||
        spec.node_selector.contains("node-role.kubernetes.io/control-plane")) {
      return std::nullopt;
    }
    AddPreferences(request.workload.namespace_name, pod);
    return ConstrainsArchitecture(spec) ? std::nullopt : AddRequirement(pod.spec, request.warnings);
  }

  // The first source to name an architecture sets its weight.
  void AddPreferences(const std::string& space, PodTemplate& pod) const {
    std::vector<PreferredNodeTerm>& terms = pod.spec.preferred_node_affinity;
    if (std::ranges::any_of(terms, MentionsArchitecture, &PreferredNodeTerm::preference)) return;
    std::set<std::string_view> named;
    const auto add = [&](const std::optional<Args::Scoring>& scoring) {
      if (!scoring || !scoring->enabled) return;
      for (const auto& [architecture, weight] : scoring->platforms) {
        if (named.insert(architecture).second) terms.push_back({weight, {{OneOf({architecture})}}});
      }
    };
    for (const Args::Namespaced& config : args_.namespaced) {
      if (config.namespace_name == space && config.label_selector.Matches(pod.labels))
        add(config.scoring);
    }
    add(args_.scoring);
  }

  [[nodiscard]] std::optional<std::vector<std::string>> Inspect(const std::string& image) const {
    if (const auto known = args_.image_architectures.find(image);
        known != args_.image_architectures.end())
      return known->second;
    return args_.inspect_image ? args_.inspect_image(image) : std::nullopt;
  }

  std::optional<Failure> AddRequirement(PodSpec& spec, std::vector<std::string>& warnings) const {
    const std::string& fallback = args_.fallback_architecture;
    if (!inspects()) {
      if (!fallback.empty())
        warnings.emplace_back(
            "fallbackArchitecture is not used, because no image architectures are configured");
      return std::nullopt;
    }
    std::optional<std::set<std::string>> shared;
    std::vector<std::string> seen;
    for (const auto* containers : {&spec.containers, &spec.init_containers}) {
      for (const Container& container : *containers) {
        // A binding names no image.
        if (container.image.empty()) continue;
        const std::optional<std::vector<std::string>> own = Inspect(container.image);
        if (!own) {
          warnings.push_back(
              fmt::format("the architectures of the image {} are not known, so {}", container.image,
                          fallback.empty() ? "none is required" : fallback + " is required"));
          if (!fallback.empty()) Require({fallback}, spec);
          return std::nullopt;
        }
        seen.push_back(fmt::format("{} ({})", container.image, fmt::join(*own, ", ")));
        if (!shared) shared.emplace(own->begin(), own->end());
        std::erase_if(*shared,
                      [&](const std::string& name) { return std::ranges::count(*own, name) == 0; });
      }
    }
    if (!shared) return std::nullopt;
    if (shared->empty()) {
      return Failure{FailureReason::kNoSharedArchitecture,
                     fmt::format("the images share no architecture: {}", fmt::join(seen, ", ")),
                     "image architectures"};
    }
    Require({shared->begin(), shared->end()}, spec);
    return std::nullopt;
  }

  Args args_;
};

}  // namespace

void RegisterNodeAffinityScoring(Registry& registry) {
  registry.cluster["NodeAffinityScoring"] = FactoryOf<NodeAffinityScoring, Args>();
}

}  // namespace placement
