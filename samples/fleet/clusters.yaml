# Five clusters in three regions. The nodes of eu-west and us-east are in the sub-folders of those
# names. Of the others, only Karmada's summary is known.
apiVersion: cluster.karmada.io/v1alpha1
kind: ClusterList
items:
  - metadata:
      name: eu-west
      labels: {env: prod, cost: "12"}
    spec: {provider: aws, region: europe, zones: [eu-west-a, eu-west-b]}
    status:
      apiEnablements: &apis
        - {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}
        - {groupVersion: batch/v1, resources: [{name: jobs, kind: Job}]}
      resourceSummary:
        allocatable: {cpu: "32", memory: 128Gi, pods: "440"}
        allocated: {cpu: "9", memory: 42Gi, pods: "3"}
  - metadata:
      name: eu-north
      labels: {env: prod, cost: "7"}
    spec: {provider: onprem, region: europe, zones: [eu-north-a]}
    status:
      apiEnablements: *apis
      resourceSummary:
        allocatable: {cpu: "24", memory: 96Gi, pods: "330"}
        allocated: {cpu: "16", memory: 60Gi, pods: "85"}
  - metadata:
      name: us-east
      labels: {env: prod, cost: "10"}
    spec: {provider: gcp, region: america, zones: [us-east-a, us-east-b]}
    status:
      apiEnablements: *apis
      resourceSummary:
        allocatable: {cpu: "48", memory: 192Gi, pods: "330", nvidia.com/gpu: "4"}
        allocated: {cpu: "10", memory: 32Gi, pods: "2", nvidia.com/gpu: "1"}
  - metadata:
      name: us-west
      labels: {env: staging, cost: "4"}
    spec:
      provider: gcp
      region: america
      zones: [us-west-a]
      taints:
        - {key: spot, value: "true", effect: NoSchedule}
    status:
      apiEnablements: *apis
      resourceSummary:
        allocatable: {cpu: "64", memory: 256Gi, pods: "440"}
        allocated: {cpu: "6", memory: 20Gi, pods: "31"}
  - metadata:
      name: ap-south
      labels: {env: prod, cost: "9"}
    spec: {provider: aws, region: asia, zones: [ap-south-a]}
    status:
      apiEnablements: *apis
      resourceSummary:
        allocatable: {cpu: "16", memory: 64Gi, pods: "220"}
        allocated: {cpu: "4", memory: 40Gi, pods: "40"}
