apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: a, labels: {env: prod}, annotations: {placement/warning: stale}}
spec: {provider: aws, region: r, zones: [z], taints: [{key: spot, value: "1", effect: PreferNoSchedule}]}
status: {conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata:
  name: n1
  labels: {zone: z}
  annotations:
    katalyst.kubewharf.io/cpu_overcommit_ratio: "2"
    katalyst.kubewharf.io/original_allocatable_cpu: "4"
    katalyst.kubewharf.io/original_capacity_cpu: "4"
spec: {unschedulable: false, taints: [{key: old, effect: PreferNoSchedule}]}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 9, nvidia.com/gpu: 1}
  capacity: {cpu: 8}
  images: [{names: [web], sizeBytes: 500000000}]
---
apiVersion: v1
kind: PodList
items:
  - metadata: {name: p1, labels: {app: db}}
    spec:
      nodeName: n1
      priorityClassName: low
      hostNetwork: true
      overhead: {cpu: 10m}
      initContainers: [{restartPolicy: Always, resources: {limits: {memory: 1Gi}}}]
      containers:
        - resources: {requests: {cpu: 3, memory: 1e9, nvidia.com/gpu: 1}}
          ports: [{containerPort: 80, hostPort: 80, hostIP: 0.0.0.0, protocol: TCP}]
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 5, podAffinityTerm: {topologyKey: zone, labelSelector: {}}}
    status: {phase: Running, startTime: "2026-03-01T12:00:00Z"}
  - metadata: {name: p2}
    spec: {nodeName: n1, priority: -1, resources: {requests: {cpu: 3, memory: 1Gi}}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: -5, globalDefault: false}
---
{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: a}}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: q}
spec:
  hard: {requests.cpu: 10, limits.memory: 9Gi, pods: 9}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [low]}]}
status: {used: {pods: 2}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db}
spec: {selector: {matchLabels: {app: db}}}
status: {disruptionsAllowed: 1, disruptedPods: {p0: "2026-03-01T12:00:00Z"}}
---
apiVersion: node.katalyst.kubewharf.io/v1alpha1
kind: CustomNodeResource
metadata: {name: n1, annotations: {katalyst.kubewharf.io/overcommit_cpu_manager: none}}
