# One cluster with two nodes. Each has local storage, and n1 also has two GPUs.
apiVersion: v1
kind: Node
metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
status: {allocatable: {cpu: "32", memory: 128Gi, pods: "110"}}
---
apiVersion: v1
kind: Node
metadata: {name: n2, labels: {kubernetes.io/hostname: n2}}
status: {allocatable: {cpu: "32", memory: 128Gi, pods: "110"}}
---
apiVersion: v1
kind: Pod
metadata: {namespace: kube-system, name: coredns}
spec: {nodeName: n2, containers: [{name: coredns, resources: {requests: {cpu: 100m}}}]}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local}
provisioner: lvm.example.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: lvm.example.com}
spec: {storageCapacity: true}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {namespace: kube-system, name: n1}
storageClassName: local
nodeTopology: {matchLabels: {kubernetes.io/hostname: n1}}
capacity: 250Gi
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {namespace: kube-system, name: n2}
storageClassName: local
nodeTopology: {matchLabels: {kubernetes.io/hostname: n2}}
capacity: 90Gi
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors:
    - cel: {expression: "device.driver == 'gpu.nvidia.com'"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: n1-gpus}
spec:
  driver: gpu.nvidia.com
  nodeName: n1
  pool: {name: n1, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, capacity: {memory: {value: 40Gi}}}
    - {name: gpu-1, capacity: {memory: {value: 80Gi}}}
