apiVersion: placement/v1
kind: EngineConfiguration
nodeOs: linux
imageArchitectures:
  web: [amd64, {platform: {os: linux, architecture: arm64}}]
overcommitment: {applyToUnscaledNodes: true}
growth: {enabled: true, createGroups: true, balanceSimilar: true, balancingIgnores: [zone]}
