apiVersion: v1
kind: PodList
items:
  - metadata: {namespace: data, name: kafka-0, labels: {app: kafka}}
    spec:
      nodeName: us-1
      containers:
        - name: kafka
          image: registry.example/kafka:1
          resources:
            requests: {cpu: "2", memory: 8Gi}
  - metadata: {namespace: ml, name: ranker, labels: {app: ranker}}
    spec:
      nodeName: us-gpu
      containers:
        - name: ranker
          image: registry.example/ranker:1
          resources:
            requests: {cpu: "8", memory: 24Gi, nvidia.com/gpu: "1"}
