package placement_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"placement"
)

func Example() {
	scheduler, err := placement.Open(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer scheduler.Close()

	node := `{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: 10}}}`
	if _, err := scheduler.Apply(node, &placement.UpdateOptions{Cluster: "east"}); err != nil {
		log.Fatal(err)
	}
	reservation, err := scheduler.Reserve(map[string]any{
		"apiVersion": "placement/v1", "kind": "PlacementRequest",
		"metadata": map[string]any{"namespace": "shop", "name": "web"},
		"spec":     map[string]any{"replicas": 3},
	}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, cluster := range reservation.Clusters {
		fmt.Println(reservation.Phase, cluster.Replicas, "in", cluster.Name)
	}

	// Write the decision to the API server here, and call Release if that fails.
	confirmed, err := scheduler.Confirm(reservation)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(confirmed.Phase, confirmed.Request)
	// Output:
	// Reserved 3 in east
	// Confirmed PlacementRequest shop/web
}

func ExampleScheduler_Find() {
	scheduler, err := placement.Open(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer scheduler.Close()

	_, err = scheduler.Find(placement.Ref{Kind: "Deployment", Namespace: "shop", Name: "web"})
	if errors.Is(err, placement.ErrNotFound) {
		fmt.Println(err)
	}
	// Output: placement: Deployment shop/web has no reservation
}

func ExampleScheduler_WhatIf() {
	scheduler, err := placement.Open(&placement.Options{
		Fleet: []placement.FleetPath{{Path: "../../samples/outage/fleet"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer scheduler.Close()

	result, err := scheduler.WhatIf(context.Background(), nil, &placement.WhatIfOptions{Lose: []string{"region=us"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, binding := range result.Bindings {
		if !binding.Scheduled() {
			fmt.Println(binding.Request.Name, "is short of", binding.Shortfall)
		}
	}
	// Output:
	// checkout-deployment is short of 0
	// ranker-deployment is short of 2
}
