# The cheaper cloud. Its log agent takes a share of each new node, which leaves room for 7 replicas.
apiVersion: placement/v1
kind: NodeGroup
metadata: {name: standard}
spec:
  maxSize: 20
  hourlyPrice: 0.30
  nodeSelector: {pool: standard}
  template:
    status: {allocatable: {cpu: "8", memory: 32Gi, pods: "110"}}
---
apiVersion: placement/v1
kind: ClusterScaling
metadata: {name: limits}
spec:
  maximums: {cpu: 64}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {namespace: kube-system, name: logs}
spec:
  template:
    spec:
      containers: [{name: agent, image: "logs:3", resources: {requests: {cpu: 250m, memory: 256Mi}}}]
