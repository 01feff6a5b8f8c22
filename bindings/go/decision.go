//go:build cgo

package placement

// A Ref names a request, and so its reservation.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// String returns "Deployment shop/web", or "Kind name" without a namespace.
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// A Status says whether a request was placed.
type Status string

// The statuses.
const (
	StatusScheduled     Status = "Scheduled"
	StatusUnschedulable Status = "Unschedulable"
)

// A Reason says why a request was not placed. Later versions may add more.
type Reason string

// The reasons.
const (
	ReasonNoPolicy             Reason = "NoPolicy"             // No policy selects the workload.
	ReasonNoClusterFit         Reason = "NoClusterFit"         // The cluster filters left nothing.
	ReasonUnschedulable        Reason = "Unschedulable"        // Too little room, or a rule cannot be kept.
	ReasonSchedulerError       Reason = "SchedulerError"       // Karmada's name for a failed selection.
	ReasonWouldMoveReplicas    Reason = "WouldMoveReplicas"    // It fits only by moving running replicas.
	ReasonSearchLimit          Reason = "SearchLimit"          // The search gave up; an answer may exist.
	ReasonNoSharedArchitecture Reason = "NoSharedArchitecture" // The pod's images have none in common.
	ReasonInvalidRequest       Reason = "InvalidRequest"       // The engine cannot take the request.
	ReasonPluginError          Reason = "PluginError"          // A plugin broke its contract.
	ReasonSuspended            Reason = "Suspended"            // The binding's scheduling is suspended.
	ReasonDeadlineExceeded     Reason = "DeadlineExceeded"     // The context ended first.
	ReasonConflict             Reason = "Conflict"             // The fleet kept changing; try again.
	ReasonUnchecked            Reason = "Unchecked"            // With Strict: the input lacks facts.
	ReasonUnknownWorkload      Reason = "UnknownWorkload"      // Its pods could not be counted.
	ReasonRolloutBlocked       Reason = "RolloutBlocked"       // A rolling update would stick.
	ReasonInternalError        Reason = "InternalError"        // A bug, or no memory.
)

// A Decision says where a request's replicas go, or why they cannot.
type Decision struct {
	Request  Ref    `json:"request"`
	Snapshot uint64 `json:"snapshot"` // The version of the fleet that it was decided on.
	Status   Status `json:"status"`

	// The fields from Reason to Fixes are set only if the request was not placed.
	Reason    Reason `json:"reason,omitempty"`
	Message   string `json:"message,omitempty"`   // One line, for people.
	LimitedBy string `json:"limitedBy,omitempty"` // The resource or rule that stood in the way.
	Shortfall int64  `json:"shortfall,omitempty"` // The replicas that found no room.
	// Partial is the best placement that can be had instead, in rank order. It is nil if it would
	// equal the previous placement, and points to an empty list if the workload must leave all of
	// its clusters.
	Partial *[]ClusterDecision `json:"partial,omitempty"`
	Fixes   []Fix              `json:"fixes,omitempty"` // With DecideOptions.Fixes, the smallest first.

	Policy       string            `json:"policy,omitempty"`
	AffinityName string            `json:"affinityName,omitempty"`
	Clusters     []ClusterDecision `json:"clusters,omitempty"`     // In rank order.
	HourlyCost   *float64          `json:"hourlyCost,omitempty"`   // Nil unless each cluster has one.
	Alternatives []Alternative     `json:"alternatives,omitempty"` // The next clusters, with Top.
	Explain      *Explanation      `json:"explain,omitempty"`
	Warnings     []string          `json:"warnings,omitempty"`
	Unchecked    []Unchecked       `json:"unchecked,omitempty"`
}

// A Fix is one change that makes a failed request fit. It has been tried.
type Fix struct {
	// Kind is "toleration", "nodeSelector", "requests", "replicas", "policy" or "nodes".
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Nodes   int32  `json:"nodes,omitempty"` // With the kind "nodes", how many to add.
}

// An Unchecked is a check that a decision could not make, because the input lacks the facts.
type Unchecked struct {
	What    string `json:"what"` // A short, stable name, such as "node sizes".
	Cluster string `json:"cluster,omitempty"`
	Message string `json:"message"` // For people: what is missing, and how to supply it.
}

// Scheduled reports whether the request was placed.
func (d *Decision) Scheduled() bool { return d.Status == StatusScheduled }

// A ClusterDecision is one cluster's part of a Decision.
type ClusterDecision struct {
	Name     string `json:"name"`
	Score    int64  `json:"score"`
	Replicas int32  `json:"replicas"` // The new total.
	// Basis is what the cluster's room for more replicas was worked out from: "nodes", "models",
	// "summary" or "unknown".
	Basis        string         `json:"basis"`
	Nodes        []NodeDecision `json:"nodes,omitempty"`    // Where the added replicas fit.
	Unplaced     int32          `json:"unplaced,omitempty"` // Those that fit no node (karmada profile).
	ScaleUp      []ScaleUp      `json:"scaleUp,omitempty"`  // Replicas on new nodes are not in Nodes.
	HourlyCost   *float64       `json:"hourlyCost,omitempty"`
	Preempt      []Preemption   `json:"preempt,omitempty"`
	Alternatives []Alternative  `json:"alternatives,omitempty"` // The next nodes, with Top.
}

// A NodeDecision is the replicas that a decision adds to one node.
type NodeDecision struct {
	Name      string `json:"name"`
	Score     int64  `json:"score"`
	Replicas  int32  `json:"replicas"`
	Component string `json:"component,omitempty"`
	Upcoming  bool   `json:"upcoming,omitempty"` // The node is on order, and Name is a stand-in.
	// Devices has DRIVER/POOL/NAME of each device that the replicas take, whole or in part.
	Devices []string `json:"devices,omitempty"`
}

// A ScaleUp is the nodes that a node group must add. Nodes is 0 if the replicas fit on nodes that
// an earlier decision planned and that nobody has ordered yet. The group must then still be raised
// to TargetSize.
type ScaleUp struct {
	NodeGroup   string   `json:"nodeGroup"`
	Nodes       int32    `json:"nodes"`
	Replicas    int32    `json:"replicas"`              // How many go on the new nodes.
	HourlyPrice *float64 `json:"hourlyPrice,omitempty"` // The price of all the new nodes.
	TargetSize  int32    `json:"targetSize,omitempty"`  // The size that the group must reach.
	MachineType string   `json:"machineType,omitempty"` // Set if the group must be created first.
}

// A Preemption is what must leave a node first. The engine evicts nothing.
type Preemption struct {
	Node    string   `json:"node"`
	Victims []string `json:"victims"`           // Pods, as namespace/name.
	Waiting []string `json:"waiting,omitempty"` // Workloads whose waiting placements must give way.
}

// An Alternative is a cluster or node that came next in rank.
type Alternative struct {
	Name  string `json:"name"`
	Score int64  `json:"score"`
}

// An Explanation says how each cluster fared: in rank order, then the rejected by name.
type Explanation struct {
	Clusters []ClusterExplanation `json:"clusters"`
}

// An Assessment says how a cluster or node fared. It was rejected if RejectedBy is set, and scored
// otherwise.
type Assessment struct {
	Name       string           `json:"name"`
	RejectedBy string           `json:"rejectedBy,omitempty"` // The first plugin that refused it.
	Reasons    []string         `json:"reasons,omitempty"`
	Score      int64            `json:"score,omitempty"`
	Scores     map[string]int64 `json:"scores,omitempty"` // Weighted, by plugin.
}

// A ClusterExplanation adds a cluster's room and nodes to its Assessment.
type ClusterExplanation struct {
	Assessment
	// Available is how many more replicas the cluster can take. It is nil if the cluster was
	// rejected or its room is unlimited.
	Available *int64       `json:"available,omitempty"`
	LimitedBy string       `json:"limitedBy,omitempty"`
	Nodes     []Assessment `json:"nodes,omitempty"` // How each fared for the first replica.

	Growth     *GrowthExplanation     `json:"growth,omitempty"`     // Nil without node groups.
	Preemption *PreemptionExplanation `json:"preemption,omitempty"` // Nil unless victims were sought.
}

// A GrowthExplanation says what a cluster would take of the request if its node groups grew.
type GrowthExplanation struct {
	Available  int32 `json:"available"`
	NodeGroups []struct {
		Name      string `json:"name"`
		Nodes     int32  `json:"nodes"` // What the group would add.
		LimitedBy string `json:"limitedBy,omitempty"`
	} `json:"nodeGroups,omitempty"`
}

// A PreemptionExplanation says what a cluster would take with new nodes and victims together.
type PreemptionExplanation struct {
	Available int32 `json:"available"`
	Victims   int64 `json:"victims"`
}
