package main

import (
	"errors"
	"fmt"
	"sync"

	"placement"
)

type object = map[string]any

const replicasEach = 3

var oneCPU = []object{{"resources": object{"requests": object{"cpu": "1"}}}}

// An apiServer stands in for the control plane. It keeps bindings, and refuses every fourth write.
type apiServer struct {
	mutex    sync.Mutex
	bindings map[string]map[string]int32 // Replicas by workload and cluster.
	writes   int
}

// request returns a workload, with the clusters that run it now.
func (a *apiServer) request(name string) object {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	var clusters []object
	for cluster, replicas := range a.bindings[name] {
		clusters = append(clusters, object{"name": cluster, "replicas": replicas})
	}
	return requestFor(name, replicasEach, clusters)
}

func (a *apiServer) writeBinding(decision placement.Decision) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.writes++; a.writes%4 == 0 {
		return errors.New("the write timed out")
	}
	binding := map[string]int32{}
	for _, cluster := range decision.Clusters {
		binding[cluster.Name] = cluster.Replicas
	}
	a.bindings[decision.Request.Name] = binding
	return nil
}

// evict takes a cluster out of all bindings, and returns the workloads that it ran.
func (a *apiServer) evict(cluster string) (names []string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for name, binding := range a.bindings {
		if binding[cluster] > 0 {
			names = append(names, name)
		}
		delete(binding, cluster)
	}
	return names
}

func (a *apiServer) replicas() (total int32) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, binding := range a.bindings {
		for _, replicas := range binding {
			total += replicas
		}
	}
	return total
}

func requestFor(name string, replicas int, clusters []object) object {
	template := object{"metadata": object{"labels": object{"app": name}}, "spec": object{"containers": oneCPU}}
	return object{
		"apiVersion": "placement/v1", "kind": "PlacementRequest",
		"metadata": object{"namespace": "shop", "name": name},
		"spec":     object{"replicas": replicas, "template": template, "clusters": clusters},
	}
}

// podsOf returns the pods that the member clusters would start for a decision.
func podsOf(decision placement.Decision) (pods []object) {
	workload := decision.Request
	for _, cluster := range decision.Clusters {
		for _, node := range cluster.Nodes {
			for i := int32(0); i < node.Replicas; i++ {
				pods = append(pods, object{
					"apiVersion": "v1", "kind": "Pod",
					"metadata": object{
						"namespace":   workload.Namespace,
						"name":        fmt.Sprintf("%s-%d-%d", workload.Name, decision.Snapshot, len(pods)),
						"labels":      object{"app": workload.Name},
						"annotations": object{"resource.karmada.io/cached-from-cluster": cluster.Name},
					},
					"spec": object{"nodeName": node.Name, "containers": oneCPU},
				})
			}
		}
	}
	return pods
}
