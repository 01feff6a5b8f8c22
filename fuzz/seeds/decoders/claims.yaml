{apiVersion: v1, kind: Node, metadata: {name: n, labels: {zone: a}}, status: {allocatable: {cpu: 8, pods: 9}}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: d,
 volumeBindingMode: WaitForFirstConsumer, allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: d}, spec: {storageCapacity: true}}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: n},
 spec: {drivers: [{name: d, topologyKeys: [zone], allocatable: {count: 3}}]}}
---
{apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: c}, storageClassName: disk,
 nodeTopology: {matchLabels: {zone: a}}, capacity: 9Gi, maximumVolumeSize: 2Gi}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: a},
 spec: {nodeName: n, source: {persistentVolumeName: v}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: v},
 spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: d, volumeHandle: h},
        claimRef: {namespace: default, name: data-db-0, uid: u},
        nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: v, accessModes: [ReadWriteOnce]},
 metadata: {name: data-db-0, annotations: {pv.kubernetes.io/bind-completed: "yes"}}}
---
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu},
 spec: {extendedResourceName: example.com/gpu, selectors: [{cel: {expression: "device.driver == 'g'"}}]}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: s},
 spec: {driver: g, nodeName: n, pool: {name: n, generation: 1, resourceSliceCount: 1},
        sharedCounters: [{name: card, counters: {cores: {value: 2}}}],
        devices: [{name: a, attributes: {root: {int: 1}, cuda: {version: 8.0.0}}, allowMultipleAllocations: true,
                   capacity: {memory: {value: 8, requestPolicy: {default: 2, validRange: {min: 2, step: 2, max: 6}}}},
                   consumesCounters: [{counterSet: card, counters: {cores: {value: 1}}}],
                   taints: [{key: hot, effect: NoSchedule}]}]}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: held},
 spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu, allocationMode: All}}]}},
 status: {reservedFor: [{name: p}],
          allocation: {devices: {results: [{driver: g, pool: n, device: a, shareID: i, consumedCapacity: {memory: 2}}]}}}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: t},
 spec: {spec: {devices: {constraints: [{matchAttribute: g/root, requests: [r/x]}],
   requests: [{name: r, firstAvailable: [{name: x, deviceClassName: gpu, count: 1, capacity: {requests: {memory: 3}},
                                          tolerations: [{operator: Exists}]}]}]}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: p},
 spec: {nodeName: n, resourceClaims: [{name: g, resourceClaimTemplateName: t}],
        volumes: [{name: e, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: disk}}}}]},
 status: {resourceClaimStatuses: [{name: g, resourceClaimName: held}]}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db},
 spec: {replicas: 2, ordinals: {start: 0},
        volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disk, resources: {requests: {storage: 1Gi}}}}],
        template: {spec: {resourceClaims: [{name: g, resourceClaimTemplateName: t}],
                          volumes: [{name: data, persistentVolumeClaim: {claimName: c}}, {name: r, rbd: {image: i}}]}}}}
