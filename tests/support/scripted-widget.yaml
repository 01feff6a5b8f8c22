# A kind that only a script can count, whose pod gets a RuntimeClass from an override.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: widgets}
spec:
  target: {apiVersion: example.com/v1, kind: Widget}
  customizations:
    replicaResource:
      luaScript: |
        function GetReplicas(widget)
          return widget.spec.pairs * 2, require('kube').accuratePodRequirements(widget.spec.pod)
        end
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {namespace: shop, name: sandboxed}
spec:
  overrideRules:
    - overriders:
        plaintext: [{operator: add, path: /spec/pod/spec/runtimeClassName, value: sandbox}]
---
apiVersion: example.com/v1
kind: Widget
metadata: {namespace: shop, name: web}
spec:
  pairs: 1
  pod: {spec: {containers: [{name: web, image: web}]}}
