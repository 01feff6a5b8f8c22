apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: eu-west}
spec: {provider: aws, region: eu, zones: [eu-west-1]}
status:
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}]
  resourceSummary:
    allocatable: {cpu: 128, memory: 512Gi, pods: 440, nvidia.com/gpu: 4}
    allocated: {cpu: 79, memory: 240Gi, pods: 67, nvidia.com/gpu: 0}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: eu-north}
spec: {provider: gcp, region: eu, zones: [eu-north-1]}
status:
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}]
  resourceSummary:
    allocatable: {cpu: 48, memory: 192Gi, pods: 440}
    allocated: {cpu: 42, memory: 138Gi, pods: 30}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: us-east}
spec: {provider: aws, region: us, zones: [us-east-1]}
status:
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}]
  resourceSummary:
    allocatable: {cpu: 160, memory: 768Gi, pods: 440, nvidia.com/gpu: 8}
    allocated: {cpu: 103, memory: 418Gi, pods: 79, nvidia.com/gpu: 6}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: us-west}
spec: {provider: gcp, region: us, zones: [us-west-1]}
status:
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}]
  resourceSummary:
    allocatable: {cpu: 96, memory: 384Gi, pods: 440}
    allocated: {cpu: 56, memory: 174Gi, pods: 44}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: ap-south}
spec: {provider: aws, region: ap, zones: [ap-south-1]}
status:
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}]
  resourceSummary:
    allocatable: {cpu: 96, memory: 384Gi, pods: 440}
    allocated: {cpu: 34, memory: 118Gi, pods: 22}
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: ap-east}
spec: {provider: gcp, region: ap, zones: [ap-east-1]}
status:
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}]
  resourceSummary:
    allocatable: {cpu: 64, memory: 256Gi, pods: 440}
    allocated: {cpu: 10, memory: 30Gi, pods: 10}
