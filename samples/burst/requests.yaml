# build/placement place --fleet samples/burst/fleet -f samples/burst/requests.yaml
apiVersion: placement/v1
kind: PlacementRequest
metadata: {namespace: shop, name: web}
spec:
  replicas: 24
  template:
    spec:
      containers: [{name: web, image: "web:2", resources: {requests: {cpu: "1", memory: 2Gi}}}]
---
apiVersion: placement/v1
kind: PlacementRequest
metadata: {namespace: ml, name: training}
spec:
  replicas: 2
  template:
    spec:
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
        - {name: train, image: "train:1", resources: {limits: {cpu: "4", nvidia.com/gpu: "1"}}}
