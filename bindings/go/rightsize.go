//go:build cgo

package placement

import "context"

// RightsizeOptions are the flags of the command line's rightsize.
type RightsizeOptions struct {
	// Survive is "cluster", "region", "zone" or "provider", to keep room for the loss of any one.
	Survive string `json:"survive,omitempty"`
	// Local is as in WhatIfOptions.
	Local []string `json:"local,omitempty"`
	// MaxMoves is the most pods to evict. Nil sets no limit.
	MaxMoves *int64 `json:"maxMoves,omitempty"`
}

// A Plan says which nodes the fleet should have. To carry it out: add the nodes, cordon all that
// go, evict the pods in the order given, and remove the nodes.
type Plan struct {
	Minimises string `json:"minimises"` // "cost" or, if no node has a price, "nodes".
	Totals
	Add      []Addition   `json:"add"`
	Moves    []Eviction   `json:"moves"`
	Remove   []Removal    `json:"remove"`
	Pinned   []PinnedNode `json:"pinned,omitempty"`
	Clusters []Totals     `json:"clusters"`
	// Unsurvived lists what fails even with every node that could be added. The plan is then empty.
	Unsurvived []BindingOutcome `json:"unsurvived,omitempty"`
	Notes      []string         `json:"notes,omitempty"`
}

// Totals are the nodes and costs of one cluster, or of the whole fleet, before and after a Plan.
type Totals struct {
	Name         string  `json:"name,omitempty"`
	HourlyBefore float64 `json:"hourlyBefore,omitempty"`
	HourlyAfter  float64 `json:"hourlyAfter,omitempty"`
	// LowerBound is an hourly cost or a number of nodes, as Plan.Minimises says. No safe plan goes
	// below it.
	LowerBound  float64 `json:"lowerBound"`
	NodesBefore int64   `json:"nodesBefore"`
	NodesAfter  int64   `json:"nodesAfter"`
}

// An Addition is the nodes to add to one node group.
type Addition struct {
	Cluster   string `json:"cluster"`
	NodeGroup string `json:"nodeGroup"`
	Nodes     int32  `json:"nodes"`
	// TargetSize is the group's size with these nodes, before any node is removed.
	TargetSize  int32   `json:"targetSize"`
	HourlyPrice float64 `json:"hourlyPrice,omitempty"` // The price of all these nodes.
}

// An Eviction moves one pod.
type Eviction struct {
	Cluster string `json:"cluster"`
	Pod     string `json:"pod"` // NAMESPACE/NAME.
	From    string `json:"from"`
	To      string `json:"to"` // Where the member's scheduler would put it. New nodes are GROUP/new-N.
}

// A Removal is one node to remove.
type Removal struct {
	Cluster     string  `json:"cluster"`
	Node        string  `json:"node"`
	NodeGroup   string  `json:"nodeGroup,omitempty"`
	HourlyPrice float64 `json:"hourlyPrice,omitempty"`
}

// A PinnedNode stays although its pods ask for less than half of it.
type PinnedNode struct {
	Cluster string `json:"cluster"`
	Node    string `json:"node"`
	Pod     string `json:"pod,omitempty"` // The pod that keeps the node in use, if any.
	Reason  string `json:"reason"`
}

// Rightsize plans the cheapest nodes on which everything still runs. It changes nothing. If ctx
// ends first, it stops and returns ctx.Err().
func (s *Scheduler) Rightsize(ctx context.Context, options *RightsizeOptions) (*Plan, error) {
	return callToEnd[Plan](ctx, s, opRightsize, nil, options)
}
