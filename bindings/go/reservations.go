//go:build cgo

package placement

import "context"

// ApprovalLabel, with the value "required", makes a request's reservation wait for Allow or Reject.
const ApprovalLabel = "placement/approval"

// A Phase is where a reservation stands.
type Phase string

// The phases. Waiting, Reserved and Confirmed hold room.
const (
	PhaseFailed    Phase = "Failed"    // It did not fit, or was rejected.
	PhaseNominated Phase = "Nominated" // Evict its victims, and then reserve again.
	PhaseWaiting   Phase = "Waiting"   // For Allow or Reject.
	PhaseReserved  Phase = "Reserved"  // Write the decision, and then Confirm or Release.
	PhaseConfirmed Phase = "Confirmed" // The room is held until its pods show.
	PhaseEnded     Phase = "Ended"     // Its pods showed, or it expired or was replaced.
)

// A Reservation is a Decision and what has become of it.
type Reservation struct {
	Decision
	// ID distinguishes it from the workload's earlier and later reservations. It is empty if the
	// request took no room.
	ID    string `json:"reservationId,omitempty"`
	Phase Phase  `json:"phase"`
	// ExpiresInSeconds is set by Find, Confirm and Allow while it holds room.
	ExpiresInSeconds int64 `json:"expiresInSeconds,omitempty"`
	// Displaced is set by Find and Confirm if replicas have lost their room. Reserve again.
	Displaced []ClusterReplicas `json:"displaced,omitempty"`
	// PendingPlugins names the plugins that it waits for. Only Scheduler.Waiting sets it.
	PendingPlugins []string `json:"pendingPlugins,omitempty"`
}

// ClusterReplicas counts replicas in one cluster.
type ClusterReplicas struct {
	Name     string `json:"name"`
	Replicas int32  `json:"replicas"`
}

// A Hold is one entry of Scheduler.Reservations. Held lists the replicas in each cluster that the
// reservation still has room for.
type Hold struct {
	Request          Ref               `json:"request"` // The binding, if there is one.
	Workload         Ref               `json:"workload"`
	ID               string            `json:"reservationId"`
	Phase            Phase             `json:"phase"`
	ExpiresInSeconds int64             `json:"expiresInSeconds"`
	Held             []ClusterReplicas `json:"held,omitempty"`
	Displaced        []ClusterReplicas `json:"displaced,omitempty"` // Those that have lost their room.
}

// A ReservationBatch has a Reservation for each request, in input order.
type ReservationBatch struct {
	Reservations []Reservation `json:"decisions"`
	Notes        []string      `json:"notes,omitempty"` // What was skipped, and the like.
}

// ReserveOptions are for Reserve.
type ReserveOptions struct {
	DecideOptions
	// IdempotencyKey makes a repeat of a recent call reserve nothing, and return that call's decision
	// with its present Phase. The same key with other input is ErrConflict.
	IdempotencyKey string `json:"idempotencyKey,omitempty"`
	// ReservePartial reserves the Partial of a request that does not fit whole. Its Phase is then
	// PhaseReserved, although its Status is StatusUnschedulable.
	ReservePartial bool `json:"reservePartial,omitempty"`
}

// ReserveBatchOptions are for ReserveBatch.
type ReserveBatchOptions struct {
	ReserveOptions
	// Gang reserves all of the requests or none.
	Gang bool `json:"gang,omitempty"`
}

// AllowOptions are for Allow.
type AllowOptions struct {
	// Plugin is the one whose wait ends. The default is all that are pending.
	Plugin string `json:"plugin,omitempty"`
}

// A Target names a reservation. A Reservation or a Hold names that very one, so that a call about an
// old decision never acts on a newer one. A Ref, of a workload or its binding, names whichever
// reservation the workload has now.
type Target interface {
	body() requestBody
}

type requestBody struct {
	Request Ref    `json:"request"`
	ID      string `json:"reservationId,omitempty"`
	Phase   Phase  `json:"phase,omitempty"`
}

func (r Ref) body() requestBody         { return requestBody{Request: r} }
func (r Reservation) body() requestBody { return requestBody{r.Request, r.ID, r.Phase} }
func (h Hold) body() requestBody        { return requestBody{h.Request, h.ID, h.Phase} }

// bodyOf gives no text for a nil target, which the library refuses.
func bodyOf(target Target) any {
	if r, isPointer := target.(*Reservation); target == nil || isPointer && r == nil {
		return nil
	}
	return target.body()
}

// Reserve decides one request and takes the room, in place of any that the workload had reserved.
// Go by the Phase: only PhaseReserved is ready to be written.
func (s *Scheduler) Reserve(request any, options *ReserveOptions) (*Reservation, error) {
	return call[Reservation](s, opReserve, request, options)
}

// ReserveBatch is Reserve for any number of requests, highest priority first.
func (s *Scheduler) ReserveBatch(requests any, options *ReserveBatchOptions) (*ReservationBatch, error) {
	return call[ReservationBatch](s, opReserveBatch, requests, options)
}

// Find returns a reservation as it stands, or ErrNotFound. One that has ended is remembered for
// Options.ConfirmedFor, unless it was released.
func (s *Scheduler) Find(target Target) (*Reservation, error) {
	return call[Reservation](s, opFind, bodyOf(target), nil)
}

// Confirm says that a decision has been written. It may be repeated. If the room is no longer held,
// it returns ErrConflict or ErrNotFound: reserve again.
func (s *Scheduler) Confirm(target Target) (*Reservation, error) {
	return call[Reservation](s, opConfirm, bodyOf(target), nil)
}

// Release gives a reservation's room back, and reports whether it held any.
func (s *Scheduler) Release(target Target) (bool, error) {
	reply, err := call[struct{ Released bool }](s, opRelease, bodyOf(target), nil)
	return err == nil && reply.Released, err
}

// Reservations lists all the reservations that hold room, including those that Rebuild made.
func (s *Scheduler) Reservations() ([]Hold, error) {
	reply, err := call[struct{ Reservations []Hold }](s, opReservations, nil, nil)
	if err != nil {
		return nil, err
	}
	return reply.Reservations, nil
}

// Waiting returns the reservations in PhaseWaiting.
func (s *Scheduler) Waiting() ([]Reservation, error) {
	batch, err := call[ReservationBatch](s, opWaiting, nil, nil)
	if err != nil {
		return nil, err
	}
	return batch.Reservations, nil
}

// Allow ends a reservation's wait. It returns ErrConflict if there is no such wait.
func (s *Scheduler) Allow(target Target, options *AllowOptions) (*Reservation, error) {
	return call[Reservation](s, opAllow, bodyOf(target), options)
}

// Reject fails a waiting reservation, with message as the reason, and gives its room back.
func (s *Scheduler) Reject(target Target, message string) (*Reservation, error) {
	return call[Reservation](s, opReject, bodyOf(target), map[string]string{"message": message})
}

// Rebuild makes confirmed reservations for the replicas that bindings list but whose pods the fleet
// does not show yet. Call it after a restart, once the fleet and its bindings are applied.
func (s *Scheduler) Rebuild() error {
	_, err := call[Fleet](s, opRebuild, nil, nil)
	return err
}

// ReserveContext is like Reserve, but stops when ctx ends, as DecideContext does. A request that
// ran out of time reserves nothing.
func (s *Scheduler) ReserveContext(ctx context.Context, request any, options *ReserveOptions) (*Reservation, error) {
	return callContext[Reservation](ctx, s, opReserve, request, options)
}

// ReserveBatchContext is like ReserveBatch, but stops when ctx ends. The requests that were decided
// in time keep their reservations.
func (s *Scheduler) ReserveBatchContext(ctx context.Context, requests any, options *ReserveBatchOptions) (*ReservationBatch, error) {
	return callContext[ReservationBatch](ctx, s, opReserveBatch, requests, options)
}
