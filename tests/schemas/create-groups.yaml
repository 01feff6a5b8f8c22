apiVersion: placement/v1
kind: EngineConfiguration
growth: {createGroups: true}
