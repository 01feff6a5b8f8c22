// Making a session, changing its fleet, and the calls that take no room.
#include "src/frontends/session/session.hpp"

#include <fmt/format.h>

#include "placement/io.hpp"
#include "placement/plugin/binding_plugin.hpp"
#include "placement/whatif.hpp"
#include "src/frontends/session/reply.hpp"
#include "src/frontends/session/session_impl.hpp"

namespace placement::frontend {
namespace {

class Approval final : public Permitter {
 public:
  static constexpr const char* kName = "Approval";

  Verdict Permit(const BindContext& context) const override {
    const auto label = context.request.labels.find(kApprovalLabel);
    if (label == context.request.labels.end()) return Verdict::Allow();
    if (label->second == "required") return Verdict::Wait(std::chrono::minutes(15));
    return Verdict::Reject(
        fmt::format("the label {} must be \"required\" or absent", kApprovalLabel));
  }
};

Input AsInput(std::string text, std::string_view cluster = {}) {
  return {"input", std::string(cluster), std::move(text)};
}

Reply ReplyTo(const Result<UpdateReport>& update, bool replaces) {
  if (!update.ok()) return Refusal(update.status());
  return {.json = JsonObject([&](ReplyWriter& out) {
            out.Key("snapshot").Write(static_cast<std::int64_t>(update->snapshot));
            out.Key("objects").Write(static_cast<std::int64_t>(update->objects));
            if (replaces) out.Key("deleted").Write(static_cast<std::int64_t>(update->deleted));
            out.Optional("notes", update->notes);
          })};
}

}  // namespace

Result<RightsizeOptions> OptionsOf(const RightsizeCall& call) {
  RightsizeOptions options{std::nullopt, call.local, call.max_moves, call.deadline};
  if (call.survive.empty()) return options;
  const Result<Loss::Field> field = ParseLossField(call.survive);
  if (!field.ok()) return field.status().Under("survive");
  options.survive = *field;
  return options;
}

Result<WhatIfOptions> OptionsOf(const WhatIfCall& call, int threads) {
  WhatIfOptions options{
      .rebalance = call.rebalance,
      .max_moves = call.max_moves,
      .decide = {.deadline = call.deadline, .strict = call.strict, .fixes = call.fixes},
      .each_nodes = call.each_nodes,
      .local_namespaces = call.local};
  for (const std::string& text : call.lose_nodes) {
    const Result<LabelSelector> selector = ParseLabelSelector(text);
    if (!selector.ok()) return selector.status();
    options.lose_nodes.push_back(*selector);
  }
  for (const std::string& text : call.lose) {
    const Result<Loss> loss = ParseLoss(text);
    if (!loss.ok()) return loss.status();
    options.lose.push_back(*loss);
  }
  if (!call.each.empty()) {
    const Result<Loss::Field> field = ParseLossField(call.each);
    if (!field.ok()) return field.status();
    options.each = *field;
  }
  if (call.compare_profile.empty()) return options;
  if (call.compare_profile != "karmada")
    return Status::Invalid(
        "", fmt::format("cannot compare with {:?}; use karmada", call.compare_profile));
  const Result<Engine> other = Engine::Create({.profile = KarmadaProfile(), .threads = threads});
  if (!other.ok()) return other.status();
  options.compare_with = *other;
  return options;
}

Session::Session(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Session::~Session() = default;

Result<std::unique_ptr<Session>> Session::Create(const SessionOptions& options) {
  auto impl = std::make_unique<Impl>(options);
  SchedulerOptions made{.engine = options.configuration.engine_options(options.threads),
                        .clock = options.clock,
                        .reserved_for = options.reserved_for,
                        .confirmed_for = options.confirmed_for,
                        .on_verdict = std::bind_front(&TicketBook::Update, &impl->tickets),
                        .wake = std::bind_front(&Ticker::Wake, &impl->ticker)};
  const Result<Engine> what_if_engine = Engine::Create(made.engine);
  if (!what_if_engine.ok()) return what_if_engine.status();
  impl->what_if_engine = *what_if_engine;
  made.engine.registry.node[Approval::kName] = FactoryOf<Approval>();
  made.engine.profile.permitters.emplace_back(Approval::kName);
  Result<std::unique_ptr<Scheduler>> scheduler = Scheduler::Create(std::move(made));
  if (!scheduler.ok()) return scheduler.status();
  impl->scheduler = *std::move(scheduler);
  impl->updater.emplace(impl->scheduler->cache());
  impl->ticker.Start(std::bind_front(&Impl::Tick, impl.get()));
  return std::unique_ptr<Session>(new Session(std::move(impl)));
}

Scheduler& Session::scheduler() { return *impl_->scheduler; }

void Session::Adopt(LoadedFleet fleet) { impl_->updater->SetLoaded(std::move(fleet)); }

Reply Session::Apply(std::string text, std::string_view cluster) {
  return ReplyTo(impl_->updater->Apply(AsInput(std::move(text), cluster)), false);
}

Reply Session::Delete(std::string text, std::string_view cluster) {
  return ReplyTo(impl_->updater->Delete(AsInput(std::move(text), cluster)), false);
}

Reply Session::Replace(std::string text, std::string_view cluster, std::string_view kind) {
  return ReplyTo(impl_->updater->Replace(kind, AsInput(std::move(text), cluster)), true);
}

Reply Session::DescribeFleet() const {
  const Snapshot snapshot = impl_->scheduler->cache().GetSnapshot();
  std::size_t nodes = 0;
  for (const ClusterInfo& cluster : snapshot.Clusters()) nodes += cluster.node_count();
  return {.json = fmt::format(R"({{"snapshot":{},"clusters":{},"nodes":{}}})", snapshot.version(),
                              snapshot.cluster_count(), nodes)};
}

Result<LoadedRequests> Session::Impl::Read(std::string text, const Snapshot& snapshot,
                                           bool amending) const {
  const std::shared_ptr<const LoadedFleet> fleet = updater->loaded();
  std::vector<Input> inputs;
  inputs.push_back(AsInput(std::move(text)));
  Result<LoadedRequests> loaded =
      ReadRequests(inputs, {.fleet = snapshot,
                            .priority_classes = fleet->priority_classes,
                            .scheduler_name = options.configuration.scheduler_name,
                            .threads = 1,
                            .pod_groups = fleet->pod_groups,
                            .amend_bindings = amending});
  if (!loaded.ok()) return loaded;
  if (const Status status = CheckRequests(scheduler->engine(), *loaded); !status.ok())
    return status;
  return loaded;
}

Reply Session::Impl::ReadCall(std::string text, const CallOptions& call,
                              LoadedRequests& loaded) const {
  constexpr int kMostAlternatives = 1'000'000;
  if (call.decide.top < 0 || call.decide.top > kMostAlternatives)
    return Refusal(Status::Invalid("top", fmt::format("must be from 0 to {}", kMostAlternatives)));
  Result<LoadedRequests> read = Read(std::move(text), scheduler->cache().GetSnapshot(), false);
  if (!read.ok()) return Refusal(read.status());
  const std::size_t count = read->requests.size();
  if (count == 0 && !call.batch)
    return Refusal(
        Status::Invalid("input", "it holds nothing to place; give a workload or a request"));
  if (count > 1 && !call.batch)
    return Refusal(Status::Invalid(
        "input", fmt::format("it holds {} requests; give one, or make a batch call", count)));
  if (count > options.max_batch) {
    return Reply::Error(Reply::Code::kTooLarge,
                        fmt::format("the batch has {} requests, and the limit is {}; split it",
                                    count, options.max_batch));
  }
  loaded = *std::move(read);
  return {};
}

Reply Session::Decide(std::string text, const CallOptions& options) const {
  if (options.gang)
    return Refusal(Status::Invalid(
        "gang", "applies only when reserving; to decide a gang without reserving, use a PodGroup"));
  if (options.together && options.independent)
    return Refusal(
        Status::Invalid("together", "cannot be combined with independent; give one of the two"));
  LoadedRequests loaded;
  if (Reply refusal = impl_->ReadCall(std::move(text), options, loaded); !refusal.ok())
    return refusal;
  Scheduler& scheduler = *impl_->scheduler;
  std::vector<Decision> decisions;
  if (loaded.requests.size() == 1 && !loaded.requests.front().pod_group && !options.together) {
    decisions.push_back(scheduler.Decide(loaded.requests.front(), options.decide));
  } else {
    decisions = scheduler.engine()
                    .Run(scheduler.cache().GetSnapshot(), loaded.requests,
                         {options.decide, options.independent, options.together})
                    .decisions;
  }
  Answers answers;
  for (const Decision& decision : decisions) answers.Add(decision, ToJson(decision));
  return std::move(answers).Finish(options.batch, loaded.notes);
}

Reply Session::CountCapacity(std::string text, const CallOptions& options) const {
  LoadedRequests loaded;
  if (Reply refusal = impl_->ReadCall(std::move(text), {.batch = true}, loaded); !refusal.ok())
    return refusal;
  const Result<std::vector<Capacity>> capacities =
      placement::CountCapacity(*impl_->what_if_engine, impl_->scheduler->cache().GetSnapshot(),
                               loaded.requests, {options.together, options.decide.deadline});
  if (!capacities.ok()) return Refusal(capacities.status());
  return {.json = JsonObject([&](ReplyWriter& out) {
            out.Key("capacities").Array([&] {
              for (const Capacity& each : *capacities) out.Raw(ToJson(each));
            });
            out.Optional("notes", loaded.notes);
          })};
}

Reply Session::Rightsize(const RightsizeCall& call) const {
  const Result<RightsizeOptions> options = OptionsOf(call);
  if (!options.ok()) return Refusal(options.status());
  const Result<RightsizePlan> plan = placement::Rightsize(
      *impl_->what_if_engine, impl_->scheduler->cache().GetSnapshot(), *options);
  return plan.ok() ? Reply{.json = ToJson(*plan)} : Refusal(plan.status());
}

Reply Session::WhatIf(std::string changes, const WhatIfCall& call,
                      const std::function<bool()>& go_on) const {
  Result<WhatIfOptions> options = OptionsOf(call, impl_->options.threads);
  if (!options.ok()) return Refusal(options.status());
  const Snapshot snapshot = impl_->scheduler->cache().GetSnapshot();
  std::vector<std::string> notes;
  if (!changes.empty()) {
    Result<LoadedRequests> loaded = impl_->Read(std::move(changes), snapshot, true);
    if (!loaded.ok()) return Refusal(loaded.status());
    if (loaded->requests.empty())
      return Refusal(Status::Invalid(
          "input", "it changes nothing; give a workload, or a policy that selects a binding"));
    options->changes = std::move(loaded->requests);
    notes = std::move(loaded->notes);
  }
  if (go_on)
    options->progress = [&](std::size_t /*done*/, std::size_t /*total*/) { return go_on(); };
  const Result<WhatIfResult> result = placement::WhatIf(*impl_->what_if_engine, snapshot, *options);
  if (!result.ok()) return Refusal(result.status());
  notes.insert(notes.end(), result->notes.begin(), result->notes.end());
  return {.json = JsonObject([&](ReplyWriter& out) {
            out.Key("fits").Raw(result->fits() ? "true" : "false");
            out.Key("bindings").Array([&] {
              for (const BindingOutcome& each : result->main.bindings) out.Raw(ToJson(each));
              for (const Scenario& scenario : result->each) {
                for (const BindingOutcome& each : scenario.bindings)
                  out.Raw(ToJson(each, scenario.lost));
              }
            });
            out.Key("scenarios").Array([&] {
              out.Raw(ToJson(result->main));
              for (const Scenario& each : result->each) out.Raw(ToJson(each));
            });
            out.Optional("notes", notes);
          })};
}

}  // namespace placement::frontend
