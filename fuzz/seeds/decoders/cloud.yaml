apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: pool
  annotations:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "0"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"
    capacity.cluster-autoscaler.kubernetes.io/cpu: "4"
    capacity.cluster-autoscaler.kubernetes.io/memory: 16G
    capacity.cluster-autoscaler.kubernetes.io/gpu-count: "1"
    capacity.cluster-autoscaler.kubernetes.io/gpu-type: nvidia.com/gpu
    capacity.cluster-autoscaler.kubernetes.io/labels: zone=z,pool=a
    capacity.cluster-autoscaler.kubernetes.io/taints: old=1:PreferNoSchedule
    placement/hourly-price: "0.2"
    placement/reserved: "{cpu: 100m}"
spec: {clusterName: default, replicas: 1}
---
apiVersion: placement/v1
kind: NodeGroup
metadata: {name: small}
spec:
  minSize: 0
  maxSize: 3
  targetSize: 1
  hourlyPrice: 0.1
  nodeSelector: {pool: small}
  template: {metadata: {labels: {zone: z}}, status: {allocatable: {cpu: 2, memory: 4Gi}}}
  pods: [{spec: {containers: [{resources: {requests: {cpu: 100m}}}]}}]
---
apiVersion: placement/v1
kind: ClusterScaling
metadata: {name: limits}
spec: {maximums: {cpu: 64, memory: 1Ti}, gpuLabel: gpu, podRates: {base: 0.01, perGpu: 1}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec: {template: {spec: {containers: [{resources: {requests: {memory: 64Mi}}}]}}}
