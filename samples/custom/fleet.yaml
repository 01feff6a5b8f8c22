apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: paris
  labels: {example.com/country: FR}
  annotations: {example.com/carbon: "50"}
status:
  resourceSummary: {allocatable: {cpu: "100", pods: "1000"}}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: frankfurt
  labels: {example.com/country: DE}
  annotations: {example.com/carbon: "350"}
status:
  resourceSummary: {allocatable: {cpu: "100", pods: "1000"}}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: quebec
  labels: {example.com/country: CA}
  annotations: {example.com/carbon: "30"}
status:
  resourceSummary: {allocatable: {cpu: "100", pods: "1000"}}
---
apiVersion: example.com/v1
kind: Residency
metadata: {namespace: shop, name: customers}
spec: {countries: [DE, FR]}
