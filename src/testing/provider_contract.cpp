#include "placement/testing/provider_contract.hpp"

#include <algorithm>
#include <chrono>
#include <set>
#include <stdexcept>
#include <utility>

// A macro, so that a broken rule can quote the condition.
#define EXPECT(...) Expect(__VA_ARGS__, #__VA_ARGS__)  // NOLINT(*-macro-usage)

namespace placement::testing {
namespace {

using Subject = ProviderUnderTest;
using NodeNameList = std::vector<std::string>;
using Rules = std::vector<std::pair<const char*, void (*)(const Subject&, NodeGroup&)>>;

void Expect(bool holds, const char* condition) {
  if (!holds) throw std::runtime_error(std::string("expected ") + condition);
}

bool Lacks(const Status& status) { return status.code() == Status::Code::kNotImplemented; }
bool Refused(const Status& status) { return status.code() == Status::Code::kInvalid; }
// For an optional operation.
bool RefusedOrLacked(const Status& status) { return Refused(status) || Lacks(status); }

template <typename T>
T Must(Result<T> result) {
  if (!result.ok()) throw std::runtime_error("a call failed: " + result.status().ToString());
  return *std::move(result);
}

// Null if it is not listed.
std::shared_ptr<NodeGroup> FindGroup(CloudProvider& provider, const std::string& id) {
  EXPECT(provider.Refresh().ok());
  for (const std::shared_ptr<NodeGroup>& group : Must(provider.NodeGroups())) {
    if (group->Id() == id) return group;
  }
  return nullptr;
}

std::vector<std::string> NodeNames(const NodeGroup& group) {
  std::vector<std::string> names;
  for (const Instance& instance : Must(group.Nodes())) {
    if (!instance.node_name.empty()) names.push_back(instance.node_name);
  }
  return names;
}

void AddSizeRules(Rules& rules) {
  rules.emplace_back("an increase raises the target at once, and nodes follow",
                     [](const Subject& subject, NodeGroup& group) {
                       EXPECT(group.IncreaseSize(3).ok());
                       EXPECT(Must(group.TargetSize()) == 5);
                       subject.settle();
                       std::set<std::string> ids;
                       for (const Instance& instance : Must(group.Nodes())) ids.insert(instance.id);
                       EXPECT(ids.size() == 5);
                       EXPECT(NodeNames(group).size() == 5);
                     });
  rules.emplace_back("an increase must be positive and stay within the maximum",
                     [](const Subject& /*subject*/, NodeGroup& group) {
                       for (const std::int32_t delta : {0, -1, 4, INT32_MAX}) {
                         EXPECT(Refused(group.IncreaseSize(delta)));
                         EXPECT(RefusedOrLacked(group.AtomicIncreaseSize(delta)));
                       }
                       EXPECT(Must(group.TargetSize()) == 2);
                     });
  rules.emplace_back("an atomic increase gets all or changes nothing",
                     [](const Subject& subject, NodeGroup& group) {
                       const Status status = group.AtomicIncreaseSize(2);
                       EXPECT(!Refused(status));
                       subject.settle();
                       EXPECT(NodeNames(group).size() == (status.ok() ? 4 : 2));
                     });
  rules.emplace_back("a decrease must be negative, and never deletes a machine",
                     [](const Subject& /*subject*/, NodeGroup& group) {
                       for (const std::int32_t delta : {0, 1, -1, INT32_MIN}) {
                         EXPECT(Refused(group.DecreaseTargetSize(delta)));
                       }
                       EXPECT(Must(group.TargetSize()) == 2);
                     });
  rules.emplace_back("an order without an instance can be withdrawn",
                     [](const Subject& subject, NodeGroup& group) {
                       EXPECT(group.IncreaseSize(1).ok());
                       const bool unfilled = Must(group.Nodes()).size() == 2;
                       EXPECT(group.DecreaseTargetSize(-1).ok() == unfilled);
                       subject.settle();
                       EXPECT(NodeNames(group).size() == (unfilled ? 2 : 3));
                     });
}

void AddDeletionRules(Rules& rules) {
  rules.emplace_back("deleting a node lowers the target once", [](const Subject& subject,
                                                                  NodeGroup& group) {
    const NodeNameList nodes = NodeNames(group);
    EXPECT(group.IncreaseSize(2).ok());
    EXPECT(group.DeleteNodes(NodeNameList{nodes[0], nodes[0]}).ok());
    EXPECT(Must(group.TargetSize()) == 3);
    static_cast<void>(group.DeleteNodes(NodeNameList{nodes[0]}));  // Refused if it is gone already.
    EXPECT(Must(group.TargetSize()) == 3);
    subject.settle();
    EXPECT(std::ranges::count(NodeNames(group), nodes[0]) == 0);
    const Result<bool> there = subject.provider->HasInstance({.name = nodes[0]});
    EXPECT(Lacks(there.status()) || !Must(there));
  });
  rules.emplace_back("a machine can be deleted by its instance's id",
                     [](const Subject& /*subject*/, NodeGroup& group) {
                       EXPECT(group.DeleteNodes(NodeNameList{Must(group.Nodes()).front().id}).ok());
                       EXPECT(Must(group.TargetSize()) == 1);
                     });
  rules.emplace_back(
      "a stranger or the minimum stops the whole deletion",
      [](const Subject& subject, NodeGroup& group) {
        const NodeNameList nodes = NodeNames(group);
        EXPECT(Refused(group.DeleteNodes(nodes)));
        EXPECT(group.IncreaseSize(2).ok());
        EXPECT(Refused(group.DeleteNodes(NodeNameList{nodes[0], "stranger"})));
        EXPECT(RefusedOrLacked(group.ForceDeleteNodes(NodeNameList{nodes[0], "stranger"})));
        subject.settle();
        EXPECT(NodeNames(group).size() == 4);
      });
  rules.emplace_back("a forced deletion ignores the minimum",
                     [](const Subject& /*subject*/, NodeGroup& group) {
                       const NodeNameList nodes = NodeNames(group);
                       const Status status = group.ForceDeleteNodes(nodes);
                       EXPECT(!Refused(status));
                       EXPECT(Must(group.TargetSize()) == (status.ok() ? 0 : 2));
                     });
}

void AddDescriptionRules(Rules& rules) {
  rules.emplace_back("groups are real, well bounded and uniquely named", [](const Subject& subject,
                                                                            NodeGroup& group) {
    EXPECT(!subject.provider->Name().empty());
    std::set<std::string> ids;
    for (const std::shared_ptr<NodeGroup>& each : Must(subject.provider->NodeGroups())) {
      EXPECT(ids.insert(each->Id()).second);
      EXPECT(each->Exist());
      EXPECT(0 <= each->MinSize());
      EXPECT(each->MinSize() <= each->MaxSize());
      EXPECT(!each->Debug().empty());
    }
    EXPECT(!Refused(group.GetOptions({}).status()));
  });
  rules.emplace_back("a member has its group, and a stranger has none", [](const Subject& subject,
                                                                           NodeGroup& group) {
    const Node member{.name = NodeNames(group).front()};
    const std::shared_ptr<NodeGroup> owner = Must(subject.provider->NodeGroupForNode(member));
    EXPECT(owner != nullptr);
    EXPECT(owner->Id() == group.Id());
    EXPECT(Must(subject.provider->NodeGroupForNode({.name = "stranger"})) == nullptr);
    const Result<bool> there = subject.provider->HasInstance(member);
    EXPECT(Lacks(there.status()) || Must(there));
  });
  rules.emplace_back(
      "the template is valid, matches the selector, and is priced by time",
      [](const Subject& subject, NodeGroup& group) {
        const Result<NodeTemplate> fresh = group.TemplateNodeInfo();
        EXPECT(!Refused(fresh.status()));
        if (!fresh.ok()) return;
        EXPECT(Validate(NodeGroupInfo{.cluster = "any", .name = "any", .fresh = *fresh}).ok());
        const Result<Labels> selector = group.NodeSelector();
        EXPECT(Lacks(selector.status()) ||
               std::ranges::includes(fresh->node.labels, Must(selector)));

        const auto pricing = subject.provider->Pricing();
        if (Lacks(pricing.status())) return;
        const auto price = [&](int hours) {
          return Must(pricing)->NodePrice(fresh->node, {}, Clock::Time(std::chrono::hours(hours)));
        };
        if (Lacks(price(1).status())) return;
        EXPECT(Must(price(1)) >= 0);
        EXPECT(Must(price(2)) >= Must(price(1)));
      });
  rules.emplace_back("a limit that is not named does not bind",
                     [](const Subject& subject, NodeGroup& /*group*/) {
                       const ResourceLimiter limits = Must(subject.provider->GetResourceLimiter());
                       EXPECT(limits.Min("no-such-gpu") == 0);
                       EXPECT(limits.Max("no-such-gpu") == ResourceLimiter::kUnlimited);
                       for (const auto& [name, least] : limits.minimums)
                         EXPECT(least <= limits.Max(name));
                     });
  rules.emplace_back("the GPU label gives a node's type of GPU", [](const Subject& subject,
                                                                    NodeGroup& /*group*/) {
    EXPECT(!subject.provider->GetNodeGpuConfig({.name = "plain"}).has_value());
    for (const std::string& type : subject.provider->GetAvailableGpuTypes()) {
      const auto config =
          subject.provider->GetNodeGpuConfig({.labels = {{subject.provider->GpuLabel(), type}}});
      EXPECT(config.has_value());
      EXPECT(config->label == subject.provider->GpuLabel());
      EXPECT(config->type == type);
    }
  });
}

void AddCreationRules(Rules& rules) {
  rules.emplace_back("a real group is not created again, nor deleted with its nodes",
                     [](const Subject& subject, NodeGroup& group) {
                       const Status again = group.Create().status();
                       EXPECT(Lacks(again) || again.code() == Status::Code::kAlreadyExists);
                       EXPECT(RefusedOrLacked(group.Delete()));
                       EXPECT(FindGroup(*subject.provider, subject.group) != nullptr);
                     });
  rules.emplace_back(
      "an unknown machine type is an illegal configuration",
      [](const Subject& subject, NodeGroup& /*group*/) {
        const Status status =
            subject.provider->NewNodeGroup({.machine_type = "no-such-type"}).status();
        EXPECT(Lacks(status) || status.code() == Status::Code::kIllegalConfiguration);
      });
  rules.emplace_back(
      "a new group is listed only between Create and Delete",
      [](const Subject& subject, NodeGroup& /*group*/) {
        const auto types = subject.provider->GetAvailableMachineTypes();
        if (Lacks(types.status()) || Must(types).empty()) return;
        const std::size_t before = Must(subject.provider->NodeGroups()).size();
        const auto planned = Must(subject.provider->NewNodeGroup(
            {.machine_type = types->front(), .labels = {{"team", "a"}}}));
        EXPECT(!planned->Exist());
        EXPECT(Must(planned->TemplateNodeInfo()).node.labels["team"] == "a");
        EXPECT(Must(subject.provider->NodeGroups()).size() == before);

        const std::shared_ptr<NodeGroup> real = Must(planned->Create());
        EXPECT(real->Exist());
        EXPECT(real->Autoprovisioned());
        EXPECT(FindGroup(*subject.provider, real->Id()) != nullptr);
        EXPECT(real->IncreaseSize(1).ok());
        subject.settle();
        EXPECT(RefusedOrLacked(real->Delete()));
        EXPECT(real->DeleteNodes(NodeNames(*real)).ok());
        subject.settle();
        const Status deleted = real->Delete();
        EXPECT(!Refused(deleted));
        EXPECT((FindGroup(*subject.provider, real->Id()) == nullptr) == deleted.ok());
      });
}

}  // namespace

std::vector<std::string> CheckProviderContract(const std::function<ProviderUnderTest()>& make) {
  Rules rules;
  for (const auto add : {AddSizeRules, AddDeletionRules, AddDescriptionRules, AddCreationRules})
    add(rules);
  std::vector<std::string> broken;
  for (const auto& [name, check] : rules) {
    try {
      const Subject subject = make();
      const std::shared_ptr<NodeGroup> group = FindGroup(*subject.provider, subject.group);
      EXPECT(group != nullptr && group->MinSize() == 1 && group->MaxSize() == 5);
      EXPECT(Must(group->TargetSize()) == 2 && NodeNames(*group).size() == 2);
      check(subject, *group);
      EXPECT(subject.provider->Cleanup().ok());
    } catch (const std::exception& error) {
      broken.push_back(std::string(name) + ": " + error.what());
    }
  }
  return broken;
}

}  // namespace placement::testing

#undef EXPECT
