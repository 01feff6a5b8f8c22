#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "src/core/cloud/scaler_impl.hpp"

namespace placement {
namespace {

constexpr std::chrono::hours kHour(1);

bool Lacks(const Status& status) { return status.code() == Status::Code::kNotImplemented; }

std::string Place(std::string_view group) { return fmt::format("node group {:?}", group); }

// Takes the price of a pod to be linear, and measures it one resource at a time.
Result<ScalingInfo::PodRates> SampleRates(const PricingModel& pricing,
                                          const std::string& gpu_resource, Clock::Time now) {
  const std::array<ResourceList, 4> samples = {
      ResourceList(),
      ResourceList{{std::string(kCpu), Quantity::FromUnits(1)}},
      ResourceList{{std::string(kMemory), Quantity::FromUnits(1 << 30)}},
      ResourceList{{gpu_resource, Quantity::FromUnits(1)}},
  };
  std::array<double, 4> prices{};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Result<double> price =
        pricing.PodPrice({.containers = {{.requests = samples[i]}}}, now, now + kHour);
    if (!price.ok()) return price.status();
    if (!std::isfinite(*price) || *price < 0) {
      return Status::Invalid("", fmt::format("{} is not a price", *price));
    }
    prices[i] = *price;
  }
  const auto rate = [&](std::size_t i) { return std::max(prices[i] - prices[0], 0.0); };
  return ScalingInfo::PodRates{prices[0], rate(1), rate(2), rate(3)};
}

// Deletes machines that never joined. They are of no use, so the minimum size does not save them.
Status DeleteInstances(NodeGroup& group, std::int32_t target, std::span<const std::string> ids) {
  if (target - std::ssize(ids) < group.MinSize()) {
    if (Status status = group.ForceDeleteNodes(ids); !Lacks(status)) return status;
  }
  return group.DeleteNodes(ids);
}

}  // namespace

void Scaler::Impl::Round::Warn(std::string_view about, const Status& status) {
  report.warnings.push_back(status.In(about).ToString());
}

void Scaler::Impl::Round::WarnIfFailed(std::string_view about, const Status& status) {
  if (!status.ok() && !Lacks(status)) Warn(about, status);
}

Result<RefreshReport> Scaler::Impl::Refresh() {
  const std::lock_guard lock(mutex_);
  CloudProvider& provider = *options_.provider;
  if (const Status status = provider.Refresh(); !status.ok()) return status.In("refreshing");
  const auto handles = provider.NodeGroups();
  if (!handles.ok()) return handles.status().In("listing node groups");
  const Result<ResourceLimiter> limits = provider.GetResourceLimiter();
  if (!limits.ok()) return limits.status().In("reading limits");
  ScalingInfo scaling{
      .cluster = options_.cluster, .maximums = limits->maximums, .gpu_label = provider.GpuLabel()};
  std::erase_if(scaling.maximums,
                [](const auto& limit) { return limit.second == ResourceLimiter::kUnlimited; });
  if (const Status status = Validate(scaling); !status.ok()) return status.In("reading limits");

  Round round{.now = options_.clock->Now()};
  const auto pricing = provider.Pricing();
  round.WarnIfFailed("prices", pricing.status());
  if (pricing.ok()) round.pricing = *pricing;
  for (const std::shared_ptr<NodeGroup>& handle : *handles) ReadGroup(handle, round);
  if (options_.offer_machine_types) OfferMachineTypes(round);

  for (const auto& [name, group] : round.groups) {
    const std::optional<GpuConfig> gpu = provider.GetNodeGpuConfig(group.info.fresh.node);
    if (!gpu || !group.info.fresh.node.allocatable.contains(gpu->resource)) continue;
    scaling.gpu_resource = gpu->resource;
    break;
  }
  scaling.pod_rates = scaling_.pod_rates;
  if (round.pricing != nullptr) {
    const auto rates = SampleRates(*round.pricing, scaling.gpu_resource, round.now);
    round.WarnIfFailed("prices of pods", rates.status());
    if (rates.ok()) scaling.pod_rates = *rates;
  }

  groups_ = std::move(round.groups);
  scaling_ = std::move(scaling);
  for (const auto& [name, group] : groups_) {
    if (!group.options.zero_or_max || scaling_.maximums.empty()) continue;
    round.Warn(Place(name),
               Status::Invalid("",
                               "can only grow straight to its maximum size, which could exceed the "
                               "cluster's resource limits, so no nodes are added to it"));
  }
  if (Status status = Publish(); !status.ok()) return status;
  return std::move(round.report);
}

// Reads what does not depend on the group's size. Where a call fails, the last answer stands, so
// that a hiccup of the cloud does not change plans.
Status Scaler::Impl::Describe(Group& group, Round& round) const {
  const NodeGroup& handle = *group.handle;
  NodeGroupInfo& info = group.info;
  const std::string place = Place(info.name);
  info.cluster = options_.cluster;
  info.min_size = handle.MinSize();
  info.max_size = handle.MaxSize();

  Result<NodeTemplate> fresh = handle.TemplateNodeInfo();
  if (fresh.ok()) {
    info.fresh = *std::move(fresh);
  } else if (Lacks(fresh.status()) || !groups_.contains(info.name)) {
    return fresh.status().In("no template");
  } else {
    round.Warn(place, fresh.status().In("reading its template"));
  }

  const Result<Labels> selector = handle.NodeSelector();
  round.WarnIfFailed(place, selector.status().In("reading its node selector"));
  if (selector.ok()) info.node_selector = *selector;

  const Result<NodeGroupOptions> options = handle.GetOptions(options_.group_defaults);
  round.WarnIfFailed(place, options.status().In("reading its options"));
  if (options.ok()) group.options = *options;

  if (round.pricing != nullptr) {
    const auto price = round.pricing->NodePrice(info.fresh.node, round.now, round.now + kHour);
    round.WarnIfFailed(place, price.status().In("reading its price"));
    if (price.ok()) info.hourly_price = *price;
    if (Lacks(price.status())) info.hourly_price.reset();
  }
  return {};
}

void Scaler::Impl::ReadGroup(const std::shared_ptr<NodeGroup>& handle, Round& round) {
  if (handle == nullptr) return round.Warn("passed over", Status::Invalid("", "a null group"));
  const std::string name = handle->Id();
  const auto pass_over = [&](const Status& why) { round.Warn(Place(name), why.In("passed over")); };
  if (round.groups.contains(name)) return pass_over(Status::Invalid("", "its id is listed twice"));

  const auto last = groups_.find(name);
  const bool known = last != groups_.end() && last->second.info.machine_type.empty();
  Group group;
  group.info.name = name;
  group.options = options_.group_defaults;
  if (known) group = last->second;
  group.handle = handle;

  const Result<std::int32_t> target = handle->TargetSize();
  const Result<std::vector<Instance>> instances = handle->Nodes();
  if (!target.ok() || !instances.ok()) {
    const Status why = (target.ok() ? instances.status() : target.status()).In("reading its size");
    if (!known) return pass_over(why);
    round.Warn(Place(name), why);
    round.groups.emplace(name, std::move(group));
    return;
  }

  if (const Status status = Describe(group, round); !status.ok()) return pass_over(status);
  group.info.target_size = *target;
  group.info.node_names.clear();
  for (const Instance& instance : *instances) {
    if (instance.node_name.empty() || instance.state == Instance::State::kDeleting) continue;
    group.info.node_names.push_back(instance.node_name);
  }
  if (const Status status = Validate(group.info); !status.ok()) return pass_over(status);

  const scaling::Losses losses =
      group.arrivals.Review(*target, *instances, round.now, group.options.provision_time);
  if (losses.total() > 0) GiveUp(group, losses, round);
  round.groups.emplace(name, std::move(group));
}

void Scaler::Impl::GiveUp(Group& group, const scaling::Losses& losses, Round& round) {
  NodeGroup& handle = *group.handle;
  const std::string& name = group.info.name;
  const std::int32_t before = group.info.target_size;
  std::int32_t target = before;
  // Even what cannot be withdrawn is hidden from the cache, where it would count as room to come.
  group.info.target_size = std::max(target - losses.total(), 0);

  const std::int32_t unfilled = std::min(losses.unfilled, target - handle.MinSize());
  if (unfilled > 0) {
    const Status status = handle.DecreaseTargetSize(-unfilled);
    round.WarnIfFailed(Place(name), status.In("withdrawing its order"));
    if (status.ok()) {
      target -= unfilled;
      group.arrivals.Withdrawn(unfilled);
    }
  }
  std::vector<std::string> ids = losses.stuck;
  ids.reserve(ids.size() + losses.failed.size());
  for (const Instance& instance : losses.failed) ids.push_back(instance.id);
  if (!ids.empty()) {
    const Status status = DeleteInstances(handle, target, ids);
    round.WarnIfFailed(Place(name), status.In("deleting its instances"));
    if (status.ok()) {
      target -= static_cast<std::int32_t>(ids.size());
      group.arrivals.Withdrawn(std::ssize(losses.stuck));
    }
  }

  // What could not be withdrawn is found again each time, and is news once in each backoff.
  if (target == before && backoff_.Until(name, round.now)) return;
  backoff_.Fail(name, round.now);
  const auto tell = [&](const std::string& reason, const std::string& message) {
    round.Warn(Place(name), Status::Of(Status::Code::kFailed, message));
    Record(name, Event::Type::kWarning, reason, message);
  };
  if (!losses.failed.empty()) {
    const Instance::Error& error = *losses.failed.front().error;
    tell("FailedToScaleUpGroup", fmt::format("{} of its machines could not be created: {}: {}",
                                             losses.failed.size(), error.code, error.message));
  }
  if (losses.overdue() > 0) {
    tell("ScaleUpTimedOut",
         fmt::format("{} of its nodes did not arrive in time", losses.overdue()));
  }
}

void Scaler::Impl::OfferMachineTypes(Round& round) const {
  const auto types = options_.provider->GetAvailableMachineTypes();
  round.WarnIfFailed("listing machine types", types.status());
  if (types.ok()) {
    for (const std::string& type : *types) Offer(type, round);
  } else if (!Lacks(types.status())) {
    for (const auto& [name, group] : groups_) {
      if (!group.info.machine_type.empty()) round.groups.emplace(name, group);
    }
  }
}

void Scaler::Impl::Offer(const std::string& machine_type, Round& round) const {
  // A twin of a group that has room would only serve to get around its backoff.
  const bool served = std::ranges::any_of(round.groups, [&](const auto& entry) {
    const NodeGroupInfo& info = entry.second.info;
    return info.machine_type == machine_type ||
           (entry.second.made_of == machine_type && info.target_size < info.max_size);
  });
  if (served) return;

  const auto pass_over = [&](const Status& why) {
    round.Warn(fmt::format("machine type {:?}", machine_type), why.In("passed over"));
  };
  const auto handle = options_.provider->NewNodeGroup({.machine_type = machine_type});
  if (!handle.ok()) return pass_over(handle.status());
  if (*handle == nullptr) return pass_over(Status::Invalid("", "a null group"));

  // Plans refer to an offer by name, so it keeps its name whatever the provider calls it next, and
  // never takes one that stands for a real group.
  const auto last = std::ranges::find_if(
      groups_, [&](const auto& entry) { return entry.second.info.machine_type == machine_type; });
  Group offer;
  offer.info.name = (*handle)->Id();
  offer.info.machine_type = machine_type;
  offer.options = options_.group_defaults;
  if (last != groups_.end()) offer = last->second;
  const auto taken = [&](const auto& entry) {
    return entry.first == offer.info.name || entry.second.info.created_from == offer.info.name;
  };
  for (int serial = 2; std::ranges::any_of(round.groups, taken); ++serial) {
    offer.info.name = fmt::format("{}-{}", (*handle)->Id(), serial);
  }
  offer.handle = *handle;
  if (const Status status = Describe(offer, round); !status.ok()) return pass_over(status);
  if (const Status status = Validate(offer.info); !status.ok()) return pass_over(status);
  const std::string name = offer.info.name;
  round.groups.emplace(name, std::move(offer));
}

}  // namespace placement
