#include "cache/workloads/member_pods.hpp"

namespace placement::detail {
namespace {

class MemberPods final : public Overrides {
 public:
  explicit MemberPods(std::vector<std::pair<std::string, PodTemplate>>&& pods) {
    for (auto& [cluster, pod] : pods) {
      targets_.push_back({.cluster_names = {std::move(cluster)}});
      pods_.push_back(std::move(pod));
    }
  }

  [[nodiscard]] std::size_t revision() const override {
    return std::hash<const Overrides*>()(this);
  }
  [[nodiscard]] std::span<const ClusterAffinity> targets() const override { return targets_; }
  [[nodiscard]] Result Apply(std::span<const std::size_t> rules) const override {
    if (rules.empty()) return {};
    return {.policy = "the cluster's own template", .pod = pods_[rules.front()]};
  }

 private:
  std::vector<ClusterAffinity> targets_;
  std::vector<PodTemplate> pods_;
};

}  // namespace

std::shared_ptr<const Overrides> PodsByCluster(
    std::vector<std::pair<std::string, PodTemplate>> pods) {
  return pods.empty() ? nullptr : std::make_shared<const MemberPods>(std::move(pods));
}

}  // namespace placement::detail
