//go:build cgo

// Package placement decides which clusters of a fleet, and which of their nodes, a workload's
// replicas go to. It runs the engine in this process, through the C library placement_c.
//
// # Input
//
// A parameter of type any takes Kubernetes-style objects: JSON or YAML in a []byte or a string, as
// in the command line's files, or any other value that encoding/json marshals to an object or a
// list of them. Each object needs its apiVersion and kind, which client-go's typed clients and
// informers leave empty.
//
// # Options and errors
//
// Nil options, and their zero fields, give the defaults. Structs may gain fields, so name those
// that you set. A request that does not fit is no error: its Decision says why.
package placement

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"
)

// Options are for Open.
type Options struct {
	// Profile is "default" or "karmada".
	Profile string `json:"profile,omitempty"`
	// Configuration is the text of what the command line's --config reads. Extenders are refused.
	Configuration string `json:"configuration,omitempty"`
	// Fleet is loaded before Open returns. Room is then reserved for its bindings, as by Rebuild.
	Fleet []FleetPath `json:"fleet,omitempty"`
	// Threads is the most threads that one call uses. The default is all cores.
	Threads int `json:"threads,omitempty"`
	// ReservedFor is how long a reservation lasts unless it is confirmed. The default is 30 seconds.
	ReservedFor time.Duration `json:"-"`
	// ConfirmedFor is how long a confirmed one lasts if its pods never show. The default is 5 minutes.
	ConfirmedFor time.Duration `json:"-"`
	// MaxBatch is the most requests in one call. The default is 10,000.
	MaxBatch int `json:"maxBatch,omitempty"`
}

// A FleetPath is a file or a folder, as the command line's --fleet.
type FleetPath struct {
	Path    string `json:"path"`
	Cluster string `json:"cluster,omitempty"` // The cluster of objects that do not name one.
}

// Each call into C holds a thread, and Go aborts a program that has 10,000.
const maxCallsInFlight = 256

// A Scheduler holds a fleet and the reservations on it. Get one from Open. It is safe for
// concurrent use, and never promises the same room twice.
type Scheduler struct {
	handle   *handle
	opened   openReply
	inFlight chan struct{} // A call holds one place while it uses handle. Close takes all for good.
	closing  chan struct{}
	once     sync.Once
}

type openReply struct {
	Warnings []string `json:"warnings"`
	Notes    []string `json:"notes"`
}

// Open makes a Scheduler. Show its Warnings to the user, and Close it when done.
func Open(options *Options) (*Scheduler, error) {
	if options == nil {
		options = &Options{}
	}
	encoded, err := encode(struct {
		*Options
		ReservedFor  float64 `json:"reservedForSeconds,omitempty"`
		ConfirmedFor float64 `json:"confirmedForSeconds,omitempty"`
	}{options, options.ReservedFor.Seconds(), options.ConfirmedFor.Seconds()})
	if err != nil {
		return nil, err
	}
	s := &Scheduler{inFlight: make(chan struct{}, maxCallsInFlight), closing: make(chan struct{})}
	if s.handle, err = openHandle(encoded, &s.opened); err != nil {
		return nil, err
	}
	return s, nil
}

// Warnings returns the settings of Options.Configuration that are not honoured.
func (s *Scheduler) Warnings() []string { return append([]string(nil), s.opened.Warnings...) }

// Notes returns what was skipped of Options.Fleet, and the like.
func (s *Scheduler) Notes() []string { return append([]string(nil), s.opened.Notes...) }

// Close stops any WhatIf, Rightsize or CountCapacity, and any call whose context can be cancelled.
// It waits for the other calls in flight, and frees the Scheduler. Later calls return ErrClosed.
// Closing again does nothing. The error is always nil.
func (s *Scheduler) Close() error {
	if s == nil || s.handle == nil {
		return nil
	}
	s.once.Do(func() {
		close(s.closing)
		for i := 0; i < maxCallsInFlight; i++ {
			s.inFlight <- struct{}{}
		}
		closeHandle(s.handle)
	})
	return nil
}

// encode passes text through and marshals anything else. Nil of any type is no text.
func encode(value any) ([]byte, error) {
	switch value := value.(type) {
	case []byte:
		return value, nil
	case json.RawMessage:
		return value, nil
	case string:
		return []byte(value), nil
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, &refusal{ErrInvalid, fmt.Sprintf("cannot marshal a %T: %v", value, err)}
	}
	if string(encoded) == "null" {
		return nil, nil
	}
	return encoded, nil
}

// call runs op and decodes its reply.
func call[Reply any](s *Scheduler, op operation, input, options any) (*Reply, error) {
	return callContext[Reply](context.Background(), s, op, input, options)
}

// callContext is like call, but ctx ends both the wait for a turn and the call itself.
func callContext[Reply any](ctx context.Context, s *Scheduler, op operation, input, options any) (*Reply, error) {
	if s.handle == nil {
		return nil, ErrClosed
	}
	encodedInput, err := encode(input)
	if err != nil {
		return nil, err
	}
	encodedOptions, err := encode(options)
	if err != nil {
		return nil, err
	}
	select {
	case s.inFlight <- struct{}{}:
		defer func() { <-s.inFlight }()
	case <-s.closing:
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	h := s.handle
	if ctx.Done() != nil {
		if h = stoppable(s.handle); h == nil {
			return nil, ErrInternal
		}
		defer s.stopWith(ctx, h)()
	}
	reply := new(Reply)
	if err := op.run(h, encodedInput, encodedOptions, reply); err != nil {
		return nil, err
	}
	return reply, nil
}

// stopWith stops the handle when ctx ends or the Scheduler closes. The result frees the handle.
func (s *Scheduler) stopWith(ctx context.Context, h *handle) (free func()) {
	if ctx.Err() != nil {
		stopHandle(h)
	}
	returned, freed := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(freed)
		select {
		case <-ctx.Done():
		case <-s.closing:
		case <-returned:
		}
		stopHandle(h)
		<-returned
		closeHandle(h)
	}()
	return func() {
		close(returned)
		<-freed
	}
}
