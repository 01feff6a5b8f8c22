// Command example is a reconcile loop. Four workers place twelve workloads on three clusters through
// an API server that loses writes. Then a cluster goes away, and they place its replicas again.
package main

import (
	"fmt"
	"log"

	"placement"
)

const (
	workers = 4
	node    = `{apiVersion: v1, kind: Node, metadata: {name: big}, status: {allocatable: {cpu: 20, pods: 110}}}`
	west    = `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: west}}`
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	scheduler, err := placement.Open(nil)
	if err != nil {
		return err
	}
	defer scheduler.Close()
	for _, cluster := range []string{"east", "north", "west"} {
		if _, err := scheduler.Apply(node, &placement.UpdateOptions{Cluster: cluster}); err != nil {
			return err
		}
	}
	c := &controller{scheduler, &apiServer{bindings: map[string]map[string]int32{}}}

	var names []string
	for i := 1; i <= 12; i++ {
		names = append(names, fmt.Sprint("web-", i))
	}
	c.run(names, workers)
	if err := report("three clusters", c); err != nil {
		return err
	}

	if _, err := scheduler.Delete(west, nil); err != nil {
		return err
	}
	c.run(c.server.evict("west"), workers)
	return report("without west", c)
}

// report finds the room that is left by asking for too much.
func report(stage string, c *controller) error {
	const tooMany = 100
	probe, err := c.scheduler.Decide(requestFor("probe", tooMany, nil), nil)
	if err != nil {
		return err
	}
	fmt.Printf("%s: %d replicas placed, room for %d more\n", stage, c.server.replicas(), tooMany-probe.Shortfall)
	return nil
}
