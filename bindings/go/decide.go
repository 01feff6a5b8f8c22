//go:build cgo

package placement

import "context"

// DecideOptions are for Decide, and part of the options of every call that decides.
type DecideOptions struct {
	// Explain fills in Decision.Explain.
	Explain bool `json:"explain,omitempty"`
	// Top is how many alternative clusters and nodes to list.
	Top int `json:"top,omitempty"`
	// Preempt lets a replica that fits nowhere name pods of lower priority to evict.
	Preempt bool `json:"preempt,omitempty"`
	// Strict fails a request if some check could not be made because the input lacks the facts.
	Strict bool `json:"strict,omitempty"`
	// Fixes fills in Decision.Fixes. The calls that reserve refuse it.
	Fixes bool `json:"fixes,omitempty"`
}

// DecideBatchOptions are for DecideBatch.
type DecideBatchOptions struct {
	DecideOptions
	// Independent keeps each request from seeing the room that others would take.
	Independent bool `json:"independent,omitempty"`
	// ReservePartial makes later requests treat the room of a failed request's Partial as taken.
	ReservePartial bool `json:"reservePartial,omitempty"`
	// Together puts all the replicas of all the requests into a single cluster, or places nothing.
	Together bool `json:"together,omitempty"`
}

// A DecisionBatch has a Decision for each request, in input order.
type DecisionBatch struct {
	Decisions []Decision `json:"decisions"`
	Notes     []string   `json:"notes,omitempty"` // What was skipped, and the like.
}

// Decide places one PlacementRequest, binding, or workload with its policy. It takes no room.
func (s *Scheduler) Decide(request any, options *DecideOptions) (*Decision, error) {
	return call[Decision](s, opDecide, request, options)
}

// DecideBatch places any number of requests, highest priority first. It takes no room.
func (s *Scheduler) DecideBatch(requests any, options *DecideBatchOptions) (*DecisionBatch, error) {
	return call[DecisionBatch](s, opDecideBatch, requests, options)
}

// DecideContext is like Decide, but stops when ctx ends. A request that is not decided by then
// fails with the reason DeadlineExceeded. If ctx ends before the call starts, the error may be
// ctx.Err().
func (s *Scheduler) DecideContext(ctx context.Context, request any, options *DecideOptions) (*Decision, error) {
	return callContext[Decision](ctx, s, opDecide, request, options)
}

// DecideBatchContext is like DecideBatch, but stops when ctx ends, as DecideContext does.
func (s *Scheduler) DecideBatchContext(ctx context.Context, requests any, options *DecideBatchOptions) (*DecisionBatch, error) {
	return callContext[DecisionBatch](ctx, s, opDecideBatch, requests, options)
}
