// Small fleets whose figures can be worked out by hand.
export const GPU = "nvidia.com/gpu";

// Of 100 cores and 100 GiB, `used` percent are taken.
export function cluster(name, region, used, gpus = 0, gpusUsed = 0) {
  return {
    apiVersion: "cluster.karmada.io/v1alpha1",
    kind: "Cluster",
    metadata: { name },
    spec: { region },
    status: {
      apiEnablements: [
        { groupVersion: "apps/v1", resources: [{ name: "deployments", kind: "Deployment" }] },
      ],
      resourceSummary: {
        allocatable: { cpu: "100", memory: "100Gi", pods: "1000", [GPU]: `${gpus}` },
        allocated: { cpu: `${used}`, memory: `${used}Gi`, [GPU]: `${gpusUsed}` },
      },
    },
  };
}

export function binding(name, shares, resourceRequest = { cpu: "1" }, rules = {}) {
  const clusters = Object.entries(shares).map(([name, replicas]) => ({ name, replicas }));
  return {
    apiVersion: "work.karmada.io/v1alpha2",
    kind: "ResourceBinding",
    metadata: { namespace: "shop", name },
    spec: {
      resource: { apiVersion: "apps/v1", kind: "Deployment", namespace: "shop", name },
      replicas: clusters.reduce((total, share) => total + share.replicas, 0),
      replicaRequirements: { resourceRequest },
      clusters,
      placement: {
        replicaScheduling: {
          replicaSchedulingType: "Divided",
          replicaDivisionPreference: "Weighted",
          weightPreference: { dynamicWeight: "AvailableReplicas" },
        },
        ...rules,
      },
    },
  };
}

// Without region eu, 40 replicas of one core move, and `train` finds 4 of the 6 GPUs that it needs.
export const OUTAGE = [
  cluster("eu-1", "eu", 50, 8, 6),
  cluster("eu-2", "eu", 30),
  cluster("us-1", "us", 20, 5, 1),
  cluster("lab", undefined, 10),
  binding("web", { "eu-1": 6, "eu-2": 4, "us-1": 2 }),
  binding("train", { "eu-1": 6 }, { [GPU]: "1" }),
  ...Array.from({ length: 30 }, (_, i) => binding(`svc-${i + 1}`, { "eu-1": 1 })),
];

// Rules for `binding` that keep a workload to these clusters.
export const onlyIn = (...clusterNames) => ({ clusterAffinity: { clusterNames } });

// Rules for `binding` that give these clusters equal weights. Karmada then takes no account of room.
export const evenlyOver = (...clusterNames) => ({
  replicaScheduling: {
    replicaSchedulingType: "Divided",
    replicaDivisionPreference: "Weighted",
    weightPreference: { staticWeightList: [{ targetCluster: { clusterNames }, weight: 1 }] },
  },
});

// The same binding, asking for another number of replicas.
export const scaled = (object, replicas) => ({ ...object, spec: { ...object.spec, replicas } });
