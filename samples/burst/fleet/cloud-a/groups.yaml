# The dearer cloud, and the only one with GPUs.
apiVersion: placement/v1
kind: NodeGroup
metadata: {name: general}
spec:
  maxSize: 20
  hourlyPrice: 0.45
  nodeSelector: {pool: general}
  template:
    status: {allocatable: {cpu: "8", memory: 32Gi, pods: "110"}}
---
apiVersion: placement/v1
kind: NodeGroup
metadata: {name: gpu}
spec:
  maxSize: 4
  hourlyPrice: 2.60
  nodeSelector: {pool: gpu}
  template:
    spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
    status: {allocatable: {cpu: "16", memory: 120Gi, pods: "110", nvidia.com/gpu: "2"}}
