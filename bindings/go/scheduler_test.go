package placement

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorFrom[T any](_ T, err error) error { return err }

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func expectError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %v, want %v with %q", err, kind, words)
	}
}

func open(t testing.TB, options *Options) *Scheduler {
	s := must(Open(options))
	t.Cleanup(func() { s.Close() })
	return s
}

func node(slots int) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: n}, status: {allocatable: {pods: %d}}}", slots)
}

func openWithRoom(t testing.TB, slots int, options *Options) *Scheduler {
	s := open(t, options)
	must(s.Apply(node(slots), &UpdateOptions{Cluster: "a"}))
	return s
}

func request(name string, replicas int) map[string]any {
	return map[string]any{
		"apiVersion": "placement/v1", "kind": "PlacementRequest",
		"metadata": map[string]any{"name": name}, "spec": map[string]any{"replicas": replicas},
	}
}

func needingApproval(name string, replicas int) map[string]any {
	r := request(name, replicas)
	r["metadata"].(map[string]any)["labels"] = map[string]string{ApprovalLabel: "required"}
	return r
}

func together(goroutines int, work func(i int)) {
	var group sync.WaitGroup
	group.Add(goroutines)
	for i := 0; i < goroutines; i++ {
		go func(i int) {
			defer group.Done()
			work(i)
		}(i)
	}
	group.Wait()
}

func TestOpen(t *testing.T) {
	expectError(t, errorFrom(Open(&Options{Profile: "karmda"})), ErrInvalid, `did you mean "karmada"?`)
	expectError(t, errorFrom(Open(&Options{ConfirmedFor: -time.Second})), ErrInvalid, "confirmedFor")
	expectError(t, errorFrom(Open(&Options{Threads: -1})), ErrInvalid, "threads")

	s := open(t, &Options{
		Configuration: "{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, percentageOfNodesToScore: 10}",
		Fleet:         []FleetPath{{Path: samples + "fleet/eu-west", Cluster: "x"}, {Path: samples + "requests/web.json"}},
	})
	expect(t, "the number of warnings", len(s.Warnings()), 1)
	expect(t, "the number of notes", len(s.Notes()), 1)
	expect(t, "the first cluster", must(s.Decide(request("web", 1), nil)).Clusters[0].Name, "x")
	expect(t, "the dots in Version", strings.Count(Version(), "."), 2)
}

func TestScriptsOverridesAndStrict(t *testing.T) {
	s := openWithRoom(t, 4, nil)
	widget := must(os.ReadFile("../../tests/support/scripted-widget.yaml"))
	decision := must(s.Decide(widget, nil))
	expect(t, "the replicas", int(decision.Clusters[0].Nodes[0].Replicas), 2)
	expect(t, "what is unchecked", decision.Unchecked[0].What, "RuntimeClass")
	strict := must(s.Decide(widget, &DecideOptions{Strict: true}))
	expect(t, "the reason with Strict", strict.Reason, ReasonUnchecked)
}

func TestADecisionListsDevices(t *testing.T) {
	s := open(t, &Options{Fleet: []FleetPath{{Path: samples + "claims/fleet.yaml"}}})
	decision := must(s.Decide(must(os.ReadFile(samples+"claims/inference.yaml")), nil))
	expect(t, "the devices", decision.Clusters[0].Nodes[0].Devices, []string{"gpu.nvidia.com/n1/gpu-1"})
}

func TestEveryFormOfInputGivesTheSameDecision(t *testing.T) {
	s := openWithRoom(t, 4, nil)
	value := request("web", 2)
	text := must(json.Marshal(value))
	want := must(s.Decide(value, nil))
	expect(t, "the status", want.Status, StatusScheduled)
	for _, input := range []any{text, string(text), json.RawMessage(text), &value, []any{value}} {
		expect(t, fmt.Sprintf("the decision on a %T", input), must(s.Decide(input, nil)), want)
	}
	for _, nothing := range []any{nil, "", []byte(nil), []any(nil), []any{}} {
		expect(t, "the number of decisions", len(must(s.DecideBatch(nothing, nil)).Decisions), 0)
		expectError(t, errorFrom(s.Decide(nothing, nil)), ErrInvalid, "nothing to place")
	}
	expectError(t, errorFrom(s.Decide(make(chan int), nil)), ErrInvalid, "cannot marshal a chan int")
	expectError(t, errorFrom(s.Decide(request("web", -1), nil)), ErrInvalid, "spec.replicas")
}

func TestUpdatesAreWholeOrNothing(t *testing.T) {
	s := openWithRoom(t, 4, nil)
	before := must(s.Describe())
	expect(t, "the fleet", *before, Fleet{Snapshot: before.Snapshot, Clusters: 1, Nodes: 1})
	expectError(t, errorFrom(s.Apply(node(9)+"\n---\n[", nil)), ErrInvalid, "input")
	expect(t, "the fleet", must(s.Describe()), before)
	expect(t, "the objects deleted", must(s.Delete(node(0), nil)).Objects, 1)
	expect(t, "the number of nodes", must(s.Describe()).Nodes, 0)
}

func TestRebuildHoldsWhatBindingsHave(t *testing.T) {
	s := openWithRoom(t, 3, nil)
	must(s.Apply(`{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: b},
  spec: {resource: {kind: Deployment, name: web}, replicas: 2, clusters: [{name: a, replicas: 2}]}}`, nil))
	expect(t, "the shortfall before", int(must(s.Decide(request("next", 3), nil)).Shortfall), 0)
	expect(t, "the error", s.Rebuild(), nil)
	expect(t, "the shortfall after", int(must(s.Decide(request("next", 3), nil)).Shortfall), 2)
}

func TestApproval(t *testing.T) {
	s := openWithRoom(t, 4, &Options{ReservedFor: time.Hour, ConfirmedFor: 3 * time.Hour})
	web := must(s.Reserve(needingApproval("web", 2), nil))
	job := must(s.Reserve(needingApproval("job", 2), nil))
	expect(t, "the phase", web.Phase, PhaseWaiting)
	expect(t, "the number that wait", len(must(s.Waiting())), 2)
	expectError(t, errorFrom(s.Confirm(web.Request)), ErrConflict, "web")
	expectError(t, errorFrom(s.Allow(web.Request, &AllowOptions{Plugin: "Other"})), ErrConflict, "Other")

	hoursLeft := func(r *Reservation) time.Duration {
		return (time.Duration(r.ExpiresInSeconds) * time.Second).Round(time.Hour)
	}
	expect(t, "the time to confirm", hoursLeft(must(s.Allow(web.Request, nil))), time.Hour)
	expect(t, "the time for pods to show", hoursLeft(must(s.Confirm(web.Request))), 3*time.Hour)
	expect(t, "the phase", must(s.Find(web.Request)).Phase, PhaseConfirmed)
	if rejected := must(s.Reject(job.Request, "not today")); !strings.Contains(rejected.Message, "not today") {
		t.Errorf("the message is %q", rejected.Message)
	}
	expect(t, "the first release", must(s.Release(web.Request)), true)
	expect(t, "the second release", must(s.Release(web.Request)), false)
	expectError(t, errorFrom(s.Find(web.Request)), ErrNotFound, "web")
}

func TestCapacityAndFixes(t *testing.T) {
	s := openWithRoom(t, 7, nil)
	counted := must(s.CountCapacity(context.Background(), request("web", 2), &CapacityOptions{Together: true}))
	expect(t, "the copies", counted.Capacities[0].Fits, int64(3))
	expect(t, "the fixes that nobody asked for", len(must(s.Decide(request("web", 9), nil)).Fixes), 0)
	expect(t, "the first fix", must(s.Decide(request("web", 9), &DecideOptions{Fixes: true})).Fixes[0].Message, "run 7 replicas in place of 9")
}

func TestRightsize(t *testing.T) {
	s := open(t, &Options{Fleet: []FleetPath{{Path: samples + "sprawl/fleet"}}})
	none := int64(0)
	expect(t, "the nodes", must(s.Rightsize(context.Background(), nil)).NodesAfter, int64(3))
	expect(t, "the moves", len(must(s.Rightsize(context.Background(), &RightsizeOptions{MaxMoves: &none})).Moves), 0)
	expectError(t, errorFrom(s.Rightsize(context.Background(), &RightsizeOptions{Survive: "rack"})), ErrInvalid, "rack")
}

func TestBatches(t *testing.T) {
	s := openWithRoom(t, 4, &Options{MaxBatch: 2})
	both := []any{request("one", 3), request("two", 3)}
	expectError(t, errorFrom(s.DecideBatch(append(both, request("three", 1)), nil)), ErrTooLarge, "limit is 2")
	expect(t, "the second", must(s.DecideBatch(both, nil)).Decisions[1].Reason, ReasonUnschedulable)
	expect(t, "the second alone", must(s.DecideBatch(both, &DecideBatchOptions{Independent: true})).Decisions[1].Status, StatusScheduled)
	expect(t, "the first of a gang", must(s.ReserveBatch(both, &ReserveBatchOptions{Gang: true})).Reservations[0].Phase, PhaseFailed)

	once := &ReserveBatchOptions{ReserveOptions: ReserveOptions{IdempotencyKey: "k"}}
	first := must(s.ReserveBatch(both, once))
	expect(t, "the first", first.Reservations[0].Phase, PhaseReserved)
	expect(t, "the repeat", must(s.ReserveBatch(both, once)), first)
	expectError(t, errorFrom(s.ReserveBatch(both[:1], once)), ErrConflict, "key")
}

func TestGoroutinesNeverGetTheSameRoom(t *testing.T) {
	const slots = 100
	s := openWithRoom(t, slots, nil)
	var confirmed atomic.Int32
	together(2*maxCallsInFlight, func(i int) {
		if r := must(s.Reserve(request(fmt.Sprint("w", i), 1), nil)); r.Phase == PhaseReserved {
			must(s.Confirm(r.Request))
			confirmed.Add(1)
		}
		must(s.Apply(node(slots), nil))
	})
	expect(t, "the number confirmed", confirmed.Load(), int32(slots))
}

func TestCloseDuringCalls(t *testing.T) {
	for round := 0; round < 20; round++ {
		s := openWithRoom(t, 4, nil)
		together(8, func(i int) {
			var err error
			for calls := 0; err == nil; calls++ {
				if i < 2 && calls == round {
					expect(t, "Close's error", s.Close(), nil)
					expectError(t, errorFrom(s.Describe()), ErrClosed, "closed")
				}
				_, err = s.Reserve(request(fmt.Sprint("w", i), 1), nil)
			}
			expectError(t, err, ErrClosed, "closed")
		})
	}
	var zero Scheduler
	expectError(t, errorFrom(zero.Describe()), ErrClosed, "closed")
	expect(t, "Close's error", zero.Close(), nil)
}

// A what-if on this fleet takes far longer than it does to stop one.
func openLargeFleet(t *testing.T) *Scheduler {
	s := open(t, &Options{Threads: 1})
	var fleet strings.Builder
	var clusters []string
	for i := 0; i < 300; i++ {
		fmt.Fprintf(&fleet, `{"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "metadata": {"name": "c%d"}}`, i)
		clusters = append(clusters, fmt.Sprintf(`{"name": "c%d", "replicas": 1}`, i))
	}
	for i := 0; i < 100; i++ {
		fmt.Fprintf(&fleet, `{"apiVersion": "work.karmada.io/v1alpha2", "kind": "ResourceBinding", "metadata": {"name": "w%d"},
			"spec": {"resource": {"kind": "Deployment", "name": "w%[1]d"}, "replicas": 1, "clusters": [%s]}}`, i, strings.Join(clusters, ","))
	}
	must(s.Apply(fleet.String(), nil))
	return s
}

func TestWhatIfStops(t *testing.T) {
	s := openLargeFleet(t)
	interrupted := func(ctx context.Context, interrupt func()) error {
		done := make(chan error, 1)
		go func() { done <- errorFrom(s.WhatIf(ctx, nil, &WhatIfOptions{Each: "cluster"})) }()
		for len(s.inFlight) == 0 && len(done) == 0 {
			time.Sleep(time.Millisecond)
		}
		interrupt()
		return <-done
	}
	ctx, cancel := context.WithCancel(context.Background())
	expectError(t, interrupted(ctx, cancel), context.Canceled, "canceled")
	expectError(t, errorFrom(s.WhatIf(ctx, nil, nil)), context.Canceled, "canceled")
	expectError(t, interrupted(context.Background(), func() { s.Close() }), ErrClosed, "closed")
}

func TestAContextThatHasEndedReservesNothing(t *testing.T) {
	s := openWithRoom(t, 4, nil)
	ctx, cancel := context.WithCancel(context.Background())
	if phase := must(s.ReserveContext(ctx, request("web", 1), nil)).Phase; phase != PhaseReserved {
		t.Fatalf("before the context ends, the phase is %v", phase)
	}
	cancel()
	for i := 0; i < 20; i++ { // The call may or may not start.
		late, err := s.ReserveContext(ctx, request("db", 1), nil)
		if err != nil {
			expectError(t, err, context.Canceled, "canceled")
		} else if late.Reason != ReasonDeadlineExceeded {
			t.Fatalf("the reason is %q", late.Reason)
		}
	}
	if held := must(s.Reservations()); len(held) != 1 {
		t.Fatalf("%d reservations, not 1", len(held))
	}
}

func BenchmarkDecide(b *testing.B) {
	s := open(b, &Options{Fleet: []FleetPath{{Path: samples + "fleet"}}})
	web := sample("requests/web.json")
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		must(s.Decide(web, nil))
	}
}

func TestAnOldReservationDoesNotActOnANewerOne(t *testing.T) {
	s := openWithRoom(t, 4, nil)
	old := must(s.Reserve(request("web", 1), nil))
	latest := must(s.Reserve(request("web", 3), nil))
	expectError(t, errorFrom(s.Confirm(old)), ErrConflict, "not the latest")
	expect(t, "the old release", must(s.Release(old)), false)
	expect(t, "the failed release", must(s.Release(must(s.Reserve(request("web", 9), nil)))), false)
	expectError(t, errorFrom(s.Release(nil)), ErrInvalid, "decision")
	holds := must(s.Reservations())
	expect(t, "the id", holds[0].ID, latest.ID)
	expect(t, "what is held", holds[0].Held, []ClusterReplicas{{"a", 3}})
	expect(t, "the latest release", must(s.Release(holds[0])), true)
}

func TestAPartialPlacementIsReservedIfAskedFor(t *testing.T) {
	s := openWithRoom(t, 4, nil)
	binding := `{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: b}, spec: {
		resource: {kind: Deployment, name: web}, replicas: 9, clusters: [{name: a, replicas: 1}]}}`
	binding = strings.ReplaceAll(binding, "\t", " ")
	expect(t, "the phase by default", must(s.Reserve(binding, nil)).Phase, PhaseFailed)
	r := must(s.Reserve(binding, &ReserveOptions{ReservePartial: true}))
	expect(t, "the phase", r.Phase, PhaseReserved)
	expect(t, "the replicas", (*r.Partial)[0].Replicas, int32(5))
}

func TestReplaceDeletesWhatAListLacks(t *testing.T) {
	s := openWithRoom(t, 4, nil)
	expectError(t, errorFrom(s.Replace("a", "Node", nil)), ErrInvalid, "blank")
	expect(t, "the number deleted", must(s.Replace("a", "Node", []any{})).Deleted, 1)
}
