# What a node costs for an hour, by its label node.kubernetes.io/instance-type.
apiVersion: placement/v1
kind: PriceTable
metadata: {name: on-demand}
spec:
  hourly:
    m6i.xlarge: 0.19
    m6i.2xlarge: 0.38
    r6i.2xlarge: 0.50
