# Between them, these reach every strict object, keyword and bound of the input schemas.
apiVersion: placement/v1
kind: PlacementRequest
metadata: {namespace: shop, name: web}
spec:
  replicas: 2
  clusters: [{name: east, replicas: 1}]
  template:
    spec:
      priority: 1
      preemptionPolicy: Never
      tolerations: [{key: spot, effect: NoSchedule}]
      containers:
        - resources: {requests: {cpu: 0.5, memory: 1Gi}}
          ports: [{containerPort: 80, hostPort: 80, protocol: TCP}]
  placement:
    clusterAffinities:
      - affinityName: first
        labelSelector: {matchExpressions: [{key: env, operator: In, values: [prod]}]}
        fieldSelector: {matchExpressions: [{key: region, operator: In, values: [eu]}]}
        overflowAffinities: [{affinityName: spare}]
    clusterTolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
    spreadConstraints: [{spreadByField: region, minGroups: 1, maxGroups: 2, maxPercent: 60}]
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Aggregated
      weightPreference: {dynamicWeight: AvailableReplicas}
    replicaLimits: [{targetCluster: {clusterNames: [east]}, min: 0, max: 5}]
    workloadAffinity: {affinity: {groupByLabelKey: app}}
---
apiVersion: placement/v1
kind: PlacementRequest
metadata: {name: weighted}
spec:
  placement:
    replicaScheduling: {weightPreference: {staticWeightList: [{weight: 1}]}}
---
# With no kind, it is the content of the annotation placement/rules.
spreadConstraints: [{spreadByField: zone, maxPercent: 50}]
replicaDivisionPreference: Cheapest
---
dynamicWeight: Score
---
apiVersion: placement/v1
kind: NodeGroup
metadata: {name: gpu}
spec:
  maxSize: 8
  hourlyPrice: 3.06
  template:
    spec: {taints: [{key: gpu, effect: NoSchedule}]}
    status: {allocatable: {cpu: 8}, images: [{names: [web], sizeBytes: 1}]}
---
apiVersion: placement/v1
kind: PriceTable
spec: {hourly: {m6i.large: 0.096}}
---
apiVersion: placement/v1
kind: MachineType
metadata: {name: large}
spec:
  template: {status: {allocatable: {cpu: 8}}}
---
apiVersion: placement/v1
kind: ClusterScaling
metadata: {name: limits}
spec: {maximums: {nodes: 10}, podRates: {perCore: 0.03}}
---
apiVersion: placement/v1
kind: EngineConfiguration
ties: fair
nodes: chosen
searchBudget: 2
clusterScorers:
  - {name: LeastAllocated, weight: 2, args: {resources: [{name: cpu, weight: 3}]}}
  - {name: PreferredClusterAffinity, args: {terms: [{weight: 10, preference: {exclude: [a]}}]}}
  - {name: ClusterLabelValue, args: {label: cost, prefer: Lower}}
plugins: [{name: ImageLocality, weight: 2}]
workloadKinds: [{apiVersion: example.com/v1, kind: Widget, podSets: [{template: spec.pod, defaultReplicas: 2}]}]
growth: {expanders: [priority], priorities: {10: [spot]}}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
extenders:
  - urlPrefix: http://127.0.0.1:1  # With no verbs, it is never called.
    httpTimeout: 1m30s
    managedResources: [{name: example.com/fpga}]
    tlsConfig: {insecure: false}
profiles:
  - plugins: {score: {enabled: [{name: GpuPacking, weight: 2}]}}
    pluginConfig:
      - name: NodeResourcesFit
        args:
          scoringStrategy:
            type: RequestedToCapacityRatio
            requestedToCapacityRatio: {shape: [{utilization: 0, score: 1}]}
      - {name: NodeResourcesBalancedAllocation, args: {resources: [{name: cpu, weight: 1}]}}
      - name: NodeAffinity
        args:
          addedAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions: [{key: pool, operator: Exists}]
                  matchFields: [{key: metadata.name, operator: NotIn, values: [a]}]
            preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]
      - name: PodTopologySpread
        args:
          defaultingType: List
          defaultConstraints:
            - {topologyKey: zone, maxSkew: 1, minDomains: 1, whenUnsatisfiable: DoNotSchedule,
               nodeAffinityPolicy: Honor, nodeTaintsPolicy: Honor}
      - {name: InterPodAffinity, args: {hardPodAffinityWeight: 1}}
      - {name: NodeOvercommitment, args: {applyToUnscaledNodes: true}}
      - {name: GpuPacking, args: {resource: example.com/gpu, driverPrefix: example.}}
      - {name: Coscheduling, args: {permitWaitingTimeSeconds: 5, podGroupRejectPercentage: 10}}
---
- apiVersion: multiarch.openshift.io/v1beta1
  kind: ClusterPodPlacementConfig
  metadata: {name: cluster}
  spec: {fallbackArchitecture: amd64}
- apiVersion: multiarch.openshift.io/v1beta1
  kind: PodPlacementConfig
  metadata: {namespace: shop, name: batch}
  spec:
    priority: 10
    plugins: {nodeAffinityScoring: {enabled: true, platforms: [{architecture: arm64, weight: 50}]}}
