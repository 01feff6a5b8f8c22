# A launcher and three workers, which are placed together or not at all.
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {namespace: ml, name: ring}
spec: {minMember: 4}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: ml, name: launcher}
spec:
  template:
    metadata:
      labels: {scheduling.x-k8s.io/pod-group: ring}
    spec:
      containers:
        - name: launch
          image: registry.example/train:5
          resources:
            requests: {cpu: 500m}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: ml, name: workers}
spec:
  parallelism: 3
  template:
    metadata:
      labels: {scheduling.x-k8s.io/pod-group: ring}
    spec:
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
        - name: train
          image: registry.example/train:5
          resources:
            limits: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}
