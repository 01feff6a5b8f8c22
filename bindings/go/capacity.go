//go:build cgo

package placement

import "context"

// CapacityOptions are the flags of the command line's capacity.
type CapacityOptions struct {
	// Together counts whole copies of all the workloads, each copy in one cluster.
	Together bool `json:"together,omitempty"`
}

// A CapacityResult has a Capacity for each workload or, with Together, one for all.
type CapacityResult struct {
	Capacities []Capacity `json:"capacities"`
	Notes      []string   `json:"notes,omitempty"`
}

// A Capacity is how many more replicas, or copies, the present nodes take.
type Capacity struct {
	Request   Ref               `json:"request"`             // With Together, the first workload.
	Workloads []Ref             `json:"workloads,omitempty"` // With Together, all of them.
	Fits      int64             `json:"fits"`
	Clusters  []ClusterCapacity `json:"clusters"` // Those that pass the filters, in name order.
	Unchecked []Unchecked       `json:"unchecked,omitempty"`
	Warnings  []string          `json:"warnings,omitempty"`

	// MaxReplicas is that of a HorizontalPodAutoscaler that came with the workload, if one did.
	// MaxReplicasFit then says whether the replicas that run and Fits together reach it.
	MaxReplicas    int32 `json:"maxReplicas,omitempty"`
	MaxReplicasFit *bool `json:"maxReplicasFit,omitempty"`
}

// A ClusterCapacity is one cluster's part of a Capacity.
type ClusterCapacity struct {
	Name      string `json:"name"`
	Fits      int64  `json:"fits"`
	Basis     string `json:"basis"`               // As in ClusterDecision.
	LimitedBy string `json:"limitedBy,omitempty"` // What keeps one more from fitting.
	Detail    string `json:"detail,omitempty"`    // More on that, for people.
}

// CountCapacity counts how many more replicas of the workloads could be placed beside those that
// run. It takes no room. If ctx ends first, it stops and returns ctx.Err().
func (s *Scheduler) CountCapacity(ctx context.Context, workloads any, options *CapacityOptions) (*CapacityResult, error) {
	return callToEnd[CapacityResult](ctx, s, opCapacity, workloads, options)
}
