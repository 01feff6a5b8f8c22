# Keeps GPUs usable: whole nodes stay whole for large tasks, no GPU is left without cpu or memory,
# and scarce models are kept for the tasks that insist on them.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
  - plugins:
      score:
        enabled:
          # Heavy enough that the scorers that spread pods out only break its ties.
          - {name: GpuPacking, weight: 100}
    pluginConfig:
      - name: GpuPacking
        args: {resource: nvidia.com/gpu, modelLabel: nvidia.com/gpu.product}
