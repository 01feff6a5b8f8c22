# Apply this to each member cluster. Karmada's proxy calls a member as the user who called it.
# `placement rbac` prints it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: placement-member}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [list, watch]}
  - {apiGroups: ["policy"], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [limitranges], verbs: [list, watch]}
  - {apiGroups: ["node.k8s.io"], resources: [runtimeclasses], verbs: [list, watch]}
  - {apiGroups: ["scheduling.k8s.io"], resources: [priorityclasses], verbs: [list, watch]}
  - {apiGroups: ["node.katalyst.kubewharf.io"], resources: [customnoderesources], verbs: [list, watch]}
  - {apiGroups: ["storage.k8s.io"], resources: [storageclasses], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list, watch]}
  - {apiGroups: ["storage.k8s.io"], resources: [csidrivers], verbs: [list, watch]}
  - {apiGroups: ["storage.k8s.io"], resources: [csinodes], verbs: [list, watch]}
  - {apiGroups: ["storage.k8s.io"], resources: [csistoragecapacities], verbs: [list, watch]}
  - {apiGroups: ["storage.k8s.io"], resources: [volumeattachments], verbs: [list, watch]}
  - {apiGroups: ["resource.k8s.io"], resources: [deviceclasses], verbs: [list, watch]}
  - {apiGroups: ["resource.k8s.io"], resources: [resourceslices], verbs: [list, watch]}
  - {apiGroups: ["resource.k8s.io"], resources: [resourceclaims], verbs: [list, watch]}
  - {apiGroups: ["resource.k8s.io"], resources: [resourceclaimtemplates], verbs: [list, watch]}
  - {apiGroups: ["karpenter.sh"], resources: [nodepools], verbs: [list, watch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [cluster-autoscaler-status], verbs: [list, watch]}
  # Node groups, and the pods that a new node starts with.
  - {apiGroups: ["cluster.x-k8s.io"], resources: [machinedeployments, machinepools], verbs: [list, watch]}
  - {apiGroups: ["apps"], resources: [daemonsets], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: placement-member}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: placement-member}
subjects:
  - {kind: ServiceAccount, namespace: karmada-system, name: placement}
  - {kind: ServiceAccount, namespace: karmada-system, name: placement-reader}
