# Must run in two regions, but its policy knows only eu and us.
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  namespace: shop
  name: checkout-deployment
  annotations: {propagationpolicy.karmada.io/name: checkout}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: checkout}
  replicas: 12
  replicaRequirements: {resourceRequest: {cpu: 2, memory: 4Gi}}
  schedulePriority: {priority: 1000}
  placement:
    clusterAffinity:
      fieldSelector: {matchExpressions: [{key: region, operator: In, values: [eu, us]}]}
    replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted,
                        weightPreference: {dynamicWeight: AvailableReplicas}}
    spreadConstraints:
      - {spreadByField: region, minGroups: 2, maxGroups: 3}
      - {spreadByField: cluster, minGroups: 2, maxGroups: 4}
  clusters:
    - {name: eu-west, replicas: 6}
    - {name: us-east, replicas: 6}
---
# Goes anywhere. It was placed while ap was down.
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  namespace: shop
  name: web-deployment
  annotations: {propagationpolicy.karmada.io/name: web}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}
  replicas: 40
  replicaRequirements: {resourceRequest: {cpu: 1, memory: 2Gi}}
  schedulePriority: {priority: 500}
  placement:
    replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted,
                        weightPreference: {dynamicWeight: AvailableReplicas}}
  clusters:
    - {name: eu-west, replicas: 12}
    - {name: eu-north, replicas: 4}
    - {name: us-east, replicas: 14}
    - {name: us-west, replicas: 10}
---
# Equal thirds, whatever room there is.
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  namespace: shop
  name: search-deployment
  annotations: {propagationpolicy.karmada.io/name: search}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: search}
  replicas: 12
  replicaRequirements: {resourceRequest: {cpu: 4, memory: 16Gi}}
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
          - {targetCluster: {clusterNames: [eu-north, us-west, ap-south]}, weight: 1}
  clusters:
    - {name: eu-north, replicas: 4}
    - {name: us-west, replicas: 4}
    - {name: ap-south, replicas: 4}
---
# A full copy in each of two regions.
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  namespace: shop
  name: sessions-deployment
  annotations: {propagationpolicy.karmada.io/name: sessions}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: sessions}
  replicas: 3
  replicaRequirements: {resourceRequest: {cpu: 1, memory: 8Gi}}
  schedulePriority: {priority: 500}
  placement:
    spreadConstraints:
      - {spreadByField: region, minGroups: 2, maxGroups: 2}
      - {spreadByField: cluster, minGroups: 2, maxGroups: 2}
  clusters:
    - {name: eu-west, replicas: 3}
    - {name: us-east, replicas: 3}
---
# Belongs in ap, and has been on its backup since ap was down.
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  namespace: shop
  name: reports-deployment
  annotations: {propagationpolicy.karmada.io/name: reports}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: reports}
  replicas: 6
  replicaRequirements: {resourceRequest: {cpu: 2, memory: 8Gi}}
  placement:
    clusterAffinities:
      - {affinityName: primary, clusterNames: [ap-south, ap-east]}
      - {affinityName: backup, clusterNames: [eu-west, eu-north]}
    replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}
  clusters:
    - {name: eu-west, replicas: 6}
status: {schedulerObservingAffinityName: backup}
---
# Needs a GPU for each replica.
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  namespace: ml
  name: ranker-deployment
  annotations: {propagationpolicy.karmada.io/name: ranker}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, namespace: ml, name: ranker}
  replicas: 6
  replicaRequirements: {resourceRequest: {cpu: 4, memory: 32Gi, nvidia.com/gpu: 1}}
  placement:
    replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}
  clusters:
    - {name: us-east, replicas: 6}
