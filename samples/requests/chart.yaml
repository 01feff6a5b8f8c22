# An application of two workloads, as `helm template` would print it.
apiVersion: v1
kind: Service
metadata: {name: queue, namespace: jobs}
spec:
  selector: {app: queue}
  ports: [{port: 5672}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: queue, namespace: jobs}
spec:
  replicas: 3
  serviceName: queue
  selector: {matchLabels: {app: queue}}
  template:
    metadata: {labels: {app: queue}}
    spec:
      containers:
        - name: main
          image: example.com/queue:1
          resources: {requests: {cpu: 500m, memory: 1Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: jobs}
spec:
  replicas: 2
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec:
      containers:
        - name: main
          image: example.com/worker:1
          resources: {requests: {cpu: 1100m, memory: 2Gi}}
