package main

import (
	"fmt"
	"strings"
)

// The objects have the fields, and about the sizes, of those that a cloud's cluster stores.

func repeat(count int, item func(i int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}

func digest(seed int) string {
	var text strings.Builder
	for value := uint64(seed) + 1; text.Len() < 64; {
		value = value*6364136223846793005 + 1442695040888963407
		fmt.Fprintf(&text, "%016x", value)
	}
	return text.String()
}

func metadata(name, more string, version, managed int) string {
	fields := repeat(managed, func(i int) string { return fmt.Sprintf(`"f:field%d":{".":{},"f:value":{}}`, i) })
	return fmt.Sprintf(`"metadata":{"name":%q,"uid":%q,"resourceVersion":"%d",
"creationTimestamp":"2026-01-01T00:00:00Z",%s,"managedFields":[{"manager":"kubelet","operation":"Update",
"fieldsType":"FieldsV1","fieldsV1":{%s}}]}`, name, digest(version)[:36], version, more, fields)
}

func conditions(types ...string) string {
	return repeat(len(types), func(i int) string {
		return fmt.Sprintf(`{"type":%q,"status":"True","lastTransitionTime":"2026-01-01T00:00:00Z"}`, types[i])
	})
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", "") }

func cluster(i int) string {
	return oneLine(fmt.Sprintf(`{"metadata":{"name":"member%d","resourceVersion":"1"},
"status":{"conditions":[%s],"resourceSummary":{"allocatable":{"cpu":"0","pods":"0"}}}}`, i, conditions("Ready")))
}

func node(i int) string {
	name := fmt.Sprintf("node%d", i)
	labels := repeat(20, func(k int) string { return fmt.Sprintf(`"cloud.example/label%d":"value%d"`, k, (i+k)%3) })
	images := repeat(30, func(k int) string {
		image := (i + 7*k) % 211
		return fmt.Sprintf(`{"names":["registry.example/team/app%d@sha256:%s","registry.example/team/app%d:1"],
"sizeBytes":%d}`, image, digest(image), image, 50_000_000+image)
	})
	amounts := `{"cpu":"32","memory":"128Gi","ephemeral-storage":"100Gi","pods":"110"}`
	return oneLine(fmt.Sprintf(`{%s,"spec":{"providerID":"cloud://%s"},"status":{"capacity":%s,"allocatable":%s,
"conditions":[%s],"images":[%s],"nodeInfo":{"machineID":%q,"kubeletVersion":"v1.34.3"}}}`,
		metadata(name, fmt.Sprintf(`"labels":{"kubernetes.io/hostname":%q,%s}`, name, labels), i+1, 60),
		digest(i), amounts, amounts, conditions("Ready", "KernelReady", "RuntimeReady"), images, digest(-i)))
}

// A later version of a pod differs in its requests, so that every event changes the fleet.
func pod(i, version int, app string) string {
	environment := repeat(15, func(k int) string { return fmt.Sprintf(`{"name":"SETTING_%d","value":%q}`, k, digest(k)[:24]) })
	return oneLine(fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod",%s,"spec":{"nodeName":"node%d",
"containers":[{"name":"main","image":"registry.example/team/app%d:1","env":[%s],
"resources":{"requests":{"cpu":"%dm","memory":"1Gi"}},"ports":[{"containerPort":8080}],
"readinessProbe":{"httpGet":{"path":"/readyz","port":8080}},"volumeMounts":[{"name":"token","mountPath":"/token"}]}],
"volumes":[{"name":"token","projected":{"sources":[{"serviceAccountToken":{"path":"token"}}]}}],
"tolerations":[{"key":"node.kubernetes.io/not-ready","operator":"Exists","effect":"NoExecute"}]},
"status":{"phase":"Running","startTime":"2026-01-01T00:00:00Z","conditions":[%s],
"containerStatuses":[{"name":"main","ready":true,"containerID":"containerd://%s","imageID":"sha256:%s"}]}}`,
		metadata(fmt.Sprintf("pod%d", i), fmt.Sprintf(`"namespace":"default","labels":{"app":%q}`, app), version, 100),
		i%*nodes, i%211, environment, 100+version%400,
		conditions("Initialized", "Ready", "ContainersReady", "PodScheduled"), digest(i), digest(i%211)))
}
