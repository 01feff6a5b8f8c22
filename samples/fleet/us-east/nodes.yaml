apiVersion: v1
kind: NodeList
items:
  - metadata:
      name: us-1
      labels:
        kubernetes.io/hostname: us-1
        kubernetes.io/arch: amd64
        topology.kubernetes.io/zone: us-east-a
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  - metadata:
      name: us-2
      labels:
        kubernetes.io/hostname: us-2
        kubernetes.io/arch: amd64
        topology.kubernetes.io/zone: us-east-b
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  - metadata:
      name: us-gpu
      labels:
        kubernetes.io/hostname: us-gpu
        kubernetes.io/arch: amd64
        topology.kubernetes.io/zone: us-east-b
    spec:
      taints:
        - {key: nvidia.com/gpu, effect: NoSchedule}
    status:
      allocatable: {cpu: "32", memory: 128Gi, pods: "110", nvidia.com/gpu: "4"}
