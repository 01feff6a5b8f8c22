package placement

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
)

const samples = "../../samples/"

func sample(paths ...string) string {
	var texts []string
	for _, path := range paths {
		texts = append(texts, string(must(os.ReadFile(samples+path))))
	}
	return strings.Join(texts, "\n---\n")
}

// withoutEmpty drops the members that are 0 or empty, which either side may leave out.
func withoutEmpty(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			member := reflect.ValueOf(withoutEmpty(member))
			isList := member.Kind() == reflect.Map || member.Kind() == reflect.Slice
			if !member.IsValid() || member.IsZero() || isList && member.Len() == 0 {
				delete(value, key)
			}
		}
	case []any:
		for _, item := range value {
			withoutEmpty(item)
		}
	}
	return value
}

func generic(text []byte) (value any) {
	must(0, json.Unmarshal(text, &value))
	return withoutEmpty(value)
}

// lossless checks that Reply holds all of a real reply, which must have the given members.
func lossless[Reply any](t *testing.T, s *Scheduler, op operation, input, options any, members string) {
	t.Helper()
	raw := *must(call[json.RawMessage](s, op, input, options))
	for _, member := range strings.Fields(members) {
		if !bytes.Contains(raw, []byte(`"`+member+`":`)) {
			t.Errorf("there is no %q in %s", member, raw)
		}
	}
	var reply Reply
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&reply); err != nil {
		t.Fatalf("%v in %s", err, raw)
	}
	expect(t, "the reply, marshalled again,", generic(must(json.Marshal(reply))), generic(raw))
}

func TestTypesHoldAllOfRealReplies(t *testing.T) {
	load := func(path string) *Scheduler { return open(t, &Options{Fleet: []FleetPath{{Path: samples + path}}}) }
	all := DecideOptions{Explain: true, Top: 2, Preempt: true}

	s := load("fleet")
	lossless[Fleet](t, s, opDescribe, nil, nil, "nodes")
	lossless[Update](t, s, opApply, sample("requests/web.json"), nil, "notes")
	lossless[Decision](t, s, opDecide, sample("requests/web.json"), all, "explain scores available")
	lossless[Decision](t, s, opDecide, sample("requests/training.json"), all, "rejectedBy reasons")
	lossless[Decision](t, s, opDecide, sample("requests/urgent.yaml"), all, "preempt victims")
	lossless[Decision](t, s, opDecide, request("huge", 1_000_000), all, "reason message limitedBy shortfall")
	lossless[DecisionBatch](t, s, opDecideBatch, sample("karmada/policies.yaml", "karmada/shop.yaml"), all, "policy affinityName alternatives")
	lossless[ReservationBatch](t, s, opReserveBatch, sample("requests/gang.yaml"), all, "phase")
	waiting := must(s.Reserve(needingApproval("held", 1), nil))
	lossless[ReservationBatch](t, s, opWaiting, nil, nil, "pendingPlugins")
	lossless[Reservation](t, s, opAllow, waiting, nil, "expiresInSeconds")

	lossless[struct {
		Reservations []Hold `json:"reservations"`
	}](t, s, opReservations, nil, nil, "workload reservationId held")

	s = load("burst/fleet")
	lossless[ReservationBatch](t, s, opReserveBatch, sample("burst/requests.yaml"), all, "scaleUp hourlyPrice targetSize hourlyCost")

	s = load("outage/fleet")
	moves := int64(10)
	lossless[WhatIfResult](t, s, opWhatIf, nil, WhatIfOptions{Each: "region"}, "lost from to")
	lossless[WhatIfResult](t, s, opWhatIf, nil, WhatIfOptions{Rebalance: true, MaxMoves: &moves}, "from to")
	lossless[WhatIfResult](t, s, opWhatIf, sample("outage/checkout.yaml"), WhatIfOptions{Lose: []string{"region=us"}, CompareProfile: "karmada"}, "comparison")

	s = load("plain")
	chart := sample("requests/chart.yaml")
	lossless[WhatIfResult](t, s, opWhatIf, nil, WhatIfOptions{Lose: []string{"eu"}, Local: []string{"jobs"}, Fixes: true}, "fixes lostClusters perNode local")
	lossless[WhatIfResult](t, s, opWhatIf, nil, WhatIfOptions{EachNodes: "topology.kubernetes.io/zone"}, "lostNodes blockedDrains losesData ownerlessNames")
	lossless[DecisionBatch](t, s, opDecideBatch, chart, DecideBatchOptions{Together: true}, "clusters")
	lossless[CapacityResult](t, s, opCapacity, chart, CapacityOptions{Together: true}, "workloads fits limitedBy detail")
	lossless[Plan](t, s, opRightsize, nil, RightsizeOptions{Survive: "cluster"}, "unsurvived notes")

	s = open(t, &Options{Fleet: []FleetPath{{Path: samples + "sprawl/fleet"}}, Configuration: sample("sprawl/prices.yaml")})
	lossless[Plan](t, s, opRightsize, nil, RightsizeOptions{MaxMoves: &moves}, "hourlyAfter from nodeGroup pinned")
}
