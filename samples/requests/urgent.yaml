# Needs all four GPUs of us-gpu, one of which ml/ranker holds. Place it with --preempt.
apiVersion: batch/v1
kind: Job
metadata: {namespace: ml, name: urgent}
spec:
  template:
    spec:
      priorityClassName: customer-facing
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
        - name: score
          image: registry.example/score:1
          resources:
            limits: {cpu: "8", memory: 32Gi, nvidia.com/gpu: "4"}
