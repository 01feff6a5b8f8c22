apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: web, labels: {tier: front}}
spec:
  replicas: 12
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      priorityClassName: customer-facing
      containers:
        - name: web
          image: registry.example/web:2
          resources:
            requests: {cpu: "1", memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: cache}
spec:
  replicas: 2
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: cache}
      containers:
        - name: cache
          image: registry.example/cache:7
          resources:
            requests: {cpu: 500m, memory: 4Gi}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: reindex}
spec:
  parallelism: 8
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: reindex
          image: registry.example/reindex:1
          resources:
            requests: {cpu: "2", memory: 6Gi}
