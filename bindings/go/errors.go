//go:build cgo

package placement

import (
	"encoding/json"
	"errors"
)

// Test for these with errors.Is. The error itself says what was found and what would work.
var (
	// ErrInvalid means bad input or options. The call changed nothing.
	ErrInvalid = errors.New("placement: invalid input")
	// ErrNotFound means that the request has no reservation.
	ErrNotFound = errors.New("placement: no such reservation")
	// ErrConflict means that the reservation's phase rules the call out, or that an idempotency key
	// was used with other input.
	ErrConflict = errors.New("placement: conflict")
	// ErrTooLarge means that a batch is over Options.MaxBatch.
	ErrTooLarge = errors.New("placement: batch too large")
	// ErrInternal means no memory, or a bug. The call may have taken effect.
	ErrInternal = errors.New("placement: internal error")
	// ErrClosed means that the Scheduler has been closed.
	ErrClosed = errors.New("placement: scheduler is closed")

	errStopped = errors.New("placement: stopped")
)

// A refusal is one of the errors above, with the library's message.
type refusal struct {
	kind    error
	message string
}

func (r *refusal) Error() string { return "placement: " + r.message }
func (r *refusal) Unwrap() error { return r.kind }

func newRefusal(kind error, body []byte) error {
	var reply struct{ Error struct{ Message string } }
	if json.Unmarshal(body, &reply) != nil {
		return kind // The library had no memory for a message.
	}
	return &refusal{kind, reply.Error.Message}
}
