#include "tests/support/node_model.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

namespace placement::testing {
namespace {

using PlainAmounts = NodeModel::Amounts;
using Host = NodeModel::Host;
using Resident = NodeModel::Resident;
using Domain = std::pair<std::string, std::string>;  // A label's key and value.
using Strategy = NodeResourcesFitArgs::Strategy;

constexpr std::int64_t kMi = 1 << 20;

template <typename Map, typename Key>
typename Map::mapped_type At(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type{} : found->second;
}

std::optional<std::int64_t> Integer(const std::string& text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

PlainAmounts SumRequests(const PodSpec& spec, bool padded) {
  const auto of = [&](const Container& container) {
    ResourceList own = container.requests;
    own.insert(container.limits.begin(), container.limits.end());
    if (padded)
      own.insert({{"cpu", Quantity::FromMillis(100)}, {"memory", Quantity::FromUnits(200 * kMi)}});
    return own;
  };
  const auto add = [](ResourceList sum, const ResourceList& more) {
    for (const auto& [name, amount] : more) sum[name] += amount;
    return sum;
  };
  ResourceList running;
  ResourceList startup;
  for (const Container& init : spec.init_containers) {
    for (const auto& [name, amount] : add(running, of(init)))
      startup[name] = std::max(startup[name], amount);
    if (init.sidecar) running = add(running, of(init));
  }
  for (const Container& container : spec.containers) running = add(running, of(container));
  for (const auto& [name, amount] : startup) running[name] = std::max(running[name], amount);
  PlainAmounts amounts;
  for (const auto& [name, amount] : add(running, spec.overhead))
    amounts[name] = amount.AmountOf(name);
  return amounts;
}

Resident MakeResident(const std::string& space, const PodTemplate& pod, bool terminating) {
  return {space, pod, terminating, SumRequests(pod.spec, false), SumRequests(pod.spec, true)};
}

std::int64_t Allocatable(const Host& host, const std::string& name) {
  return At(host.node.allocatable, name).AmountOf(name);
}

std::int64_t Used(const Host& host, const std::string& name, bool padded) {
  std::int64_t sum = 0;
  for (const Resident& each : host.residents) sum += At(padded ? each.padded : each.requests, name);
  return sum;
}

bool TermHolds(const NodeSelectorTerm& term, const Node& node) {
  for (const Requirement& each : term.match_expressions) {
    if (!NodeModel::Matches(each, node.labels)) return false;
  }
  for (const Requirement& each : term.match_fields) {
    if (!NodeModel::Matches(each, {{"metadata.name", node.name}})) return false;
  }
  return !term.match_expressions.empty() || !term.match_fields.empty();
}

bool AffinityAllows(const PodSpec& spec, const Node& node) {
  return NodeModel::Matches(LabelSelector{spec.node_selector}, node.labels) &&
         (!spec.required_node_affinity ||
          std::ranges::any_of(*spec.required_node_affinity,
                              [&](const auto& term) { return TermHolds(term, node); }));
}

// The only nodes that the required affinity can allow, if every term names its own.
std::optional<std::set<std::string>> NamedNodes(const PodSpec& spec) {
  if (!spec.required_node_affinity) return std::nullopt;
  std::set<std::string> names;
  for (const NodeSelectorTerm& term : *spec.required_node_affinity) {
    std::set<std::string> own;
    for (const Requirement& field : term.match_fields) {
      if (field.op == Operator::kIn) own.insert(field.values.front());
    }
    if (own.empty()) return std::nullopt;
    if (own.size() == 1) names.merge(own);
  }
  return names;
}

std::int64_t CountUntolerated(const PodSpec& spec, const Node& node, bool soft) {
  std::int64_t count = 0;
  for (const Taint& taint : node.taints) {
    if ((taint.effect == TaintEffect::kPreferNoSchedule) == soft &&
        !NodeModel::Tolerates(spec.tolerations, taint))
      ++count;
  }
  return count;
}

std::vector<ContainerPort> Claims(const PodSpec& spec) {
  std::vector<ContainerPort> claims;
  const auto add = [&](const Container& container) {
    for (ContainerPort port : container.ports) {
      if (spec.host_network && port.host_port == 0) port.host_port = port.container_port;
      if (port.host_ip == "0.0.0.0") port.host_ip.clear();
      if (port.host_port > 0) claims.push_back(port);
    }
  };
  for (const Container& container : spec.containers) add(container);
  for (const Container& init : spec.init_containers) {
    if (init.sidecar) add(init);
  }
  return claims;
}

bool PortsClash(const PodSpec& spec, const Host& host) {
  for (const ContainerPort& a : Claims(spec)) {
    for (const Resident& resident : host.residents) {
      for (const ContainerPort& b : Claims(resident.pod.spec)) {
        const bool shared = a.host_ip == b.host_ip || a.host_ip.empty() || b.host_ip.empty();
        if (shared && a.host_port == b.host_port && a.protocol == b.protocol) return true;
      }
    }
  }
  return false;
}

std::vector<std::string> Shortages(const PlainAmounts& requests, const Host& host) {
  std::vector<std::string> reasons;
  if (std::ssize(host.residents) >= Allocatable(host, "pods"))
    reasons.emplace_back("Too many pods");
  std::vector<std::string> names = {"cpu", "memory", "ephemeral-storage"};
  for (const auto& entry : requests) {
    if (std::ranges::count(names, entry.first) == 0) names.push_back(entry.first);
  }
  for (const std::string& name : names) {
    const std::int64_t wanted = At(requests, name);
    if (wanted > 0 && wanted > Allocatable(host, name) - Used(host, name, false))
      reasons.push_back("Insufficient " + name);
  }
  return reasons;
}

void Narrow(LabelSelector& selector, const std::vector<std::string>& keys, Operator op,
            const Labels& own) {
  for (const std::string& key : keys) {
    if (own.contains(key)) selector.match_expressions.push_back({key, op, {own.at(key)}});
  }
}

std::int64_t ShapeAt(const std::vector<NodeResourcesFitArgs::ShapePoint>& shape, std::int64_t x) {
  if (x <= shape.front().utilization) return 10 * shape.front().score;
  for (std::size_t i = 1; i < shape.size(); ++i) {
    const auto& [x0, y0] = shape[i - 1];
    const auto& [x1, y1] = shape[i];
    if (x <= x1) return 10 * y0 + 10 * (y1 - y0) * (x - x0) / (x1 - x0);
  }
  return 10 * shape.back().score;
}

std::int64_t FitScore(const NodeResourcesFitArgs& args, const Resident& self, const Host& host) {
  std::vector<ResourceWeight> resources = args.resources;
  if (resources.empty()) resources = {{"cpu"}, {"memory"}};
  const bool shaped = args.strategy == Strategy::kRequestedToCapacityRatio;
  std::int64_t sum = 0;
  std::int64_t weights = 0;
  for (const auto& [name, weight] : resources) {
    const std::int64_t whole = Allocatable(host, name);
    const std::int64_t wanted = At(self.padded, name);
    if (whole == 0 ||
        (wanted == 0 && name != "cpu" && name != "memory" && name != "ephemeral-storage"))
      continue;
    const std::int64_t used = std::min(whole, Used(host, name, true) + wanted);
    std::int64_t score =
        (args.strategy == Strategy::kLeastAllocated ? whole - used : used) * 100 / whole;
    if (shaped) score = ShapeAt(args.shape, score);
    if (shaped && score == 0) continue;
    sum += score * weight;
    weights += weight;
  }
  if (weights == 0) return 0;
  return shaped ? std::llround(static_cast<double>(sum) / static_cast<double>(weights))
                : sum / weights;
}

std::int64_t BalanceScore(const Resident& self, const Host& host) {
  if (Allocatable(host, "cpu") == 0 || Allocatable(host, "memory") == 0) return 100;
  const auto share = [&](const std::string& name) {
    return std::min(1.0, static_cast<double>(Used(host, name, false) + At(self.requests, name)) /
                             static_cast<double>(Allocatable(host, name)));
  };
  return static_cast<std::int64_t>((1 - std::abs((share("cpu") - share("memory")) / 2)) * 100);
}

// One pod against the cluster as it stands.
class Round {
 public:
  Round(const std::vector<Host>& hosts, const std::map<std::string, Labels>& namespaces,
        Resident self)
      : hosts_(hosts), namespaces_(namespaces), self_(std::move(self)), spec_(self_.pod.spec) {
    for (const TopologySpreadConstraint& rule : spec_.topology_spread)
      (rule.hard ? hard_ : soft_).push_back(CountSpread(rule));
    for (const Host& host : hosts) {
      for (const Resident& other : host.residents) Meet(other, host.node);
      for (const NodeImage& image : host.node.images) ++image_nodes_[image.name];
    }
  }

  [[nodiscard]] Assessment Filter(const Host& host) const {
    const Node& node = host.node;
    const auto refuse = [&](const char* plugin, const std::string& reason) {
      return Assessment{node.name, plugin, {reason}};
    };
    if (const auto named = NamedNodes(spec_); named && !named->contains(node.name)) {
      return refuse("NodeAffinity", named->empty()
                                        ? "pod affinity terms conflict"
                                        : "node(s) didn't satisfy plugin(s) [NodeAffinity]");
    }
    if (node.unschedulable &&
        !NodeModel::Tolerates(spec_.tolerations, {"node.kubernetes.io/unschedulable"})) {
      return refuse("NodeUnschedulable", "node(s) were unschedulable");
    }
    if (CountUntolerated(spec_, node, false) > 0)
      return refuse("TaintToleration", "node(s) had untolerated taint(s)");
    if (!AffinityAllows(spec_, node))
      return refuse("NodeAffinity", "node(s) didn't match Pod's node affinity/selector");
    if (PortsClash(spec_, host))
      return refuse("NodePorts", "node(s) didn't have free ports for the requested pod ports");
    if (auto reasons = Shortages(self_.requests, host); !reasons.empty())
      return {node.name, "NodeResourcesFit", reasons};
    for (const Spread& spread : hard_) {
      const std::string reason = "node(s) didn't match pod topology spread constraints";
      const auto value = node.labels.find(spread.rule->topology_key);
      if (value == node.labels.end())
        return refuse("PodTopologySpread", reason + " (missing required label)");
      if (At(spread.counts, value->second) + spread.self - spread.least > spread.rule->max_skew)
        return refuse("PodTopologySpread", reason);
    }
    if (!HasPartners(node))
      return refuse("InterPodAffinity", "node(s) didn't match pod affinity rules");
    if (SumOver(shunned_, node) > 0)
      return refuse("InterPodAffinity", "node(s) didn't match pod anti-affinity rules");
    if (SumOver(barred_, node) > 0)
      return refuse("InterPodAffinity", "node(s) didn't satisfy existing pods anti-affinity rules");
    return {node.name};
  }

  void Score(const NodeResourcesFitArgs& fit, std::vector<Assessment>& all) const {
    std::vector<std::size_t> feasible;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].rejected_by.empty()) feasible.push_back(i);
    }
    // A node without a raw score gets 0, and stays out of the range.
    using Raw = std::optional<std::int64_t>;
    const auto run = [&](const char* plugin, std::int64_t weight, const auto& raw_of,
                         const auto& normalize) {
      std::vector<Raw> raws;
      std::int64_t least = INT64_MAX;
      std::int64_t most = INT64_MIN;
      for (const std::size_t i : feasible) {
        const Raw raw = raws.emplace_back(raw_of(hosts_[i]));
        least = std::min(least, raw.value_or(least));
        most = std::max(most, raw.value_or(most));
      }
      for (std::size_t i = 0; i < feasible.size(); ++i) {
        const std::int64_t score = raws[i] ? weight * normalize(*raws[i], least, most) : 0;
        all[feasible[i]].scores.push_back({plugin, score});
        all[feasible[i]].score += score;
      }
    };
    const auto as_is = [](auto raw, auto, auto) { return raw; };

    run(
        "TaintToleration", 3,
        [&](const Host& host) { return CountUntolerated(spec_, host.node, true); },
        [](auto raw, auto, auto most) { return most == 0 ? 100 : 100 - 100 * raw / most; });
    if (!spec_.preferred_node_affinity.empty()) {
      run(
          "NodeAffinity", 2, [&](const Host& host) { return PreferredWeight(host.node); },
          [](auto raw, auto, auto most) { return most == 0 ? 0 : 100 * raw / most; });
    }
    run(
        "NodeResourcesFit", 1, [&](const Host& host) { return FitScore(fit, self_, host); }, as_is);
    if (!soft_.empty()) {
      const std::vector<double> weights = SpreadWeights(feasible);
      run(
          "PodTopologySpread", 2, [&](const Host& host) { return RawSpread(weights, host); },
          [](auto raw, auto least, auto most) {
            return most == 0 ? 100 : 100 * (most + least - raw) / most;
          });
    }
    if (!contributions_.empty()) {
      run(
          "InterPodAffinity", 2,
          [&](const Host& host) { return SumOver(contributions_, host.node); },
          [](auto raw, auto least, auto most) -> std::int64_t {
            if (most == least) return 0;
            return static_cast<std::int64_t>(
                100.0 * (static_cast<double>(raw - least) / static_cast<double>(most - least)));
          });
    }
    if (At(self_.requests, "cpu") > 0 || At(self_.requests, "memory") > 0) {
      run(
          "NodeResourcesBalancedAllocation", 1,
          [&](const Host& host) { return BalanceScore(self_, host); }, as_is);
    }
    run(
        "ImageLocality", 1, [&](const Host& host) { return ImageScore(host.node); }, as_is);
  }

 private:
  using Tallies = std::map<Domain, std::int64_t>;

  struct Spread {
    const TopologySpreadConstraint* rule = nullptr;
    LabelSelector selector;  // Empty if it counts nobody.
    std::map<std::string, std::int64_t> counts;
    std::int64_t self = 0;
    std::int64_t least = 0;
  };

  static std::int64_t SumOver(const Tallies& tallies, const Node& node) {
    if (tallies.empty()) return 0;
    std::int64_t sum = 0;
    for (const auto& [key, value] : node.labels) sum += At(tallies, Domain(key, value));
    return sum;
  }

  [[nodiscard]] bool HasKeys(bool hard, const Node& node) const {
    return std::ranges::all_of(spec_.topology_spread, [&](const TopologySpreadConstraint& rule) {
      return rule.hard != hard || node.labels.contains(rule.topology_key);
    });
  }

  [[nodiscard]] std::int64_t MatchesOn(const Spread& spread, const Host& host) const {
    if (spread.selector.empty()) return 0;
    return std::ranges::count_if(host.residents, [&](const Resident& each) {
      return each.namespace_name == self_.namespace_name && !each.terminating &&
             NodeModel::Matches(spread.selector, each.pod.labels);
    });
  }

  [[nodiscard]] Spread CountSpread(const TopologySpreadConstraint& rule) const {
    Spread spread{&rule};
    if (rule.selector) {
      spread.selector = *rule.selector;
      Narrow(spread.selector, rule.match_label_keys, Operator::kIn, self_.pod.labels);
      spread.self = NodeModel::Matches(spread.selector, self_.pod.labels) ? 1 : 0;
    }
    for (const Host& host : hosts_) {
      if (!HasKeys(rule.hard, host.node)) continue;
      if (rule.honor_node_affinity && !AffinityAllows(spec_, host.node)) continue;
      if (rule.honor_node_taints && CountUntolerated(spec_, host.node, false) > 0) continue;
      spread.counts[host.node.labels.at(rule.topology_key)] += MatchesOn(spread, host);
    }
    if (std::ssize(spread.counts) < rule.min_domains) return spread;
    spread.least = INT64_MAX;
    for (const auto& entry : spread.counts) spread.least = std::min(spread.least, entry.second);
    return spread;
  }

  static bool ByHost(const Spread& spread) {
    return spread.rule->topology_key == "kubernetes.io/hostname";
  }

  [[nodiscard]] std::vector<double> SpreadWeights(const std::vector<std::size_t>& feasible) const {
    std::vector<double> weights;
    for (const Spread& spread : soft_) {
      std::set<std::string> domains;
      for (const std::size_t i : feasible) {
        const Node& node = hosts_[i].node;
        if (HasKeys(false, node))
          domains.insert(ByHost(spread) ? node.name : node.labels.at(spread.rule->topology_key));
      }
      weights.push_back(std::log(static_cast<double>(domains.size() + 2)));
    }
    return weights;
  }

  [[nodiscard]] std::optional<std::int64_t> RawSpread(const std::vector<double>& weights,
                                                      const Host& host) const {
    if (!HasKeys(false, host.node)) return std::nullopt;
    double sum = 0;
    for (std::size_t i = 0; i < soft_.size(); ++i) {
      const Spread& spread = soft_[i];
      const std::int64_t count =
          ByHost(spread) ? MatchesOn(spread, host)
                         : At(spread.counts, host.node.labels.at(spread.rule->topology_key));
      sum += static_cast<double>(count) * weights[i] + (spread.rule->max_skew - 1);
    }
    return std::llround(sum);
  }

  [[nodiscard]] bool Selects(const PodAffinityTerm& term, const Resident& owner,
                             const Resident& other) const {
    const bool in_scope = term.namespaces.empty() && !term.namespace_selector
                              ? other.namespace_name == owner.namespace_name
                              : std::ranges::count(term.namespaces, other.namespace_name) > 0 ||
                                    (term.namespace_selector &&
                                     NodeModel::Matches(*term.namespace_selector,
                                                        At(namespaces_, other.namespace_name)));
    if (!in_scope || !term.selector) return false;
    LabelSelector own;
    Narrow(own, term.match_label_keys, Operator::kIn, owner.pod.labels);
    Narrow(own, term.mismatch_label_keys, Operator::kNotIn, owner.pod.labels);
    return NodeModel::Matches(*term.selector, other.pod.labels) &&
           NodeModel::Matches(own, other.pod.labels);
  }

  [[nodiscard]] bool IsPartner(const Resident& other) const {
    return std::ranges::all_of(spec_.pod_affinity.required,
                               [&](const auto& term) { return Selects(term, self_, other); });
  }

  void Meet(const Resident& other, const Node& node) {
    // A required term counts 1, and a preferred one its weight.
    const auto note = [&](const std::vector<PodAffinityTerm>& terms, bool own, int sign,
                          Tallies& tallies) {
      for (const PodAffinityTerm& term : terms) {
        const auto value = node.labels.find(term.topology_key);
        if (value == node.labels.end() || !Selects(term, own ? self_ : other, own ? other : self_))
          continue;
        tallies[*value] += sign * std::max(term.weight, 1);
      }
    };
    const PodSpec& theirs = other.pod.spec;
    if (IsPartner(other)) note(spec_.pod_affinity.required, true, 1, partners_);
    note(spec_.pod_anti_affinity.required, true, 1, shunned_);
    note(theirs.pod_anti_affinity.required, false, 1, barred_);
    note(spec_.pod_affinity.preferred, true, 1, contributions_);
    note(spec_.pod_anti_affinity.preferred, true, -1, contributions_);
    note(theirs.pod_affinity.preferred, false, 1, contributions_);
    note(theirs.pod_anti_affinity.preferred, false, -1, contributions_);
    note(theirs.pod_affinity.required, false, 1, contributions_);
  }

  [[nodiscard]] bool HasPartners(const Node& node) const {
    const bool first = partners_.empty() && IsPartner(self_);
    return std::ranges::all_of(spec_.pod_affinity.required, [&](const PodAffinityTerm& term) {
      const auto value = node.labels.find(term.topology_key);
      return value != node.labels.end() && (first || partners_.contains(*value));
    });
  }

  [[nodiscard]] std::int64_t PreferredWeight(const Node& node) const {
    std::int64_t sum = 0;
    for (const auto& [weight, term] : spec_.preferred_node_affinity)
      sum += TermHolds(term, node) ? weight : 0;
    return sum;
  }

  [[nodiscard]] std::int64_t ImageScore(const Node& node) const {
    std::int64_t sum = 0;
    std::int64_t most = 0;
    for (const auto* containers : {&spec_.containers, &spec_.init_containers}) {
      for (const Container& container : *containers) {
        most += 1000 * kMi;
        const bool tagged =
            container.image.find(':', container.image.rfind('/') + 1) != std::string::npos;
        for (const auto& [name, size] : node.images) {
          if (name != container.image + (tagged ? "" : ":latest")) continue;
          const double share = image_nodes_.at(name) / static_cast<double>(hosts_.size());
          sum += static_cast<std::int64_t>(static_cast<double>(size) * share);
        }
      }
    }
    return 100 * (std::clamp(sum, 23 * kMi, most) - 23 * kMi) / (most - 23 * kMi);
  }

  const std::vector<Host>& hosts_;
  const std::map<std::string, Labels>& namespaces_;
  Resident self_;
  const PodSpec& spec_;
  std::vector<Spread> hard_, soft_;
  Tallies partners_, shunned_, barred_, contributions_;
  std::map<std::string, int> image_nodes_;
};

}  // namespace

NodeModel::NodeModel(const std::vector<Node>& nodes, const std::vector<Pod>& pods,
                     const std::vector<Namespace>& namespaces, NodeResourcesFitArgs fit)
    : fit_(std::move(fit)) {
  std::map<std::string, Host> by_name;
  for (const Node& node : nodes) by_name[node.name].node = node;
  for (const Pod& pod : pods) {
    if (pod.finished || !by_name.contains(pod.spec.node_name)) continue;
    by_name[pod.spec.node_name].residents.push_back(
        MakeResident(pod.namespace_name, {pod.labels, pod.spec}, pod.terminating));
  }
  for (auto& entry : by_name) hosts_.push_back(std::move(entry.second));
  for (const Namespace& space : namespaces) namespaces_[space.name] = space.labels;
}

std::vector<Assessment> NodeModel::Assess(const std::string& namespace_name,
                                          const PodTemplate& pod) const {
  const Round round(hosts_, namespaces_, MakeResident(namespace_name, pod, false));
  std::vector<Assessment> all;
  for (const Host& host : hosts_) all.push_back(round.Filter(host));
  round.Score(fit_, all);
  return all;
}

std::vector<NodeDecision> NodeModel::Place(const std::string& namespace_name,
                                           const PodTemplate& pod, std::int32_t count) {
  std::vector<NodeDecision> picks;
  for (; count > 0; --count) {
    const std::vector<Assessment> all = Assess(namespace_name, pod);
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].rejected_by.empty() && (!best || all[i].score > all[*best].score)) best = i;
    }
    if (!best) break;
    hosts_[*best].residents.push_back(MakeResident(namespace_name, pod, false));
    auto pick = std::ranges::find(picks, all[*best].name, &NodeDecision::name);
    if (pick == picks.end()) pick = picks.insert(pick, {all[*best].name, all[*best].score});
    ++pick->replicas;
  }
  return picks;
}

PlainAmounts NodeModel::RequestsOf(const PodSpec& spec) { return SumRequests(spec, false); }

bool NodeModel::Matches(const Requirement& requirement, const Labels& labels) {
  const auto label = labels.find(requirement.key);
  if (label == labels.end())
    return requirement.op == Operator::kNotIn || requirement.op == Operator::kDoesNotExist;
  if (requirement.op == Operator::kGt || requirement.op == Operator::kLt) {
    const std::optional<std::int64_t> value = Integer(label->second);
    const std::optional<std::int64_t> bound = Integer(requirement.values.front());
    return value && bound && (requirement.op == Operator::kGt ? *value > *bound : *value < *bound);
  }
  const bool listed = std::ranges::count(requirement.values, label->second) > 0;
  return requirement.op == Operator::kExists ||
         requirement.op == (listed ? Operator::kIn : Operator::kNotIn);
}

bool NodeModel::Matches(const LabelSelector& selector, const Labels& labels) {
  for (const auto& [key, value] : selector.match_labels) {
    if (!labels.contains(key) || labels.at(key) != value) return false;
  }
  for (const Requirement& each : selector.match_expressions) {
    if (!Matches(each, labels)) return false;
  }
  return true;
}

bool NodeModel::Tolerates(const std::vector<Toleration>& tolerations, const Taint& taint) {
  return std::ranges::any_of(tolerations, [&](const Toleration& each) {
    return (each.effect == TaintEffect::kAny || each.effect == taint.effect) &&
           (each.key.empty() || each.key == taint.key) &&
           (each.any_value || each.value == taint.value);
  });
}

std::string Describe(const std::vector<NodeDecision>& nodes) {
  std::string text;
  for (const NodeDecision& node : nodes) {
    if (!text.empty()) text += ' ';
    if (!node.component.empty()) text += node.component + '/';
    text += node.name + ':' + std::to_string(node.replicas) + '@' + std::to_string(node.score);
  }
  return text;
}

std::int32_t ReplicasOn(const std::vector<NodeDecision>& nodes) {
  std::int32_t sum = 0;
  for (const NodeDecision& node : nodes) sum += node.replicas;
  return sum;
}

}  // namespace placement::testing
