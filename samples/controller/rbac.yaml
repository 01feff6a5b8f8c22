# Apply this to Karmada's API server. The controller runs as placement. The estimator and a shadow
# only read, and run as placement-reader.
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: karmada-system, name: placement}
---
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: karmada-system, name: placement-reader}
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
  # What changes a workload's pods on their way to a member, and what caps them.
  - apiGroups: [policy.karmada.io]
    resources: [overridepolicies, clusteroverridepolicies, federatedresourcequotas]
    verbs: [list, watch]
  - apiGroups: [config.karmada.io]
    resources: [resourceinterpretercustomizations]
    verbs: [list, watch]
  # The workloads whose pod templates are read. A kind is only read once a binding names it. Add the
  # kinds that your own scripts or workloadKinds describe.
  - apiGroups: [apps]
    resources: [deployments, statefulsets, replicasets, daemonsets]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods, replicationcontrollers]
    verbs: [get, list, watch]
  - apiGroups: [apps.kruise.io]
    resources: [advancedcronjobs, broadcastjobs, clonesets, daemonsets, sidecarsets, statefulsets, uniteddeployments]
    verbs: [get, list, watch]
  - apiGroups: [argoproj.io]
    resources: [rollouts, workflows]
    verbs: [get, list, watch]
  - apiGroups: [batch.volcano.sh]
    resources: [jobs]
    verbs: [get, list, watch]
  - apiGroups: [flink.apache.org]
    resources: [flinkdeployments]
    verbs: [get, list, watch]
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [get, list, watch]
  - apiGroups: [kubeflow.org]
    resources: [mpijobs, notebooks, pytorchjobs, tfjobs]
    verbs: [get, list, watch]
  - apiGroups: [leaderworkerset.x-k8s.io]
    resources: [leaderworkersets]
    verbs: [get, list, watch]
  - apiGroups: [monitoring.coreos.com]
    resources: [alertmanagers, prometheuses]
    verbs: [get, list, watch]
  - apiGroups: [postgresql.cnpg.io]
    resources: [clusters]
    verbs: [get, list, watch]
  - apiGroups: [ray.io]
    resources: [rayclusters, rayjobs, rayservices]
    verbs: [get, list, watch]
  - apiGroups: [serving.kserve.io]
    resources: [inferenceservices, llminferenceservices]
    verbs: [get, list, watch]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications]
    verbs: [get, list, watch]
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs]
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
    resourceNames: [placement-placement, placement-default-scheduler]
    verbs: [get, patch]
  # As default-scheduler, it writes nothing while Karmada's own scheduler renews this one.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [karmada-scheduler]
    verbs: [get]
---
# Karmada's proxy calls a member as the caller and all of the caller's groups, and may impersonate
# only subjects that are bound to clusters/proxy. A service account's token has these two groups.
# That gives no other account any right in a member, since the member's own roles still decide.
# Never add a rule here. If you sign in with a certificate that has no groups, leave this role out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: placement-proxy}
rules:
  - apiGroups: [cluster.karmada.io]
    resources: [clusters/proxy]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: placement-proxy}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: placement-proxy}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts"}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:serviceaccounts:karmada-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: placement-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: placement-reader}
subjects:
  - {kind: ServiceAccount, namespace: karmada-system, name: placement}
  - {kind: ServiceAccount, namespace: karmada-system, name: placement-reader}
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
