#include "src/karmada/feed/binding_book.hpp"

#include <fmt/format.h>

#include "placement/document.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/placement.hpp"
#include "src/formats/kinds/pod_groups.hpp"
#include "src/formats/kinds/trim.hpp"

namespace placement::kube {

namespace {

Deletion DeletionOfWorkload(const ObjectRef& workload) {
  const io::StoredWorkload key = io::StoredWorkload::Of(workload);
  return {io::StoredWorkload::kKind, "", key.namespace_name, key.name};
}

}  // namespace

BindingBook::BindingBook(FeedContext& context, const Snapshot& start)
    : context_(context),
      interpreter_(start, {}),
      kinds_(context, fetcher_, std::bind_front(&BindingBook::HearOfKind, this)) {
  fetcher_.StartLoop();
}

Source::Handlers BindingBook::Handle() {
  const auto decode = [this](const Item& item, const ObjectKey& key) {
    return Task(
        [this, key, binding = DecodeEntry(item)]() mutable { Put(key, std::move(binding)); });
  };
  // It stops counting, but nobody is told that it was deleted.
  const auto salvage = [this](const Item& item, const ObjectKey& key, const Status& why) {
    const Binding binding{.ref = {std::string(item.object.api_version()),
                                  std::string(item.object.kind()), key.first, key.second},
                          .json = std::string(item.json),
                          .error = why,
                          .warned = true};
    return Task([this, key, binding] { Put(key, binding); });
  };
  return {.decode = decode,
          .remove = [this](const ObjectKey& key) { Remove(key); },
          .salvage = salvage};
}

BindingBook::Binding BindingBook::DecodeEntry(const Item& item) {
  io::Tree tree;
  const io::Object object = Detach(item.object, tree);
  Binding binding{.ref = {std::string(object.api_version()), std::string(object.kind()),
                          object.metadata()["namespace"].String(), object.Name()},
                  .json = std::string(item.json)};
  try {
    binding.workload_version = VersionIn(object.spec()["resource"]);
    binding.policy = PolicyBook::PolicyOf(object);
    binding.own_rules = object.metadata()["annotations"][io::kRulesAnnotation].String();
    binding.draft = io::DecodeBinding(object);
  } catch (const io::InputError& error) {
    binding.error = error.status();
  }
  return binding;
}

BindingBook::SharedTemplate BindingBook::DecodeTemplate(const io::Object& object) {
  io::Workload workload = io::Workload::Of(object);
  const std::size_t hash = io::HashOf(io::Value(*workload.manifest));
  return std::make_shared<const Template>(
      Template{std::move(workload), hash, VersionIn(object.metadata())});
}

BindingBook::SharedTemplate BindingBook::Unread(std::string problem) {
  return std::make_shared<const Template>(Template{{.problem = std::move(problem)}});
}

BindingBook::WorkloadKey BindingBook::WorkloadOf(const Binding& binding) {
  const ObjectRef& ref = binding.draft.request.workload;
  return {binding.kind, {ref.namespace_name, ref.name}};
}

std::string BindingBook::Trimmed(const Binding& binding, const Labels& added) {
  thread_local io::JsonParser parser;
  // An item of a list may lack its type.
  const io::ListType type{binding.ref.api_version, binding.ref.kind + "List"};
  return io::Trim(io::Object(parser.Parse(binding.json, 1), type), added);
}

// The binding is read again as if the policy's annotation were its own.
void BindingBook::FollowPolicy(Binding& binding) const {
  if (!binding.policy || !binding.error.ok()) return;
  const std::string& name = binding.policy->second;
  const std::string_view rules = policies_.RulesOf(*binding.policy);
  if (!binding.own_rules.empty()) {
    if (rules.empty() || rules == binding.own_rules) return;
    binding.policy_warning = fmt::format(
        "the binding's own annotation {} is used in place of the one on its policy {:?}",
        io::kRulesAnnotation, name);
    return;
  }
  if (const std::string_view doubt = policies_.DoubtOf(*binding.policy); !doubt.empty()) {
    binding.policy_warning = fmt::format(
        "if there is an annotation {} on the binding's policy {:?}, it may have been missed: {}",
        io::kRulesAnnotation, name, doubt);
  }
  if (rules.empty()) return;
  binding.policy_rules = rules;
  try {
    thread_local io::JsonParser parser;
    binding.draft = io::DecodeBinding(io::Object(parser.Parse(
        Trimmed(binding, {{std::string(io::kRulesAnnotation), binding.policy_rules}}), 1)));
  } catch (const io::InputError& error) {
    binding.draft = {};
    binding.error = error.status().In(fmt::format("its policy {:?}", name));
  }
}

void BindingBook::HearOfPolicies() {
  const PolicyBook::News news = policies_.TakeNews();
  if (news.empty()) return;
  io::JsonParser parser;
  for (const auto& [key, binding] : bindings_) {
    if (!binding.policy || !news.Concerns(*binding.policy)) continue;
    const io::ListType type{binding.ref.api_version, binding.ref.kind + "List"};
    Put(key, DecodeEntry({io::Object(parser.Parse(binding.json, 1), type), binding.json}));
  }
}

void BindingBook::Put(const ObjectKey& key, Binding binding) {
  FollowPolicy(binding);
  binding.kind = &kinds_.Of(binding.draft.request.workload);
  Binding& kept = bindings_[key];
  if (kept.draft.request.workload != binding.draft.request.workload) {
    Unlink(key, kept);
  } else if (kept.workload_version == binding.workload_version) {
    binding.asked = kept.asked;
    binding.answer = kept.answer;
  } else {
    waiting_.erase(key);
  }
  binding.cached = std::move(kept.cached);
  kept = std::move(binding);
  named_by_.emplace(WorkloadOf(kept), key);
  unsettled_.insert(key);
}

void BindingBook::Remove(const ObjectKey& key) {
  auto removed = bindings_.extract(key);
  if (!removed) return;
  Unlink(key, removed.mapped());
  unsettled_.erase(key);
  announcements_.push_back({.key = key, .ref = removed.mapped().ref, .deleted = true});
}

void BindingBook::Unlink(const ObjectKey& key, Binding& binding) {
  const WorkloadKey workload = WorkloadOf(binding);
  named_by_.erase({workload, key});
  waiting_.erase(key);
  if (!binding.cached) return;
  context_.changes.emplace_back(BindingDeletion{*binding.cached});
  context_.changes.emplace_back(DeletionOfWorkload(*binding.cached));
  binding.cached.reset();
  // The cache has one binding for each workload, which may have been another's.
  for (auto it = named_by_.lower_bound({workload, {}});
       it != named_by_.end() && it->first == workload; ++it) {
    bindings_.at(it->second).is_news = true;
    unsettled_.insert(it->second);
  }
}

void BindingBook::SetKnown(const LoadedFleet& known) {
  const PriorityClasses& was = known_.priority_classes;
  const PriorityClasses& is = known.priority_classes;
  if (was.values != is.values || was.global_default != is.global_default ||
      was.never_preempting != is.never_preempting) {
    interpreter_.SetPriorityClasses(is);
    JoinAllAgain();
  }
  const auto outline = [](const auto& each) {
    return std::tie(each.first, each.second.min_member, each.second.timeout_seconds);
  };
  if (!std::ranges::equal(known_.pod_groups, known.pod_groups, {}, outline, outline)) {
    for (auto& [key, binding] : bindings_) {
      if (!binding.names_pod_group) continue;
      binding.is_news = true;
      unsettled_.insert(key);
    }
  }
  known_ = known;
}

void BindingBook::HearOfRule(const Change& change) {
  interpreter_.Apply(change);
  rules_changed_ = true;
}

void BindingBook::SetDoubtOfRules(const std::string& problem) {
  if (std::exchange(doubt_of_rules_, problem) != problem) JoinAllAgain();
}

void BindingBook::HearOfKind(const WorkloadKind& kind) {
  for (const auto& [workload, key] : named_by_) {
    if (workload.first != &kind) continue;
    // The watch now has the better word on why a workload cannot be had.
    SharedTemplate& answer = bindings_.at(key).answer;
    if (answer && answer->workload.manifest == nullptr) answer = nullptr;
    unsettled_.insert(key);
  }
}

void BindingBook::JoinAllAgain() {
  for (auto& [key, binding] : bindings_) {
    binding.is_news = true;
    unsettled_.insert(key);
  }
}

const Source& BindingBook::SourceOf(const WorkloadKind& kind) {
  if (const auto found = sources_.find(&kind); found != sources_.end()) return found->second;
  const auto decode = [this, &kind](const Item& item, const ObjectKey& key) {
    return Task([this, &kind, key, workload = DecodeTemplate(item.object)] {
      SetWorkload({&kind, key}, workload);
    });
  };
  const auto remove = [this, &kind](const ObjectKey& key) { SetWorkload({&kind, key}, nullptr); };
  const auto health_changed = [this, &kind] { HearOfKind(kind); };
  return sources_
      .try_emplace(&kind, context_, context_.options.control_plane, "the control plane",
                   Collection{.path = CollectionPath(kind.api_version, kind.resource)},
                   Source::Handlers{decode, remove, remove, health_changed})
      .first->second;
}

void BindingBook::SetWorkload(const WorkloadKey& key, const SharedTemplate& workload) {
  if (workload == nullptr) {
    workloads_.erase(key);
  } else {
    workloads_[key] = workload;
  }
  for (auto it = named_by_.lower_bound({key, {}}); it != named_by_.end() && it->first == key;
       ++it) {
    Binding& binding = bindings_.at(it->second);
    if (workload == nullptr) {
      binding.asked = true;
      waiting_.erase(it->second);
    }
    if (workload == nullptr || (binding.answer && binding.answer->version <= workload->version))
      binding.answer = nullptr;
    unsettled_.insert(it->second);
  }
}

BindingBook::SharedTemplate BindingBook::Look(const ObjectKey& key, Binding& binding) {
  const WorkloadKey workload = WorkloadOf(binding);
  WorkloadKind& kind = *binding.kind;
  // Other kinds are never read, so the feed needs no right to Secrets and the like.
  if (!binding.error.ok() || !interpreter_.Counts(kind.api_version, kind.kind)) return Unread("");
  kinds_.Discover(kind);
  if (!kind.problem.empty()) return Unread(kind.problem);
  if (kind.resource.empty()) {
    waiting_[key];
    return nullptr;
  }
  const Source& source = SourceOf(*workload.first);
  const auto found = workloads_.find(workload);
  SharedTemplate watched = found != workloads_.end() ? found->second : nullptr;
  if (watched && watched->version >= binding.workload_version && !binding.answer) return watched;

  // Two watches keep no order between them, so the workload's may simply be behind.
  if (source.health() == Source::Health::kLoading) {
    waiting_[key];
    return nullptr;
  }
  if (!source.failed() && !std::exchange(binding.asked, true)) Ask(key, workload);
  if (const auto it = waiting_.find(key); it != waiting_.end() && it->second) return nullptr;
  if (binding.answer && binding.answer->workload.manifest != nullptr) return binding.answer;
  if (watched) return watched;
  if (source.failed()) return Unread(source.problem());
  return binding.answer ? binding.answer : Unread(io::Workload::Missing().problem);
}

void BindingBook::Ask(const ObjectKey& key, const WorkloadKey& workload) {
  const std::weak_ptr<void> wanted = waiting_[key] = std::make_shared<bool>();
  fetcher_.Post([this, key, workload, wanted] {
    if (wanted.expired()) return;
    context_.loop.Post([this, key, wanted, answer = Fetch(workload)] {
      if (wanted.expired()) return;
      waiting_.erase(key);
      bindings_.at(key).answer = answer;
      unsettled_.insert(key);
    });
  });
}

BindingBook::SharedTemplate BindingBook::Fetch(const WorkloadKey& workload) const {
  constexpr int kNotFound = 404;
  const auto& [kind, key] = workload;
  const Result<Response> response = context_.options.control_plane->Send(
      {.path = CollectionPath(kind->api_version, kind->resource, key.first) + "/" +
               PathSegment(key.second),
       .timeout = std::chrono::seconds(5)},
      fetcher_.stop_token());
  if (!response.ok()) return Unread(response.status().ToString());
  if (response->status == kNotFound) return nullptr;
  if (!response->ok()) return Unread(response->Problem());
  try {
    io::JsonParser parser;
    return DecodeTemplate(io::Object(parser.Parse(response->body, 1)));
  } catch (const io::InputError& error) {
    return Unread(error.status().ToString());
  }
}

Request BindingBook::Joined(const Binding& binding, const io::Workload& workload) const {
  io::DraftRequest draft = binding.draft;
  interpreter_.Join(workload, draft);
  Request& request = draft.request;
  if (!binding.policy_warning.empty()) request.warnings.push_back(binding.policy_warning);
  if (!doubt_of_rules_.empty() && request.IsWorkload())
    request.missing_facts.push_back(
        {.what = "overrides", .message = "the control plane: " + doubt_of_rules_});
  return std::move(request);
}

void BindingBook::Store(Binding& binding, Request request) {
  const io::Workload& workload = binding.joined->workload;
  if (workload.manifest != nullptr) {
    context_.changes.emplace_back(io::StoredWorkload::Of(request.workload, workload));
  } else if (binding.cached && !workload.problem.empty()) {
    context_.changes.emplace_back(DeletionOfWorkload(request.workload));
  }
  binding.cached = request.workload;
  binding.labels = request.labels;
  binding.rules_revision = interpreter_.RevisionFor(request.workload, request.labels);
  binding.names_pod_group = request.pod && request.pod->labels.contains(PodGroup::kLabel);
  io::WarnOfPodGroup(request);
  context_.changes.emplace_back(std::move(request));
}

void BindingBook::Settle() {
  if (policies_.loading()) return;
  HearOfPolicies();
  if (std::exchange(rules_changed_, false)) {
    for (auto& [key, binding] : bindings_) {
      if (interpreter_.RevisionFor(binding.draft.request.workload, binding.labels) ==
          binding.rules_revision)
        continue;
      binding.is_news = true;
      unsettled_.insert(key);
    }
  }
  for (const ObjectKey& key : std::exchange(unsettled_, {})) {
    Binding& binding = bindings_.at(key);
    SharedTemplate found = Look(key, binding);
    if (found == nullptr) continue;
    waiting_.erase(key);
    const SharedTemplate before = std::exchange(binding.joined, found);
    if (!std::exchange(binding.is_news, false) && before->hash == found->hash &&
        before->workload.problem == found->workload.problem) {
      continue;
    }
    Announcement& news = announcements_.emplace_back(Announcement{key, binding.ref});
    if (!binding.error.ok()) {
      const Status why = binding.error.In(io::Describe(binding.ref));
      if (!binding.warned) context_.Warn("the control plane: passed over " + why.ToString());
      continue;
    }
    Request request = Joined(binding, found->workload);
    if (context_.options.on_binding) {
      Request& told = news.request.emplace(request);
      if (!io::JoinPodGroup(known_.pod_groups, told).ok()) io::WarnOfPodGroup(told);
    }
    Store(binding, std::move(request));
  }
}

void BindingBook::Announce() {
  for (const Announcement& news : std::exchange(announcements_, {})) {
    if (!context_.options.on_binding) continue;
    BindingUpdate update{.binding = news.ref, .request = news.request ? &*news.request : nullptr};
    if (!news.deleted) {
      const Binding& binding = bindings_.at(news.key);
      update.json = binding.json;
      update.error = binding.error;
      update.policy_rules = binding.policy_rules;
    }
    context_.options.on_binding(update);
  }
}

}  // namespace placement::kube
