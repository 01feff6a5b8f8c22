apiVersion: placement/v1
kind: EngineConfiguration
plugins:
  - name: Residency
  - name: Carbon
    args: {worst: 500}
