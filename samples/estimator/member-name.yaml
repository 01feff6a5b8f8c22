# Apply one of these to Karmada's API server for each member, with its name in place of member1.
# Karmada looks a member's estimator up by that name, and they all lead to the one Service.
apiVersion: v1
kind: Service
metadata: {namespace: karmada-system, name: karmada-scheduler-estimator-member1}
spec:
  type: ExternalName
  externalName: placement-estimator.karmada-system.svc.cluster.local
  ports:
    - {port: 10352, targetPort: 10352}
