apiVersion: v1
kind: PodList
items:
  - metadata: {namespace: data, name: postgres-0, labels: {app: postgres}}
    spec:
      nodeName: eu-1
      containers:
        - name: postgres
          image: registry.example/postgres:1
          resources:
            requests: {cpu: "4", memory: 20Gi}
  - metadata: {namespace: data, name: postgres-1, labels: {app: postgres}}
    spec:
      nodeName: eu-3
      containers:
        - name: postgres
          image: registry.example/postgres:1
          resources:
            requests: {cpu: "4", memory: 20Gi}
  - metadata: {namespace: ops, name: metrics, labels: {app: metrics}}
    spec:
      nodeName: eu-2
      containers:
        - name: metrics
          image: registry.example/metrics:1
          resources:
            requests: {cpu: "1", memory: 2Gi}
