apiVersion: v1
kind: NodeList
items:
  - metadata:
      name: eu-1
      labels:
        kubernetes.io/hostname: eu-1
        kubernetes.io/arch: amd64
        topology.kubernetes.io/zone: eu-west-a
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  - metadata:
      name: eu-2
      labels:
        kubernetes.io/hostname: eu-2
        kubernetes.io/arch: arm64
        topology.kubernetes.io/zone: eu-west-a
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  - metadata:
      name: eu-3
      labels:
        kubernetes.io/hostname: eu-3
        kubernetes.io/arch: amd64
        topology.kubernetes.io/zone: eu-west-b
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
  - metadata:
      name: eu-4
      labels:
        kubernetes.io/hostname: eu-4
        kubernetes.io/arch: arm64
        topology.kubernetes.io/zone: eu-west-b
    status:
      allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
