#include "cache/binding_table.hpp"

#include <map>

namespace placement::detail {
namespace {

using Group = FleetView::Group;

// Empty if the request is in no such group.
std::string GroupKey(const Request& request, Group group) {
  const bool together = group == Group::kAffinity;
  const std::string& name = together ? request.affinity_group : request.anti_affinity_group;
  if (name.empty()) return {};
  return (together ? '+' : '-') + request.workload.namespace_name + '\0' + name;
}

}  // namespace

std::string WorkloadKey(const ObjectRef& workload) {
  std::string key;
  key.reserve(workload.kind.size() + workload.namespace_name.size() + workload.name.size() + 2);
  key.append(workload.kind).append(1, '\0').append(workload.namespace_name).append(1, '\0');
  return key += workload.name;
}

ObjectRef WorkloadOf(std::string_view key) {
  const std::size_t first = key.find('\0');
  const std::size_t second = key.find('\0', first + 1);
  return {.kind = std::string(key.substr(0, first)),
          .namespace_name = std::string(key.substr(first + 1, second - first - 1)),
          .name = std::string(key.substr(second + 1))};
}

std::vector<Cow<Request>> BindingTable::All() const {
  std::map<std::string_view, Cow<Request>> sorted;
  all_.ForEach(
      [&](const std::string& key, const Cow<Request>& binding) { sorted.emplace(key, binding); });
  std::vector<Cow<Request>> all;
  all.reserve(sorted.size());
  for (auto& entry : sorted) all.push_back(std::move(entry.second));
  return all;
}

Cow<Request> BindingTable::Find(const ObjectRef& workload) const {
  const Cow<Request>* found = all_.Find(WorkloadKey(workload));
  return found != nullptr ? *found : Cow<Request>();
}

void BindingTable::Set(const ObjectRef& workload, const Cow<Request>& binding) {
  const std::string key = WorkloadKey(workload);
  const Cow<Request> before = Find(workload);
  for (const Group group : {Group::kAffinity, Group::kAntiAffinity}) {
    if (const std::string left = GroupKey(before.OrDefault(), group); !left.empty()) {
      ByWorkload& members = groups_.Write(left);
      members.Erase(key);
      if (members.empty()) groups_.Erase(left);
    }
    if (const std::string joined = GroupKey(binding.OrDefault(), group); !joined.empty()) {
      groups_.Write(joined).Write(key) = binding;
    }
  }
  if (binding) {
    all_.Write(key) = binding;
  } else {
    all_.Erase(key);
  }
}

void BindingTable::ForEachInGroup(const Request& request, Group group,
                                  const std::function<void(const Request&)>& visit) const {
  const ByWorkload* members = groups_.Find(GroupKey(request, group));
  if (members == nullptr) return;
  const std::string own = WorkloadKey(request.workload);
  members->ForEach([&](const std::string& key, const Cow<Request>& binding) {
    if (key != own) visit(*binding);
  });
}

}  // namespace placement::detail
