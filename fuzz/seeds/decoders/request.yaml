apiVersion: placement/v1
kind: PlacementRequest
metadata: {namespace: shop, name: web, uid: u, labels: {app: web}}
spec:
  template:
    metadata: {labels: {app: web}}
    spec:
      initContainers: [{restartPolicy: Always, resources: {limits: {cpu: 1}}}]
      containers: [{image: web, ports: [{containerPort: 53, hostIP: 10.0.0.1}]}]
      overhead: {memory: 1Mi}
      resources: {limits: {memory: 1Gi}}
      hostNetwork: true
      nodeName: n
      nodeSelector: {zone: z}
      priorityClassName: system-node-critical
      activeDeadlineSeconds: 60
      schedulerName: default-scheduler
      topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, labelSelector: {}}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: DoesNotExist}]}]
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 50
              podAffinityTerm:
                {topologyKey: zone, namespaces: [shop], matchLabelKeys: [app],
                 labelSelector: {matchLabels: {app: web}}}
