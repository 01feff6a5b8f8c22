#pragma once

#include <cstdint>
#include <string>

#include "cache/cluster_data.hpp"
#include "cache/room/hold.hpp"

// What a hold takes from ResourceQuotas. A pod and its quota's status come by separate watches, in
// either order, so a replica stays charged until both have come.
namespace placement::detail {

// Adds the share to the quotas that cover it or, with a `sign` of -1, takes it off them.
void ChargeQuotas(ClusterData& cluster, const Hold::Share& share, int sign);

// These two keep the quotas' charges in step. REQUIRES: the share is charged.
void AddQuotaLag(ClusterData& cluster, Hold::Share& share, std::int32_t arrived);
void DropQuotaLags(ClusterData& cluster, Hold::Share& share);

// By how much a quota's status.used has grown, to be shared out among the holds that it covers.
class QuotaGrowth {
 public:
  // `quota` is about to replace the cluster's of its name, if there is one. It must outlive this.
  QuotaGrowth(const ClusterData& cluster, const ResourceQuota& quota);

  // Takes as much of the growth as the share's pods explain: those that have arrived or, with
  // `ahead`, also those still to come. REQUIRES: the share is not charged.
  void Credit(Hold::Share& share, bool ahead);

 private:
  const ResourceQuota& quota_;
  bool is_new_ = true;
  ResourceList left_;
};

}  // namespace placement::detail
