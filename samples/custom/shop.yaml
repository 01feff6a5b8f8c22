# Quebec is cleanest, but the Residency rules it out. Paris scores 90 and Frankfurt 30, so the
# replicas are divided 9 to 3.
apiVersion: placement/v1
kind: PlacementRequest
metadata:
  namespace: shop
  name: checkout
  annotations: {example.com/residency: customers}
spec:
  replicas: 12
  placement:
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference: {dynamicWeight: Score}
