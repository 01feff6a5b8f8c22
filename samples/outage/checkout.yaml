# The policy of checkout, without its limit to eu and us.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {namespace: shop, name: checkout}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: checkout}]
  placement:
    replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted,
                        weightPreference: {dynamicWeight: AvailableReplicas}}
    spreadConstraints:
      - {spreadByField: region, minGroups: 2, maxGroups: 3}
      - {spreadByField: cluster, minGroups: 2, maxGroups: 4}
