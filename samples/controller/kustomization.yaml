# Apply this to the cluster that hosts Karmada, with `kubectl apply -k`. First create the Secret that
# deployment.yaml names, and put the name of your own copy of the image here.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: karmada-system
resources: [deployment.yaml]
images:
  - {name: placement, newName: placement, newTag: 0.1.0}
