# Apply this to Karmada's API server. For --shadow, bind placement-reader alone.
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: karmada-system, name: placement}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: placement-reader}
rules:
  - apiGroups: [cluster.karmada.io]
    resources: [clusters]
    verbs: [list, watch]
  # Not needed with --summaries-only, or with a --member for each cluster.
  - apiGroups: [cluster.karmada.io]
    resources: [clusters/proxy]
    verbs: [get]
  - apiGroups: [work.karmada.io]
    resources: [resourcebindings, clusterresourcebindings]
    verbs: [list, watch]
  # For their annotation placement/rules.
  - apiGroups: [policy.karmada.io]
    resources: [propagationpolicies, clusterpropagationpolicies]
    verbs: [list, watch]
  # The workloads whose pod templates are read.
  - apiGroups: [apps]
    resources: [deployments, statefulsets, replicasets]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [scheduling.x-k8s.io]
    resources: [podgroups]
    verbs: [list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments, machinepools]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: placement-writer}
rules:
  - apiGroups: [work.karmada.io]
    resources: [resourcebindings, clusterresourcebindings]
    verbs: [get, patch]
  - apiGroups: [work.karmada.io]
    resources: [resourcebindings/status, clusterresourcebindings/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: karmada-system, name: placement-lease}
rules:
  # RBAC cannot limit a creation to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  # "placement-" and the scheduler's name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [placement-placement]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: placement-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: placement-reader}
subjects:
  - {kind: ServiceAccount, namespace: karmada-system, name: placement}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: placement-writer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: placement-writer}
subjects:
  - {kind: ServiceAccount, namespace: karmada-system, name: placement}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: karmada-system, name: placement-lease}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: placement-lease}
subjects:
  - {kind: ServiceAccount, namespace: karmada-system, name: placement}
