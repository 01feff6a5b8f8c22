apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, labels: {app: db}}
spec:
  replicas: 3
  selector: {matchLabels: {app: db}}
  volumeClaimTemplates: [{metadata: {name: data}}]
  template:
    metadata: {labels: {app: db, scheduling.x-k8s.io/pod-group: all}}
    spec:
      containers: [{image: db, resources: {requests: {cpu: 0.5}, limits: {memory: 1Gi}}}]
      nodeSelector: {zone: z}
      volumes: [{name: v, csi: {}}]
      tolerations: [{key: a, value: b, effect: NoExecute}]
      topologySpreadConstraints:
        - {topologyKey: zone, maxSkew: 2, minDomains: 1, whenUnsatisfiable: ScheduleAnyway,
           labelSelector: {matchLabels: {app: db}}, matchLabelKeys: [app]}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 9, preference: {matchFields: [{key: metadata.name, operator: In, values: [n]}]}}
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, namespaces: [default], namespaceSelector: {},
               labelSelector: {matchExpressions: [{key: app, operator: Exists}]}, mismatchLabelKeys: [x]}
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: index-}
spec: {parallelism: 4, completions: 2, template: {spec: {containers: [{image: index}]}}}
---
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {name: all}
spec: {minMember: 2, scheduleTimeoutSeconds: 5}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: db}
spec:
  priority: 1
  resourceSelectors:
    - {apiVersion: apps/v1, kind: StatefulSet, labelSelector: {matchLabels: {app: db}}}
    - {apiVersion: batch/v1, kind: Job}
  placement:
    clusterAffinity: {exclude: [c]}
    replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}
    workloadAffinity: {antiAffinity: {groupByLabelKey: app}}
