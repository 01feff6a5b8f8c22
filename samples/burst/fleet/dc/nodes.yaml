# The data centre cannot grow, and has 4 cpus left.
apiVersion: v1
kind: NodeList
items:
  - metadata: {name: rack-1}
    status: &rack {allocatable: {cpu: "16", memory: 64Gi, pods: "110"}}
  - metadata: {name: rack-2}
    status: *rack
---
apiVersion: v1
kind: PodList
items:
  - metadata: {namespace: shop, name: database}
    spec:
      nodeName: rack-1
      containers: [{name: db, image: "db:16", resources: {requests: {cpu: "16", memory: 48Gi}}}]
  - metadata: {namespace: shop, name: search}
    spec:
      nodeName: rack-2
      containers: [{name: search, image: "search:8", resources: {requests: {cpu: "12", memory: 32Gi}}}]
