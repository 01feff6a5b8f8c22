package main

import (
	"fmt"
	"log"
	"sync"
	"time"

	"placement"
)

const maxAttempts = 5

// A controller places workloads from a queue, as one built on client-go would.
type controller struct {
	scheduler *placement.Scheduler
	server    *apiServer
}

// reconcile gives one workload its replicas. After an error it holds no new room.
func (c *controller) reconcile(name string) error {
	reservation, err := c.scheduler.Reserve(c.server.request(name), nil)
	if err != nil {
		return err
	}
	if reservation.Phase != placement.PhaseReserved {
		return fmt.Errorf("%s: %s", reservation.Phase, reservation.Message)
	}
	if err := c.server.writeBinding(reservation.Decision); err != nil {
		if _, err := c.scheduler.Release(reservation); err != nil {
			return err
		}
		return err
	}
	if _, err := c.scheduler.Confirm(reservation); err != nil {
		return err
	}
	// An informer would bring these later. Each takes over its replica's part of the reservation.
	_, err = c.scheduler.Apply(podsOf(reservation.Decision), nil)
	return err
}

// run reconciles the workloads, and retries each that fails after a growing delay. No two workers
// have the same workload at once. It returns when all are placed or given up.
func (c *controller) run(names []string, workers int) {
	type item struct {
		name    string
		attempt int
	}
	queue := make(chan item, len(names))
	defer close(queue)
	var pending sync.WaitGroup
	pending.Add(len(names))
	for _, name := range names {
		queue <- item{name, 1}
	}
	work := func(it item) {
		err := c.reconcile(it.name)
		if err != nil && it.attempt < maxAttempts {
			log.Printf("%s: %v; retrying", it.name, err)
			time.AfterFunc(time.Millisecond<<it.attempt, func() { queue <- item{it.name, it.attempt + 1} })
			return
		}
		if err != nil {
			log.Printf("%s: %v; giving up", it.name, err)
		}
		pending.Done()
	}
	for i := 0; i < workers; i++ {
		go func() {
			for it := range queue {
				work(it)
			}
		}()
	}
	pending.Wait()
}
