#include "src/core/engine/arrangement/survey.hpp"

#include <algorithm>
#include <tuple>

#include "cache/fleet_data.hpp"

namespace placement::arrangement {
namespace {

using Kind = PodTerm::Kind;

bool SelectsItself(const PodTerm& term, Kind kind, const PodClass& pod) {
  return term.kind == kind && term.selector && term.selector->Matches(pod.labels) &&
         std::ranges::count(term.namespaces, pod.namespace_name) > 0;
}

// Whether anti-affinity allows one such replica on a node at most.
bool StandsAlone(const Replica& replica, const detail::ClusterData& cluster, Slot node) {
  return std::ranges::any_of(replica.pod_class->terms, [&](const PodTerm& term) {
    return SelectsItself(term, Kind::kRequiredAntiAffinity, *replica.pod_class) &&
           cluster.row(node).node->labels.Find(term.topology_key);
  });
}

bool HasPartner(const PodTerm& term, const detail::ClusterData& cluster) {
  bool found = false;
  cluster.pods().ForEachClass(
      term.selector.value_or(Selector()), [&](const PodClass& pods, std::span<const Slot> /*on*/) {
        found = found || term.namespace_selector ||
                std::ranges::count(term.namespaces, pods.namespace_name) > 0;
      });
  return found;
}

void AddTopologies(const PodPlan& plan, const detail::ClusterData& cluster,
                   std::vector<std::shared_ptr<const Topology>>& all) {
  const auto add = [&](SymbolId key) {
    std::shared_ptr<const Topology> topology = cluster.topology(key);
    if (std::ranges::count(all, topology) == 0) all.push_back(std::move(topology));
  };
  for (const PodTerm& term : plan.cycle.replica.pod_class->terms) {
    if (term.kind != Kind::kPreferred) add(term.topology_key);
  }
  for (const TopologySpreadConstraint& each : plan.cycle.replica.pod->spec.topology_spread) {
    if (each.hard) add(plan.cycle.fleet.interner().Intern(each.topology_key));
  }
}

}  // namespace

Survey::Survey(const Problem& problem, PodPlan::Depth depth)
    : problem_(problem), topologies_(problem.sites.size()) {
  for (std::size_t site = 0; site < problem.sites.size(); ++site) {
    const detail::ClusterData& cluster = *problem.sites[site];
    for (const Pods& pods : problem.pods) {
      const PodPlan* plan = pods.sites[site].plan;
      shapes_.push_back(plan != nullptr ? std::make_unique<Shape>(*plan, cluster, depth) : nullptr);
      if (plan == nullptr) continue;
      if (!problem.are_alike()) AddTopologies(*plan, cluster, topologies_[site]);
      Shape& own = *shapes_.back();
      for (std::size_t block = 0; block < cluster.block_count(); ++block) {
        RowValues& copies =
            own.copies.emplace_back(own.filters.CopiesIn(block, &pods != problem.pods.data()));
        for (std::size_t row = 0; row < kBlockRows; ++row) {
          const bool is_alone =
              copies[row] > 1 && StandsAlone(plan->cycle.replica, cluster, SlotAt(block, row));
          copies[row] = std::min(is_alone ? 1 : copies[row], pods.count);
        }
      }
    }
  }
}

std::int64_t Survey::pod_count() const {
  std::int64_t count = 0;
  for (const Pods& each : problem_.pods) count += each.count;
  return count;
}

void Survey::LimitCopies(Seat seat, std::size_t pods, std::int32_t most) {
  RowValues& copies = shapes_[seat.site * problem_.pods.size() + pods]->copies[BlockOf(seat.node)];
  copies[RowOf(seat.node)] = std::min(copies[RowOf(seat.node)], most);
}

std::span<const Demand> Survey::DemandsOf(std::uint32_t site, std::size_t pods) const {
  const Shape* own = shape(site, pods);
  return own != nullptr ? own->interests.demands() : std::span<const Demand>();
}

bool Survey::TakesAny(Seat seat) const {
  for (std::size_t pods = 0; pods < problem_.pods.size(); ++pods) {
    if (CopiesOn(seat, pods) > 0) return true;
  }
  return false;
}

Seats Survey::Nodes() const {
  Seats seats;
  for (std::uint32_t site = 0; site < problem_.sites.size(); ++site) {
    for (Slot node = 0; node < problem_.sites[site]->block_count() * kBlockRows; ++node) {
      if (TakesAny({site, node})) seats.push_back({site, node});
    }
  }
  return seats;
}

std::vector<Survey::Domain> Survey::DomainsBy(SymbolId key) const {
  std::vector<Domain> all;
  for (std::uint32_t site = 0; site < problem_.sites.size(); ++site) {
    const detail::ClusterData& cluster = *problem_.sites[site];
    const std::shared_ptr<const Topology> topology = cluster.topology(key);
    const std::size_t first = all.size();
    all.resize(first + topology->domain_count);
    for (Slot node = 0; node < topology->domain_of.size(); ++node) {
      if (topology->domain_of[node] == topology->domain_count || !TakesAny({site, node})) continue;
      Domain& domain = all[first + topology->domain_of[node]];
      if (domain.nodes.empty()) domain.value = cluster.row(node).node->labels.Find(key).text();
      domain.nodes.push_back({site, node});
    }
  }
  std::erase_if(all, [](const Domain& each) { return each.nodes.empty(); });
  for (Domain& domain : all) {
    domain.may_hold_all = true;
    for (std::size_t pods = problem_.pods.size(); pods-- > 0;) {
      domain.room = 0;
      for (const Seat seat : domain.nodes) domain.room += CopiesOn(seat, pods);
      domain.may_hold_all = domain.may_hold_all && domain.room >= problem_.pods[pods].count;
    }
  }
  std::ranges::sort(all, {}, [](const Domain& each) {
    return std::tuple(!each.may_hold_all, each.may_hold_all ? each.room : -each.room,
                      each.nodes.front().site, each.value);
  });
  return all;
}

SymbolId Survey::ConfiningKey() const {
  SymbolId finest;
  std::uint32_t most_domains = 0;
  for (std::size_t site = 0; site < problem_.sites.size(); ++site) {
    const PodPlan* plan = problem_.pods.front().sites[site].plan;
    if (plan == nullptr) continue;
    const PodClass& pod = *plan->cycle.replica.pod_class;
    for (const PodTerm& term : pod.terms) {
      if (!SelectsItself(term, Kind::kRequiredAffinity, pod)) continue;
      if (HasPartner(term, *problem_.sites[site])) return {};
      const std::uint32_t domains = problem_.sites[site]->topology(term.topology_key)->domain_count;
      if (domains <= most_domains) continue;
      finest = term.topology_key;
      most_domains = domains;
    }
  }
  return finest;
}

void Survey::AppendTraits(Seat seat, Traits& traits) const {
  for (std::size_t pods = 0; pods < problem_.pods.size(); ++pods) {
    traits.push_back(CopiesOn(seat, pods));
    if (const Shape* own = shape(seat.site, pods)) own->interests.AppendTraits(seat.node, traits);
  }
  for (const std::shared_ptr<const Topology>& topology : topologies_[seat.site]) {
    const std::uint32_t domain = topology->domain_of[seat.node];
    traits.push_back(topology->one_node_each && domain < topology->domain_count ? 0 : domain);
  }
}

bool OrderMatters(const Replica& replica, const detail::ClusterData& cluster) {
  const PodSpec& spec = replica.pod->spec;
  if (!spec.pod_affinity.required.empty() || !spec.claims.empty()) return true;
  const auto looks_beyond_node = [&](const PodTerm& term) {
    return term.kind == Kind::kRequiredAntiAffinity &&
           !cluster.topology(term.topology_key)->one_node_each;
  };
  return std::ranges::count_if(spec.topology_spread, &TopologySpreadConstraint::hard) +
             std::ranges::count_if(replica.pod_class->terms, looks_beyond_node) !=
         1;
}

bool SeeksItsLike(const Replica& replica) {
  return std::ranges::any_of(replica.pod_class->terms, [&](const PodTerm& term) {
    return SelectsItself(term, Kind::kRequiredAffinity, *replica.pod_class);
  });
}

}  // namespace placement::arrangement
