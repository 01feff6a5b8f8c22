#include "placement/scaler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/core/cloud/scaler_impl.hpp"
#include "src/core/cloud/system_clock.hpp"

namespace placement {

Result<std::unique_ptr<Scaler>> Scaler::Create(Cache& cache, ScalerOptions options) {
  if (options.cluster.empty()) return Status::Invalid("cluster", "is missing or empty");
  if (options.provider == nullptr) return Status::Invalid("provider", "is null");
  if (options.first_backoff <= Clock::Duration::zero()) {
    return Status::Invalid("first_backoff", "must be positive");
  }
  if (options.longest_backoff < options.first_backoff) {
    return Status::Invalid("longest_backoff", "must be at least first_backoff");
  }
  if (options.group_defaults.provision_time <= Clock::Duration::zero()) {
    return Status::Invalid("group_defaults.provision_time", "must be positive");
  }
  options.clock = scaling::OrSystemClock(std::move(options.clock));
  return std::unique_ptr<Scaler>(new Scaler(std::make_unique<Impl>(cache, std::move(options))));
}

Scaler::Scaler(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Scaler::~Scaler() = default;

Result<RefreshReport> Scaler::Refresh() { return impl_->Refresh(); }

ApplyReport Scaler::Apply(const Decision& decision, const ApplyOptions& options) {
  return impl_->Apply({&decision, 1}, options);
}

ApplyReport Scaler::Apply(std::span<const Decision> decisions, const ApplyOptions& options) {
  return impl_->Apply(decisions, options);
}

std::optional<Clock::Time> Scaler::BackoffUntil(std::string_view group) const {
  return impl_->BackoffUntil(group);
}

std::optional<Clock::Time> Scaler::Impl::BackoffUntil(std::string_view group) const {
  const std::lock_guard lock(mutex_);
  return backoff_.Until(group, options_.clock->Now());
}

ApplyReport Scaler::Impl::Apply(std::span<const Decision> decisions, const ApplyOptions& options) {
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::int32_t> targets;
  for (const Decision& decision : decisions) {
    if (options.atomic && !decision.scheduled()) {
      return {Status::Invalid(
          "",
          fmt::format("{:?} was not placed, so no nodes are ordered for any request of its gang",
                      decision.request.name))};
    }
    for (const ClusterDecision& cluster : decision.clusters) {
      if (cluster.name != options_.cluster) continue;
      for (const ScaleUp& step : cluster.scale_up) {
        // Each target includes the plans before it, so they do not add up.
        std::int32_t& target = targets[CurrentName(step.node_group)];
        target = std::max(target, step.target_size);
      }
    }
  }
  if (options.atomic && targets.size() > 1) {
    return {Status::Invalid(
        "", fmt::format("the plan uses {} node groups, and only one can grow atomically",
                        targets.size()))};
  }
  return GrowAll(targets, options);
}

ApplyReport Scaler::Impl::GrowAll(const std::map<std::string, std::int32_t>& targets,
                                  const ApplyOptions& options) {
  ApplyReport report;
  report.orders.reserve(targets.size());
  for (const auto& [name, target] : targets) {
    GroupOrder& order = report.orders.emplace_back(GroupOrder{.node_group = name});
    const Status status = Grow(target, options, order);
    report.status = order.status = status.In(fmt::format("node group {:?}", order.node_group));
    if (!status.ok()) break;
  }
  const bool news = std::ranges::any_of(report.orders, [](const GroupOrder& order) {
    return order.created || order.nodes > 0 || !order.status.ok();
  });
  // Before the first Refresh there is nothing to tell.
  if (news && !groups_.empty()) {
    const Status status = Publish();
    if (report.status.ok()) report.status = status;
  }
  return report;
}

// A plan may name an offer that has since become a real group.
std::string Scaler::Impl::CurrentName(const std::string& planned) const {
  if (planned.empty() || groups_.contains(planned)) return planned;
  const auto made = std::ranges::find_if(
      groups_, [&](const auto& entry) { return entry.second.info.created_from == planned; });
  return made == groups_.end() ? planned : made->first;
}

Status Scaler::Impl::Grow(std::int32_t target, const ApplyOptions& options, GroupOrder& order) {
  const auto found = groups_.find(order.node_group);
  if (found == groups_.end())
    return Status::Of(Status::Code::kNotFound, "is not known; refresh and decide again");
  Group* group = &found->second;
  order.target_size = group->info.target_size;
  if (target <= 0) return {};
  if (backoff_.Until(order.node_group, options_.clock->Now())) {
    if (target <= group->info.target_size) return {};
    return Status::Of(Status::Code::kFailed, "is backing off after a failure; decide again");
  }
  if (target > std::max(group->info.max_size, group->info.target_size)) {
    return Status::Of(Status::Code::kConflict,
                      fmt::format("{} nodes are past its maximum of {}; decide again", target,
                                  group->info.max_size));
  }

  if (!group->info.machine_type.empty()) {
    const Result<Group*> made = CreateGroup(*group);
    if (!made.ok()) return Fail(*group, made.status().In("creating it"));
    group = *made;
    order.node_group = group->info.name;
    order.created = true;
  }

  // Asked afresh, because someone else may have resized it since the last refresh.
  NodeGroup& handle = *group->handle;
  const Result<std::int32_t> current = handle.TargetSize();
  if (!current.ok()) return Fail(*group, current.status().In("reading its size"));
  order.target_size = *current;
  if (target <= *current) return {};
  if (group->options.zero_or_max) target = std::max(target, handle.MaxSize());
  const std::int32_t nodes = target - *current;

  Status status = options.atomic ? handle.AtomicIncreaseSize(nodes) : handle.IncreaseSize(nodes);
  order.atomic = options.atomic && status.ok();
  if (options.atomic && status.code() == Status::Code::kNotImplemented) {
    if (options.require_atomic) return status;
    status = handle.IncreaseSize(nodes);
  }
  if (!status.ok()) return Fail(*group, status.In(fmt::format("growing by {}", nodes)));

  order.nodes = nodes;
  order.target_size = group->info.target_size = target;
  group->arrivals.Expect(nodes, options_.clock->Now());
  Record(order.node_group, Event::Type::kNormal, "ScaledUpGroup",
         fmt::format("its size is set to {} instead of {}", target, *current));
  return {};
}

// On success the offer is gone, and the real group stands in its place.
Result<Scaler::Impl::Group*> Scaler::Impl::CreateGroup(Group& offer) {
  const Result<std::shared_ptr<NodeGroup>> handle = offer.handle->Create();
  if (!handle.ok()) return handle.status();
  if (*handle == nullptr) return Status::Of(Status::Code::kFailed, "the provider gave no group");
  const std::string offered = offer.info.name;
  const std::string name = (*handle)->Id();
  if (name != offered && groups_.contains(name)) {
    return Status::Of(Status::Code::kAlreadyExists, fmt::format("the id {:?} is in use", name));
  }

  Group real = std::move(groups_.extract(offered).mapped());
  real.handle = *handle;
  real.made_of = std::exchange(real.info.machine_type, {});
  real.info.name = name;
  if (name != offered) real.info.created_from = offered;
  // Its nodes may arrive before the next refresh, and must be known as its own.
  Result<Labels> selector = real.handle->NodeSelector();
  if (selector.ok()) {
    real.info.node_selector = *std::move(selector);
    for (const auto& [key, value] : real.info.node_selector)
      real.info.fresh.node.labels[key] = value;
  }
  return &groups_.emplace(name, std::move(real)).first->second;
}

Status Scaler::Impl::Fail(Group& group, const Status& status) {
  backoff_.Fail(group.info.name, options_.clock->Now());
  Record(group.info.name, Event::Type::kWarning, "FailedToScaleUpGroup", status.ToString());
  return status;
}

Status Scaler::Impl::Publish() {
  const Clock::Time now = options_.clock->Now();
  ChangeBatch batch;
  batch.reserve(1 + groups_.size() + published_.size());
  batch.emplace_back(scaling_);
  std::set<std::string> names;
  for (auto& [name, group] : groups_) {
    group.info.backing_off = backoff_.Until(name, now).has_value();
    auto& info = std::get<NodeGroupInfo>(batch.emplace_back(group.info));
    // It would jump to its maximum, whatever a plan had checked against the limits.
    if (group.options.zero_or_max && !scaling_.maximums.empty()) {
      info.max_size = std::clamp(info.target_size, info.min_size, info.max_size);
    }
    names.insert(name);
  }
  for (const std::string& name : published_) {
    if (names.contains(name)) continue;
    batch.emplace_back(
        Deletion{.kind = Deletion::Kind::kNodeGroup, .cluster = options_.cluster, .name = name});
  }
  Status status = cache_.Apply(batch);
  if (status.ok()) published_ = std::move(names);
  return status;
}

void Scaler::Impl::Record(const std::string& group, Event::Type type, const std::string& reason,
                          std::string message) const {
  if (options_.events == nullptr) return;
  options_.events->Record(
      {.object = {.api_version = "placement/v1", .kind = "NodeGroup", .name = group},
       .cluster = options_.cluster,
       .type = type,
       .reason = reason,
       .action = reason.starts_with("ScaleDown") ? "ScaleDown" : "ScaleUp",
       .message = std::move(message)});
}

}  // namespace placement
