apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {namespace: ml, name: large-gpu}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: gpu.nvidia.com
            selectors:
              - cel:
                  expression: device.capacity['gpu.nvidia.com'].memory.isGreaterThan(quantity('64Gi'))
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: ml, name: inference}
spec:
  replicas: 1
  selector: {matchLabels: {app: inference}}
  template:
    metadata: {labels: {app: inference}}
    spec:
      resourceClaims: [{name: gpu, resourceClaimTemplateName: large-gpu}]
      containers:
        - {name: model, image: registry.example/model:3, resources: {claims: [{name: gpu}]}}
