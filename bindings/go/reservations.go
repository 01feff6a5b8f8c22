package placement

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
	PhaseEnded     Phase = "Ended"     // Its pods showed, or its time ran out.
)

// A Reservation is a Decision and what has become of it.
type Reservation struct {
	Decision
	Phase Phase `json:"phase"`
	// ExpiresInSeconds is set by Find, Confirm and Allow while it holds room.
	ExpiresInSeconds int64 `json:"expiresInSeconds,omitempty"`
	// PendingPlugins is set by Waiting.
	PendingPlugins []string `json:"pendingPlugins,omitempty"`
}

// A ReservationBatch has a Reservation for each request, in input order.
type ReservationBatch struct {
	Reservations []Reservation `json:"decisions"`
	Notes        []string      `json:"notes,omitempty"` // What was skipped, and the like.
}

// ReserveOptions are for Reserve.
type ReserveOptions struct {
	DecideOptions
	// IdempotencyKey makes a repeat of a recent call return that call's answer, and reserve nothing.
	// The same key with other input is ErrConflict.
	IdempotencyKey string `json:"idempotencyKey,omitempty"`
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

type requestBody struct {
	Request Ref `json:"request"`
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
func (s *Scheduler) Find(request Ref) (*Reservation, error) {
	return call[Reservation](s, opFind, requestBody{request}, nil)
}

// Confirm says that a decision has been written. It may be repeated. If the room is no longer held,
// it returns ErrConflict or ErrNotFound: reserve again.
func (s *Scheduler) Confirm(request Ref) (*Reservation, error) {
	return call[Reservation](s, opConfirm, requestBody{request}, nil)
}

// Release gives a reservation's room back, and reports whether it held any.
func (s *Scheduler) Release(request Ref) (bool, error) {
	reply, err := call[struct{ Released bool }](s, opRelease, requestBody{request}, nil)
	return err == nil && reply.Released, err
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
func (s *Scheduler) Allow(request Ref, options *AllowOptions) (*Reservation, error) {
	return call[Reservation](s, opAllow, requestBody{request}, options)
}

// Reject fails a waiting reservation, with message as the reason, and gives its room back.
func (s *Scheduler) Reject(request Ref, message string) (*Reservation, error) {
	return call[Reservation](s, opReject, requestBody{request}, map[string]string{"message": message})
}

// Rebuild holds, as confirmed, the replicas that bindings have and the fleet does not show yet.
// Call it after a restart, once the fleet and its bindings are applied.
func (s *Scheduler) Rebuild() error {
	_, err := call[Fleet](s, opRebuild, nil, nil)
	return err
}
