# Fills the fullest node first, instead of spreading the load.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
  - schedulerName: default-scheduler
    plugins:
      score:
        disabled:
          - name: NodeResourcesBalancedAllocation
    pluginConfig:
      # Without this, kube-scheduler spreads a Deployment's pods over nodes and zones by itself.
      - name: PodTopologySpread
        args: {defaultingType: List}
      - name: NodeResourcesFit
        args:
          scoringStrategy:
            type: MostAllocated
            resources:
              - {name: cpu, weight: 1}
              - {name: memory, weight: 1}
