# Front ends follow the free room of production, with no more than half in one region.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  namespace: shop
  name: front
  annotations:
    placement/rules: |
      spreadConstraints:
        - {spreadByField: region, maxPercent: 50}
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      labelSelector:
        matchLabels: {tier: front}
  placement:
    clusterAffinity:
      labelSelector:
        matchLabels: {env: prod}
    spreadConstraints:
      - {spreadByField: region, minGroups: 3, maxGroups: 3}
      - {spreadByField: cluster, minGroups: 3, maxGroups: 4}
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference: {dynamicWeight: AvailableReplicas}
---
# Each of the two main clusters gets a whole cache.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {namespace: shop, name: cache}
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, name: cache}
  placement:
    clusterAffinity:
      clusterNames: [eu-west, us-east]
    replicaScheduling: {replicaSchedulingType: Duplicated}
---
# Jobs run on our own hardware if they fit there, and otherwise on spot machines.
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: batch}
spec:
  resourceSelectors:
    - {apiVersion: batch/v1, kind: Job}
  placement:
    clusterAffinities:
      - affinityName: own
        fieldSelector:
          matchExpressions:
            - {key: provider, operator: In, values: [onprem]}
      - affinityName: spot
        clusterNames: [us-west]
    clusterTolerations:
      - {key: spot, operator: Exists}
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Aggregated
