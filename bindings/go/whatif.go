//go:build cgo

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
	// Rebalance moves each binding toward where a fresh decision would put it.
	Rebalance bool `json:"rebalance,omitempty"`
	// MaxMoves, unless it is nil, is the most replicas that Rebalance may move.
	MaxMoves *int64 `json:"maxMoves,omitempty"`
	// CompareProfile is "karmada", to list where Karmada would answer differently.
	CompareProfile string `json:"compareProfile,omitempty"`
	// Strict fails a binding if some check could not be made because the input lacks the facts.
	Strict bool `json:"strict,omitempty"`
	// LoseNodes lists label selectors, as for kubectl -l. The nodes that match one are lost.
	LoseNodes []string `json:"loseNodes,omitempty"`
	// EachNodes is a node label, to lose the nodes of each of its values in turn.
	EachNodes string `json:"eachNodes,omitempty"`
	// Local lists namespaces whose workloads stay with their cluster, unless they have a binding.
	Local []string `json:"local,omitempty"`
	// Fixes fills in the Decision.Fixes of failures.
	Fixes bool `json:"fixes,omitempty"`
}

// A WhatIfResult lists the bindings that would change or no longer fit.
type WhatIfResult struct {
	Fits     bool             `json:"fits"` // Whether every binding still fits.
	Bindings []BindingOutcome `json:"bindings"`
	Notes    []string         `json:"notes,omitempty"`
	// Scenarios has the starting point, and then one for each loss of Each or EachNodes.
	Scenarios []Scenario `json:"scenarios"`
}

// A Scenario says what one loss takes away, and what it does besides moving replicas.
type Scenario struct {
	// Lost is the value of Each or EachNodes that this scenario loses. Its BindingOutcomes have the
	// same Lost.
	Lost          string         `json:"lost,omitempty"`
	Fits          bool           `json:"fits"`
	LostClusters  []string       `json:"lostClusters,omitempty"`
	LostNodes     []LostNodes    `json:"lostNodes,omitempty"`
	LeftBehind    LeftBehind     `json:"leftBehind"`
	BlockedDrains []BlockedDrain `json:"blockedDrains,omitempty"`
}

// LostNodes are the nodes that a cluster loses, while it keeps others.
type LostNodes struct {
	Cluster string   `json:"cluster"`
	Nodes   []string `json:"nodes"`
}

// LeftBehind counts the lost pods that nothing starts elsewhere.
type LeftBehind struct {
	PerNode   int64 `json:"perNode,omitempty"` // Those of DaemonSets, and static pods.
	Local     int64 `json:"local,omitempty"`   // Those of kube-* and WhatIfOptions.Local.
	Ownerless int64 `json:"ownerless,omitempty"`
	// OwnerlessNames has the first 100 of the ownerless pods by name, as CLUSTER/NAMESPACE/NAME.
	OwnerlessNames []string `json:"ownerlessNames,omitempty"`
}

// A BlockedDrain is a PodDisruptionBudget that would keep kubectl drain from emptying the lost nodes.
type BlockedDrain struct {
	Cluster string `json:"cluster"`
	Budget  string `json:"budget"` // NAMESPACE/NAME.
	Message string `json:"message"`
}

// A BindingOutcome is a binding's new Decision, and the moves that lead to it.
type BindingOutcome struct {
	Decision
	Moves      []Move      `json:"moves"`
	Lost       string      `json:"lost,omitempty"`       // What was lost, with Each.
	Comparison *Comparison `json:"comparison,omitempty"` // Set if CompareProfile answers otherwise.
	// LosesData says that some replicas start in a cluster that lacks their volumes.
	LosesData bool `json:"losesData,omitempty"`
}

// A Move is a number of replicas that go from one cluster to another. If From is empty they are
// added, and if To is empty they are removed. If From equals To, the pods of lost nodes go to other
// nodes of their cluster.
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

// WhatIf decides the fleet's workloads again on an altered copy of it. changes holds changed
// policies or workloads, or is nil. If ctx ends first, it stops and returns ctx.Err().
func (s *Scheduler) WhatIf(ctx context.Context, changes any, options *WhatIfOptions) (*WhatIfResult, error) {
	return callToEnd[WhatIfResult](ctx, s, opWhatIf, changes, options)
}

// callToEnd is for a call that has no result unless it is done. It returns why it was stopped.
func callToEnd[Result any](ctx context.Context, s *Scheduler, op operation, input, options any) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	watched, finish := context.WithCancel(ctx) // So that Close stops it too, whatever ctx is.
	defer finish()
	result, err := callContext[Result](watched, s, op, input, options)
	if !errors.Is(err, errStopped) {
		return result, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, ErrClosed
}
