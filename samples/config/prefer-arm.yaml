# Prefers arm64 nodes for the images that can run on them.
apiVersion: multiarch.openshift.io/v1beta1
kind: ClusterPodPlacementConfig
metadata: {name: cluster}
spec:
  plugins:
    nodeAffinityScoring:
      enabled: true
      platforms:
        - {architecture: arm64, weight: 50}
        - {architecture: amd64, weight: 25}
---
apiVersion: placement/v1
kind: EngineConfiguration
imageArchitectures:
  registry.example/cache:7: [amd64]
  registry.example/reindex:1: [amd64, arm64]
  registry.example/web:2:
    - {os: linux, architecture: amd64}
    - {os: linux, architecture: arm64}
