package placement

import (
	"context"
	"errors"
)

// WhatIfOptions are the flags of the command line's whatif.
type WhatIfOptions struct {
	// Lose lists clusters by name, or groups of them such as "region=us".
	Lose []string `json:"lose,omitempty"`
	// Each is "cluster", "region", "zone" or "provider", to lose each of those in turn.
	Each string `json:"each,omitempty"`
	// Rebalance decides every binding afresh.
	Rebalance bool `json:"rebalance,omitempty"`
	// MaxMoves, unless it is nil, is the most replicas that Rebalance may move.
	MaxMoves *int64 `json:"maxMoves,omitempty"`
	// CompareProfile is "karmada", to list where Karmada would answer differently.
	CompareProfile string `json:"compareProfile,omitempty"`
	// Strict fails a binding of which something could not be checked.
	Strict bool `json:"strict,omitempty"`
}

// A WhatIfResult lists the bindings that would change or no longer fit.
type WhatIfResult struct {
	Fits     bool             `json:"fits"` // Whether all of them still do.
	Bindings []BindingOutcome `json:"bindings"`
	Notes    []string         `json:"notes,omitempty"`
}

// A BindingOutcome is a binding's new Decision, and the way there.
type BindingOutcome struct {
	Decision
	Moves      []Move      `json:"moves"`
	Lost       string      `json:"lost,omitempty"`       // What was lost, with Each.
	Comparison *Comparison `json:"comparison,omitempty"` // Set if CompareProfile answers otherwise.
}

// A Move is of replicas between clusters. Without From they are added, and without To they go.
type Move struct {
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
	Replicas int32  `json:"replicas"`
}

// A Comparison is the other profile's Decision, and why it differs.
type Comparison struct {
	Decision Decision `json:"decision"`
	Reasons  []string `json:"reasons"`
}

// WhatIf decides the fleet's bindings again on an altered copy of it. changes holds changed
// policies or workloads, or is nil. If ctx ends first, it stops and returns ctx.Err().
func (s *Scheduler) WhatIf(ctx context.Context, changes any, options *WhatIfOptions) (*WhatIfResult, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	watched, finish := context.WithCancel(ctx) // So that Close stops it too, whatever ctx is.
	defer finish()
	result, err := callContext[WhatIfResult](watched, s, opWhatIf, changes, options)
	if !errors.Is(err, errStopped) {
		return result, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, ErrClosed
}
