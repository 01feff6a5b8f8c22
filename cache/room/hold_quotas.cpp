#include "cache/room/hold_quotas.hpp"

#include <algorithm>

#include "placement/plugin/quota.hpp"

namespace placement::detail {
namespace {

const std::string& NamespaceOf(const Hold::Share& share) {
  return share.resident->pod_class->namespace_name.text();
}

std::int32_t LagBehind(const Hold::Share& share, const std::string& quota) {
  const auto found = std::ranges::find(share.quota_lags, quota, &Hold::QuotaLag::quota);
  return found != share.quota_lags.end() ? found->pods : 0;
}

void SetLagBehind(Hold::Share& share, const std::string& quota, std::int32_t pods) {
  std::erase_if(share.quota_lags, [&](const Hold::QuotaLag& lag) { return lag.quota == quota; });
  if (pods != 0) share.quota_lags.push_back({quota, pods});
}

Quantity UsedOf(const ResourceQuota& quota, const std::string& key) {
  const auto found = quota.used.find(key);
  return found != quota.used.end() ? found->second : Quantity();
}

}  // namespace

void ChargeQuotas(ClusterData& cluster, const Hold::Share& share, int sign) {
  if (share.origin == nullptr || cluster.quotas.Find(NamespaceOf(share)) == nullptr) return;
  for (Cow<QuotaRecord>& stored : cluster.quotas.Write(NamespaceOf(share))) {
    if (!QuotaCovers(stored->object, share.origin->spec)) continue;
    QuotaRecord& quota = stored.Write();
    // A status that is ahead may have grown by other pods, so it never lowers the charge.
    const std::int32_t pods = share.count + std::max(0, LagBehind(share, quota.object.name));
    for (const auto& entry : quota.object.hard)
      quota.used[entry.first] += QuotaCharge(entry.first, share.origin->spec) * (sign * pods);
  }
}

void AddQuotaLag(ClusterData& cluster, Hold::Share& share, std::int32_t arrived) {
  if (share.origin == nullptr || cluster.quotas.Find(NamespaceOf(share)) == nullptr) return;
  ChargeQuotas(cluster, share, -1);
  for (const Cow<QuotaRecord>& quota : *cluster.quotas.Find(NamespaceOf(share))) {
    const std::string& name = quota->object.name;
    if (QuotaCovers(quota->object, share.origin->spec))
      SetLagBehind(share, name, LagBehind(share, name) + arrived);
  }
  ChargeQuotas(cluster, share, 1);
}

void DropQuotaLags(ClusterData& cluster, Hold::Share& share) {
  if (share.quota_lags.empty()) return;
  ChargeQuotas(cluster, share, -1);
  share.quota_lags.clear();
  ChargeQuotas(cluster, share, 1);
}

QuotaGrowth::QuotaGrowth(const ClusterData& cluster, const ResourceQuota& quota) : quota_(quota) {
  const auto* stored = cluster.quotas.Find(quota.namespace_name);
  if (stored == nullptr) return;
  for (const Cow<QuotaRecord>& old : *stored) {
    if (old->object.name != quota.name) continue;
    is_new_ = false;
    for (const auto& entry : quota.hard) {
      const std::string& key = entry.first;
      left_[key] = std::max(UsedOf(quota, key) - UsedOf(old->object, key), Quantity());
    }
  }
}

void QuotaGrowth::Credit(Hold::Share& share, bool ahead) {
  if (share.origin == nullptr || NamespaceOf(share) != quota_.namespace_name) return;
  const PodSpec& spec = share.origin->spec;
  if (is_new_ || !QuotaCovers(quota_, spec)) return SetLagBehind(share, quota_.name, 0);
  const std::int32_t lag = LagBehind(share, quota_.name);
  std::int32_t pods = std::max(0, ahead ? lag + share.count : lag);
  for (const auto& [key, growth] : left_) {
    const Quantity charge = QuotaCharge(key, spec);
    if (charge > Quantity()) pods = std::min(pods, growth.FloorDivide(charge));
  }
  for (auto& [key, growth] : left_) growth = growth - QuotaCharge(key, spec) * pods;
  SetLagBehind(share, quota_.name, lag - pods);
}

}  // namespace placement::detail
