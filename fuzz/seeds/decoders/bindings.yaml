apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: a}
spec:
  zone: z
  resourceModels: [{grade: 1, ranges: [{name: cpu, min: 2}, {name: memory, min: 4Gi}]}]
status:
  apiEnablements: [{groupVersion: apps/v1, resources: [{kind: Deployment}]}]
  resourceSummary:
    allocatable: {cpu: 64, memory: 1Ti, pods: 300}
    allocated: {cpu: 9}
    allocating: {cpu: 1}
    allocatableModelings: [{grade: 1, count: 7}]
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata:
  name: web-deployment
  annotations: {placement/rules: "{replicaLimits: [{min: 1, max: 9}]}"}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, name: web, uid: u}
  replicas: 4
  replicaRequirements:
    resourceRequest: {cpu: 1}
    nodeClaim:
      nodeSelector: {zone: z}
      tolerations: [{key: old, operator: Exists}]
      hardNodeAffinity: {nodeSelectorTerms: [{matchExpressions: [{key: k, operator: Gt, values: ["1"]}]}]}
  schedulePriority: {priority: 3}
  clusters: [{name: a, replicas: 2}]
  gracefulEvictionTasks: [{fromCluster: b}]
  rescheduleTriggeredAt: "2026-03-01T12:00:00.5+01:00"
  workloadAffinityGroups: {affinityGroup: app=web}
  placement:
    replicaScheduling: {weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [a]}, weight: 2}]}}
status:
  lastScheduledTime: "2026-03-01T12:00:00Z"
  aggregatedStatus: [{clusterName: a, applied: true}]
---
apiVersion: work.karmada.io/v1alpha2
kind: ClusterResourceBinding
metadata: {name: flink}
spec:
  resource: {kind: FlinkDeployment, name: flink}
  components:
    - {name: manager, replicas: 1, replicaRequirements: {resourceRequest: {memory: 1Gi}}}
    - {name: worker, replicas: 2, replicaRequirements: {resourceRequest: {memory: 2Gi}}}
  placement: {spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]}
