#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "placement/cloud_provider.hpp"
#include "tests/support/catch.hpp"

// What every CloudProvider must do. An optional operation must work or answer kNotImplemented.
namespace placement::contract {

struct Subject {
  std::shared_ptr<CloudProvider> provider;
  // One of its groups, with bounds 1 and 5, a target of 2 and two nodes that run.
  std::string group;
  // Returns once all that was ordered has started and all that was deleted is gone.
  std::function<void()> settle;
};

inline bool Lacks(const Status& status) { return status.code() == Status::Code::kNotImplemented; }
inline bool Refused(const Status& status) { return status.code() == Status::Code::kInvalid; }
// For an optional operation.
inline bool RefusedOrLacked(const Status& status) { return Refused(status) || Lacks(status); }

template <typename T>
T Must(Result<T> result) {
  REQUIRE(result.status().ToString() == "ok");
  return *std::move(result);
}

// Null if it is not listed.
inline std::shared_ptr<NodeGroup> FindGroup(CloudProvider& provider, const std::string& id) {
  REQUIRE(provider.Refresh().ok());
  for (const std::shared_ptr<NodeGroup>& group : Must(provider.NodeGroups())) {
    if (group->Id() == id) return group;
  }
  return nullptr;
}

inline std::vector<std::string> NodeNames(const NodeGroup& group) {
  std::vector<std::string> names;
  for (const Instance& instance : Must(group.Nodes())) {
    if (!instance.node_name.empty()) names.push_back(instance.node_name);
  }
  return names;
}

inline void CheckSizes(const Subject& subject, NodeGroup& group) {
  SECTION("an increase raises the target at once, and nodes follow") {
    REQUIRE(group.IncreaseSize(3).ok());
    CHECK(Must(group.TargetSize()) == 5);
    subject.settle();
    std::set<std::string> ids;
    for (const Instance& instance : Must(group.Nodes())) ids.insert(instance.id);
    CHECK(ids.size() == 5);
    CHECK(NodeNames(group).size() == 5);
  }
  SECTION("an increase must be positive and stay within the maximum") {
    for (const std::int32_t delta : {0, -1, 4, INT32_MAX}) {
      CAPTURE(delta);
      CHECK(Refused(group.IncreaseSize(delta)));
      CHECK(RefusedOrLacked(group.AtomicIncreaseSize(delta)));
    }
    CHECK(Must(group.TargetSize()) == 2);
  }
  SECTION("an atomic increase gets all or changes nothing") {
    const Status status = group.AtomicIncreaseSize(2);
    CHECK_FALSE(Refused(status));
    subject.settle();
    CHECK(NodeNames(group).size() == (status.ok() ? 4 : 2));
  }
  SECTION("a decrease must be negative, and never deletes a machine") {
    for (const std::int32_t delta : {0, 1, -1, INT32_MIN}) {
      CAPTURE(delta);
      CHECK(Refused(group.DecreaseTargetSize(delta)));
    }
    CHECK(Must(group.TargetSize()) == 2);
  }
  SECTION("an order without an instance can be withdrawn") {
    REQUIRE(group.IncreaseSize(1).ok());
    const bool unfilled = Must(group.Nodes()).size() == 2;
    CHECK(group.DecreaseTargetSize(-1).ok() == unfilled);
    subject.settle();
    CHECK(NodeNames(group).size() == (unfilled ? 2 : 3));
  }
}

inline void CheckDeletion(const Subject& subject, NodeGroup& group) {
  using Names = std::vector<std::string>;
  const Names nodes = NodeNames(group);
  REQUIRE(nodes.size() == 2);

  SECTION("deleting a node lowers the target once") {
    REQUIRE(group.IncreaseSize(2).ok());
    REQUIRE(group.DeleteNodes(Names{nodes[0], nodes[0]}).ok());
    CHECK(Must(group.TargetSize()) == 3);
    static_cast<void>(group.DeleteNodes(Names{nodes[0]}));  // Refused if it is gone already.
    CHECK(Must(group.TargetSize()) == 3);
    subject.settle();
    CHECK(std::ranges::count(NodeNames(group), nodes[0]) == 0);
    const Result<bool> there = subject.provider->HasInstance({.name = nodes[0]});
    CHECK((Lacks(there.status()) || !Must(there)));
  }
  SECTION("a machine can be deleted by its instance's id") {
    REQUIRE(group.DeleteNodes(Names{Must(group.Nodes()).front().id}).ok());
    CHECK(Must(group.TargetSize()) == 1);
  }
  SECTION("a stranger or the minimum stops the whole deletion") {
    CHECK(Refused(group.DeleteNodes(nodes)));
    REQUIRE(group.IncreaseSize(2).ok());
    CHECK(Refused(group.DeleteNodes(Names{nodes[0], "stranger"})));
    CHECK(RefusedOrLacked(group.ForceDeleteNodes(Names{nodes[0], "stranger"})));
    subject.settle();
    CHECK(NodeNames(group).size() == 4);
  }
  SECTION("a forced deletion ignores the minimum") {
    const Status status = group.ForceDeleteNodes(nodes);
    CHECK_FALSE(Refused(status));
    CHECK(Must(group.TargetSize()) == (status.ok() ? 0 : 2));
  }
}

inline void CheckDescriptions(CloudProvider& provider, NodeGroup& group) {
  SECTION("groups are real, well bounded and uniquely named") {
    CHECK_FALSE(provider.Name().empty());
    std::set<std::string> ids;
    for (const std::shared_ptr<NodeGroup>& each : Must(provider.NodeGroups())) {
      CHECK(ids.insert(each->Id()).second);
      CHECK(each->Exist());
      CHECK(0 <= each->MinSize());
      CHECK(each->MinSize() <= each->MaxSize());
      CHECK_FALSE(each->Debug().empty());
    }
    CHECK_FALSE(Refused(group.GetOptions({}).status()));
  }
  SECTION("a member has its group, and a stranger has none") {
    const Node member{.name = NodeNames(group).front()};
    const std::shared_ptr<NodeGroup> owner = Must(provider.NodeGroupForNode(member));
    REQUIRE(owner != nullptr);
    CHECK(owner->Id() == group.Id());
    CHECK(Must(provider.NodeGroupForNode({.name = "stranger"})) == nullptr);
    const Result<bool> there = provider.HasInstance(member);
    CHECK((Lacks(there.status()) || Must(there)));
  }
  SECTION("the template is valid, matches the selector, and is priced by time") {
    const Result<NodeTemplate> fresh = group.TemplateNodeInfo();
    REQUIRE_FALSE(Refused(fresh.status()));
    if (!fresh.ok()) return;
    CHECK(Validate(NodeGroupInfo{.cluster = "any", .name = "any", .fresh = *fresh}).ok());
    const Result<Labels> selector = group.NodeSelector();
    CHECK((Lacks(selector.status()) || std::ranges::includes(fresh->node.labels, Must(selector))));

    const auto pricing = provider.Pricing();
    if (Lacks(pricing.status())) return;
    const auto price = [&](int hours) {
      return Must(pricing)->NodePrice(fresh->node, {}, Clock::Time(std::chrono::hours(hours)));
    };
    if (Lacks(price(1).status())) return;
    CHECK(Must(price(1)) >= 0);
    CHECK(Must(price(2)) >= Must(price(1)));
  }
  SECTION("a limit that is not named does not bind") {
    const ResourceLimiter limits = Must(provider.GetResourceLimiter());
    CHECK(limits.Min("no-such-gpu") == 0);
    CHECK(limits.Max("no-such-gpu") == ResourceLimiter::kUnlimited);
    for (const auto& [name, least] : limits.minimums) CHECK(least <= limits.Max(name));
  }
  SECTION("the GPU label gives a node's type of GPU") {
    CHECK_FALSE(provider.GetNodeGpuConfig({.name = "plain"}).has_value());
    for (const std::string& type : provider.GetAvailableGpuTypes()) {
      const auto config = provider.GetNodeGpuConfig({.labels = {{provider.GpuLabel(), type}}});
      REQUIRE(config.has_value());
      CHECK(config->label == provider.GpuLabel());
      CHECK(config->type == type);
    }
  }
}

inline void CheckCreation(const Subject& subject, NodeGroup& group) {
  CloudProvider& provider = *subject.provider;
  SECTION("a real group is not created again, nor deleted with its nodes") {
    const Status again = group.Create().status();
    CHECK((Lacks(again) || again.code() == Status::Code::kAlreadyExists));
    CHECK(RefusedOrLacked(group.Delete()));
    CHECK(FindGroup(provider, subject.group) != nullptr);
  }
  SECTION("an unknown machine type is an illegal configuration") {
    const Status status = provider.NewNodeGroup({.machine_type = "no-such-type"}).status();
    CHECK((Lacks(status) || status.code() == Status::Code::kIllegalConfiguration));
  }
  SECTION("a new group is listed only between Create and Delete") {
    const auto types = provider.GetAvailableMachineTypes();
    if (Lacks(types.status()) || Must(types).empty()) return;
    const std::size_t before = Must(provider.NodeGroups()).size();
    const auto planned =
        Must(provider.NewNodeGroup({.machine_type = types->front(), .labels = {{"team", "a"}}}));
    CHECK_FALSE(planned->Exist());
    CHECK(Must(planned->TemplateNodeInfo()).node.labels["team"] == "a");
    CHECK(Must(provider.NodeGroups()).size() == before);

    const std::shared_ptr<NodeGroup> real = Must(planned->Create());
    CHECK(real->Exist());
    CHECK(real->Autoprovisioned());
    CHECK(FindGroup(provider, real->Id()) != nullptr);
    REQUIRE(real->IncreaseSize(1).ok());
    subject.settle();
    CHECK(RefusedOrLacked(real->Delete()));
    REQUIRE(real->DeleteNodes(NodeNames(*real)).ok());
    subject.settle();
    const Status deleted = real->Delete();
    CHECK_FALSE(Refused(deleted));
    CHECK((FindGroup(provider, real->Id()) == nullptr) == deleted.ok());
  }
}

// Call it in a TEST_CASE. Each section starts from a subject of its own.
inline void CheckProvider(const std::function<Subject()>& make) {
  const Subject subject = make();
  const std::shared_ptr<NodeGroup> group = FindGroup(*subject.provider, subject.group);
  REQUIRE(group != nullptr);
  REQUIRE(group->MinSize() == 1);
  REQUIRE(group->MaxSize() == 5);
  REQUIRE(Must(group->TargetSize()) == 2);

  SECTION("sizes") { CheckSizes(subject, *group); }
  SECTION("deletion") { CheckDeletion(subject, *group); }
  SECTION("descriptions") { CheckDescriptions(*subject.provider, *group); }
  SECTION("creation") { CheckCreation(subject, *group); }
  CHECK(subject.provider->Cleanup().ok());
}

}  // namespace placement::contract
