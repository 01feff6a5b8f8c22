apiVersion: apps/v1
kind: StatefulSet
metadata: {namespace: shop, name: db}
spec:
  replicas: 3
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - {name: db, image: registry.example/db:16, resources: {requests: {cpu: "2"}}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: local
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 100Gi}}
