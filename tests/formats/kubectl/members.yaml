apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Node","metadata":{"annotations":{},"labels":{"kubernetes.io/arch":"amd64","kubernetes.io/hostname":"eu-1","topology.kubernetes.io/zone":"eu-west-a"},"name":"eu-1"},"status":{"allocatable":{"cpu":"8","memory":"32Gi","pods":"110"}}}
    creationTimestamp: "2026-12-25T17:48:03Z"
    labels:
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: eu-1
      topology.kubernetes.io/zone: eu-west-a
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:kubernetes.io/arch: {}
            f:kubernetes.io/hostname: {}
            f:topology.kubernetes.io/zone: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T17:48:03Z"
    name: eu-1
    resourceVersion: "85"
    uid: 7a794ac6-07fb-4885-b1cc-632f7df28718
  spec: {}
  status:
    allocatable:
      cpu: "8"
      memory: 32Gi
      pods: "110"
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Node","metadata":{"annotations":{},"labels":{"kubernetes.io/arch":"arm64","kubernetes.io/hostname":"eu-2","topology.kubernetes.io/zone":"eu-west-a"},"name":"eu-2"},"status":{"allocatable":{"cpu":"8","memory":"32Gi","pods":"110"}}}
    creationTimestamp: "2026-12-25T17:48:03Z"
    labels:
      kubernetes.io/arch: arm64
      kubernetes.io/hostname: eu-2
      topology.kubernetes.io/zone: eu-west-a
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:kubernetes.io/arch: {}
            f:kubernetes.io/hostname: {}
            f:topology.kubernetes.io/zone: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T17:48:03Z"
    name: eu-2
    resourceVersion: "86"
    uid: ca2aa255-a506-43ac-af27-46e7b40e1bc8
  spec: {}
  status:
    allocatable:
      cpu: "8"
      memory: 32Gi
      pods: "110"
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Node","metadata":{"annotations":{},"labels":{"kubernetes.io/arch":"amd64","kubernetes.io/hostname":"eu-3","topology.kubernetes.io/zone":"eu-west-b"},"name":"eu-3"},"status":{"allocatable":{"cpu":"8","memory":"32Gi","pods":"110"}}}
    creationTimestamp: "2026-12-25T17:48:03Z"
    labels:
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: eu-3
      topology.kubernetes.io/zone: eu-west-b
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:kubernetes.io/arch: {}
            f:kubernetes.io/hostname: {}
            f:topology.kubernetes.io/zone: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T17:48:03Z"
    name: eu-3
    resourceVersion: "87"
    uid: 5b4c61b5-5a0d-412a-88d5-80b3efab7d7a
  spec: {}
  status:
    allocatable:
      cpu: "8"
      memory: 32Gi
      pods: "110"
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Node","metadata":{"annotations":{},"labels":{"kubernetes.io/arch":"arm64","kubernetes.io/hostname":"eu-4","topology.kubernetes.io/zone":"eu-west-b"},"name":"eu-4"},"status":{"allocatable":{"cpu":"8","memory":"32Gi","pods":"110"}}}
    creationTimestamp: "2026-12-25T17:48:03Z"
    labels:
      kubernetes.io/arch: arm64
      kubernetes.io/hostname: eu-4
      topology.kubernetes.io/zone: eu-west-b
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:kubernetes.io/arch: {}
            f:kubernetes.io/hostname: {}
            f:topology.kubernetes.io/zone: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T17:48:03Z"
    name: eu-4
    resourceVersion: "88"
    uid: 93f0353a-1fdf-44da-91d6-ced970edfdf8
  spec: {}
  status:
    allocatable:
      cpu: "8"
      memory: 32Gi
      pods: "110"
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: ""
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"labels":{"app":"postgres"},"name":"postgres-0","namespace":"data"},"spec":{"containers":[{"image":"registry.example/postgres:1","name":"postgres","resources":{"requests":{"cpu":"4","memory":"20Gi"}}}],"nodeName":"eu-1"}}
    creationTimestamp: "2026-12-25T17:48:33Z"
    generation: 1
    labels:
      app: postgres
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:app: {}
        f:spec:
          f:containers:
            k:{"name":"postgres"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources:
                .: {}
                f:requests:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:nodeName: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T17:48:33Z"
    name: postgres-0
    namespace: data
    resourceVersion: "105"
    uid: 4123666d-7d84-4f16-b069-a0d9bc3c6556
  spec:
    containers:
    - image: registry.example/postgres:1
      imagePullPolicy: IfNotPresent
      name: postgres
      resources:
        requests:
          cpu: "4"
          memory: 20Gi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: eu-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    phase: Pending
    qosClass: Burstable
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"labels":{"app":"postgres"},"name":"postgres-1","namespace":"data"},"spec":{"containers":[{"image":"registry.example/postgres:1","name":"postgres","resources":{"requests":{"cpu":"4","memory":"20Gi"}}}],"nodeName":"eu-3"}}
    creationTimestamp: "2026-12-25T17:48:33Z"
    generation: 1
    labels:
      app: postgres
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:app: {}
        f:spec:
          f:containers:
            k:{"name":"postgres"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources:
                .: {}
                f:requests:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:nodeName: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T17:48:33Z"
    name: postgres-1
    namespace: data
    resourceVersion: "106"
    uid: e68b2bc9-4e27-4623-af51-bd56d28a3822
  spec:
    containers:
    - image: registry.example/postgres:1
      imagePullPolicy: IfNotPresent
      name: postgres
      resources:
        requests:
          cpu: "4"
          memory: 20Gi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: eu-3
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    phase: Pending
    qosClass: Burstable
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"labels":{"app":"metrics"},"name":"metrics","namespace":"ops"},"spec":{"containers":[{"image":"registry.example/metrics:1","name":"metrics","resources":{"requests":{"cpu":"1","memory":"2Gi"}}}],"nodeName":"eu-2"}}
    creationTimestamp: "2026-12-25T17:48:33Z"
    generation: 1
    labels:
      app: metrics
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:app: {}
        f:spec:
          f:containers:
            k:{"name":"metrics"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources:
                .: {}
                f:requests:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:nodeName: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-25T17:48:33Z"
    name: metrics
    namespace: ops
    resourceVersion: "107"
    uid: b81dcb1a-9cc7-4e5d-a37b-391f31f2d4ec
  spec:
    containers:
    - image: registry.example/metrics:1
      imagePullPolicy: IfNotPresent
      name: metrics
      resources:
        requests:
          cpu: "1"
          memory: 2Gi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: eu-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    phase: Pending
    qosClass: Burstable
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T17:48:32Z"
    labels:
      kubernetes.io/metadata.name: data
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kubectl-create
      operation: Update
      time: "2026-12-25T17:48:32Z"
    name: data
    resourceVersion: "103"
    uid: 51ae043f-cc75-4159-bf27-eed16e50bfa3
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T17:47:59Z"
    labels:
      kubernetes.io/metadata.name: default
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-25T17:47:59Z"
    name: default
    resourceVersion: "11"
    uid: a8b8addd-bf79-4fe6-9023-10c6ec5b2c11
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T17:47:59Z"
    labels:
      kubernetes.io/metadata.name: kube-node-lease
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-25T17:47:59Z"
    name: kube-node-lease
    resourceVersion: "23"
    uid: e682a3db-7ac0-40fb-8c0f-98763ba7efc9
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T17:47:58Z"
    labels:
      kubernetes.io/metadata.name: kube-public
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-25T17:47:58Z"
    name: kube-public
    resourceVersion: "5"
    uid: 39bc3328-7aaa-4e4a-86d5-0bb2b603f9e9
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T17:47:58Z"
    labels:
      kubernetes.io/metadata.name: kube-system
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-25T17:47:58Z"
    name: kube-system
    resourceVersion: "3"
    uid: f04879fc-0b1e-4576-a4bd-ee9fb2460bb7
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T17:48:02Z"
    labels:
      kubernetes.io/metadata.name: ml
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kubectl-create
      operation: Update
      time: "2026-12-25T17:48:02Z"
    name: ml
    resourceVersion: "83"
    uid: 1d93d16a-1891-40f2-ac7a-e62824054dd6
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T17:48:32Z"
    labels:
      kubernetes.io/metadata.name: ops
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kubectl-create
      operation: Update
      time: "2026-12-25T17:48:32Z"
    name: ops
    resourceVersion: "104"
    uid: 836aa3b7-1d7d-424f-8974-5949e483be02
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T17:48:02Z"
    labels:
      kubernetes.io/metadata.name: shop
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kubectl-create
      operation: Update
      time: "2026-12-25T17:48:02Z"
    name: shop
    resourceVersion: "82"
    uid: 39456c40-493f-4702-bb06-d9cb11c0bc29
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: ResourceQuota
  metadata:
    creationTimestamp: "2026-12-25T17:48:33Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:hard:
            .: {}
            f:cpu: {}
            f:pods: {}
      manager: kubectl-create
      operation: Update
      time: "2026-12-25T17:48:33Z"
    name: q
    namespace: shop
    resourceVersion: "108"
    uid: f6bc7a6c-f19e-4432-9373-19f650a46169
  spec:
    hard:
      cpu: "100"
      pods: "50"
  status: {}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    creationTimestamp: "2026-12-25T17:48:34Z"
    generation: 1
    managedFields:
    - apiVersion: policy/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:minAvailable: {}
          f:selector: {}
      manager: kubectl-create
      operation: Update
      time: "2026-12-25T17:48:34Z"
    name: pg
    namespace: data
    resourceVersion: "109"
    uid: 9f8275ac-d645-4212-8ae2-278fdb93f9f3
  spec:
    minAvailable: 1
    selector:
      matchLabels:
        app: postgres
  status:
    currentHealthy: 0
    desiredHealthy: 0
    disruptionsAllowed: 0
    expectedPods: 0
kind: List
metadata:
  resourceVersion: ""
