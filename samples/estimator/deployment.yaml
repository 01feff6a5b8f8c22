# Apply this to the cluster that hosts Karmada. It needs two Secrets:
#   placement-reader-kubeconfig  Under the key `config`, a kubeconfig for Karmada's API server as the
#                                service account placement-reader of samples/controller/rbac.yaml.
#   placement-estimator-tls      tls.crt and tls.key for the Service below, and the ca.crt that has
#                                signed the certificates of Karmada's scheduler and descheduler.
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: karmada-system, name: placement-estimator}
spec:
  replicas: 2
  selector:
    matchLabels: {app: placement-estimator}
  template:
    metadata:
      labels: {app: placement-estimator}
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
            matchLabels: {app: placement-estimator}
      containers:
        - name: estimator
          image: placement:0.1.0  # Build it from samples/controller/Dockerfile.
          args:
            - estimator
            - --kubeconfig=/etc/placement/config
            - --listen=0.0.0.0:10352
            - --tls-cert=/etc/tls/tls.crt
            - --tls-key=/etc/tls/tls.key
            - --client-ca=/etc/tls/ca.crt
            - --metrics-listen=0.0.0.0:8472
          ports:
            - {name: grpc, containerPort: 10352}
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
            - {name: tls, mountPath: /etc/tls, readOnly: true}
      volumes:
        - name: kubeconfig
          secret: {secretName: placement-reader-kubeconfig}
        - name: tls
          secret: {secretName: placement-estimator-tls}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {namespace: karmada-system, name: placement-estimator}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: placement-estimator}
---
apiVersion: v1
kind: Service
metadata: {namespace: karmada-system, name: placement-estimator}
spec:
  selector: {app: placement-estimator}
  ports:
    - {name: grpc, port: 10352, targetPort: grpc}
