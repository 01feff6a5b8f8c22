#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "src/karmada/feed/source.hpp"

namespace placement::kube {

// Cluster API's objects from every server, and the node groups that they make.
class GroupBook {
 public:
  struct Key {
    std::string server;  // A member's name, or empty for the control plane.
    std::string path;    // Of the collection.
    ObjectKey object;

    bool operator<(const Key& other) const {
      return std::tie(server, path, object) < std::tie(other.server, other.path, other.object);
    }
  };
  struct Entry {
    std::string json;     // Trimmed, so that a change of status is none.
    std::string cluster;  // The one that it names, if any.
    std::string slot;     // Two objects of a cluster with the same one cannot both count.
  };

  explicit GroupBook(FeedContext& context) : context_(context) {}

  // A cluster's groups are published from Open on. Close forgets all that its server has told.
  void Open(const std::string& cluster);
  void Close(const std::string& cluster);

  void Put(const Key& key, Entry entry);
  void Remove(const Key& key);
  void RemoveAll(const std::string& server, const std::string& path);

  void PutNode(const Node& node);
  void RemoveNode(const std::string& cluster, const std::string& name);
  void ForgetNodes(const std::string& cluster);

  // What brings the cache up to date.
  [[nodiscard]] ChangeBatch TakeChanges();
  // Of each object that names no Cluster of the fleet, once. Call it while nothing is loading.
  void WarnOfStrays(const std::function<bool(const std::string& cluster)>& is_known);
  void Save(const SaveLine& save) const;

 private:
  // A group that has fewer nodes than its target.
  struct Wait {
    std::size_t nodes = 0;
    TaskQueue::Clock::time_point overdue;
  };
  struct State {
    std::map<std::string, Wait> waits;  // By group.
    bool open = false;
    bool sees_nodes = false;  // Its nodes have been listed.
    std::string alias;        // Its name in Cluster API, as its nodes give it.
    std::map<std::string, Node> machines;
    std::set<std::string> published;
    std::set<std::string> notes;  // Those that have been told, and still hold.
  };

  [[nodiscard]] const std::string& OwnerOf(const Key& key, const Entry& entry) const;
  [[nodiscard]] std::vector<const Entry*> EntriesOf(const std::string& cluster,
                                                    std::vector<std::string>& notes) const;
  void Rebuild(const std::string& cluster, State& state, ChangeBatch& changes);
  [[nodiscard]] bool IsStuck(const NodeGroupInfo& group, State& state);

  FeedContext& context_;
  std::map<Key, Entry> entries_;
  std::map<std::string, State> clusters_;
  std::set<std::string> changed_;
  bool owners_changed_ = false;   // Since WarnOfStrays.
  std::set<std::string> strays_;  // The warnings that have been told, and still hold.
};

}  // namespace placement::kube
