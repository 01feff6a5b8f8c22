//go:build cgo

package placement

// UpdateOptions are for Apply and Delete.
type UpdateOptions struct {
	// Cluster is the cluster of the nodes, pods and other objects that do not name one themselves.
	Cluster string `json:"cluster,omitempty"`
}

// An Update is what Apply, Delete or Replace did.
type Update struct {
	Snapshot uint64   `json:"snapshot"`          // The fleet's version afterwards.
	Objects  int      `json:"objects"`           // How many objects were not skipped.
	Deleted  int      `json:"deleted,omitempty"` // How many objects Replace removed.
	Notes    []string `json:"notes,omitempty"`   // What was skipped, and the like.
}

// A Fleet is the size of what a Scheduler knows.
type Fleet struct {
	Snapshot uint64 `json:"snapshot"`
	Clusters int    `json:"clusters"`
	Nodes    int    `json:"nodes"`
}

// Apply adds or replaces Clusters, Nodes, Pods, bindings and the like: all or, on an error, none.
// Once a Cluster has been applied or deleted, an object of an unknown cluster is ErrInvalid.
func (s *Scheduler) Apply(objects any, options *UpdateOptions) (*Update, error) {
	return call[Update](s, opApply, objects, options)
}

// Delete removes objects. It needs only their type and metadata, and passes over unknown ones.
func (s *Scheduler) Delete(objects any, options *UpdateOptions) (*Update, error) {
	return call[Update](s, opDelete, objects, options)
}

// Replace makes objects the only ones of their kind in a cluster, as after an informer's new list.
// The kind is any that lives in a member cluster, such as Node, Pod or LimitRange.
// An empty slice deletes them all, but nil is ErrInvalid.
func (s *Scheduler) Replace(cluster, kind string, objects any) (*Update, error) {
	return call[Update](s, opReplace, objects, map[string]string{"cluster": cluster, "kind": kind})
}

// Describe counts what the Scheduler knows.
func (s *Scheduler) Describe() (*Fleet, error) {
	return call[Fleet](s, opDescribe, nil, nil)
}
