#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "src/karmada/feed/group_book.hpp"
#include "src/karmada/feed/source.hpp"

namespace placement::kube {

// Watches one server for a GroupBook.
class GroupSources {
 public:
  GroupSources(FeedContext& context, GroupBook& book, std::shared_ptr<const Client> client,
               std::string server, std::function<void()> health_changed);

  [[nodiscard]] bool loading() const;
  // Of each kind that cannot be read, once. Call it while the server itself is in reach.
  void WarnOfProblems();

 private:
  // The older version is watched while the server lacks the newer.
  struct Kind {
    std::string_view resource;
    std::optional<Source> newer;
    std::optional<Source> older;
  };

  void Watch(std::optional<Source>& source, const std::string& path);
  void Review();
  void ForEachSource(const std::function<void(const Source&)>& visit) const;

  FeedContext& context_;
  GroupBook& book_;
  std::shared_ptr<const Client> client_;
  std::string server_;
  std::string place_;
  std::function<void()> health_changed_;
  std::set<std::string> warned_;
  std::array<Kind, 2> kinds_ = {{{"machinedeployments"}, {"machinepools"}}};
  std::optional<Source> daemon_sets_;
};

}  // namespace placement::kube
