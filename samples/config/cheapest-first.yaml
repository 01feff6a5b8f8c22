# Ranks clusters by their label "cost", and shares out ties evenly among workloads.
apiVersion: placement/v1
kind: EngineConfiguration
ties: fair
clusterScorers:
  - name: ClusterLabelValue
    weight: 2
    args: {label: cost, prefer: Lower}
