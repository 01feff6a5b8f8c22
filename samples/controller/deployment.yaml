# Apply this to the cluster that hosts Karmada. The Secret placement-kubeconfig must hold, under the
# key `config`, a kubeconfig for Karmada's API server as the service account placement.
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: karmada-system, name: placement}
spec:
  replicas: 2
  selector:
    matchLabels: {app: placement}
  template:
    metadata:
      labels: {app: placement}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: placement}
      containers:
        - name: controller
          image: placement:0.1.0  # Build it from the Dockerfile, and name your own copy here.
          args:
            - controller
            - --kubeconfig=/etc/placement/config
            - --listen=0.0.0.0:8472
          ports:
            - {name: http, containerPort: 8472}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: 500m, memory: 512Mi}  # Memory grows with the fleet's nodes and pods.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: kubeconfig, mountPath: /etc/placement, readOnly: true}
      volumes:
        - name: kubeconfig
          secret: {secretName: placement-kubeconfig}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {namespace: karmada-system, name: placement}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: placement}
