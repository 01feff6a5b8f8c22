// Fleet plays a Karmada control plane whose proxy leads to many like members.
//
// It lists and watches as an API server does, with HTTP/2 and gzip, and sends each page from memory
// so as to leave the processor to its client. Beside that API it has three paths:
//
//	/churn?rate=N         From now on, N pods a second change, in all members together.
//	/mark?member=I&app=A  Gives a pod of that member the label app=A, behind the events that wait.
//	/stats                Connections, open watches, events sent and objects' sizes, as JSON.
package main

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const pageSize = 500

var (
	listen  = flag.String("listen", "", "an address; server.crt and server.key must be in the working folder")
	members = flag.Int("members", 200, "how many")
	nodes   = flag.Int("nodes", 500, "of each member")
	pods    = flag.Int("pods", 2000, "of each member")

	proxied = regexp.MustCompile(`/clusters/member(\d+)/proxy/`)
	lists   = map[string][]page{} // By resource.
	events  []chan string         // Of each member's pods.

	connections, watches, sent atomic.Int64
)

type page struct{ plain, packed []byte }

func paginate(apiVersion, kind string, count int, item func(i int) string) (pages []page) {
	for first := 0; first == 0 || first < count; first += pageSize {
		size, next := count-first, ""
		if size > pageSize {
			size, next = pageSize, strconv.Itoa(len(pages)+1)
		}
		plain := fmt.Sprintf(`{"apiVersion":%q,"kind":"%sList","metadata":{"resourceVersion":"1","continue":%q},"items":[%s]}`,
			apiVersion, kind, next, repeat(size, func(i int) string { return item(first + i) }))
		var packed bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
		io.WriteString(writer, plain)
		writer.Close()
		pages = append(pages, page{[]byte(plain), packed.Bytes()})
	}
	return pages
}

func number(r *http.Request, name string) int {
	value, _ := strconv.Atoi(r.URL.Query().Get(name))
	return value
}

func modified(object string) string { return `{"type":"MODIFIED","object":` + object + "}\n" }

func watch(w http.ResponseWriter, r *http.Request, own chan string) {
	watches.Add(1)
	defer watches.Add(-1)
	for end := time.After(time.Duration(number(r, "timeoutSeconds")) * time.Second); ; {
		w.(http.Flusher).Flush()
		select {
		case event := <-own:
			io.WriteString(w, event)
			sent.Add(1)
		case <-end:
			return
		case <-r.Context().Done():
			return
		}
	}
}

func serveAPI(w http.ResponseWriter, r *http.Request) {
	resource := path.Base(r.URL.Path)
	pages, known := lists[resource]
	switch {
	case strings.Contains(r.URL.Path, "x-k8s.io"):
		http.NotFound(w, r)
	case r.URL.Query().Has("watch"):
		var own chan string
		if match := proxied.FindStringSubmatch(r.URL.Path); match != nil && resource == "pods" {
			member, _ := strconv.Atoi(match[1])
			own = events[member]
		}
		watch(w, r, own)
	case !known:
		w.Write(lists[""][0].plain)
	case strings.Contains(r.Header.Get("Accept-Encoding"), "gzip"):
		w.Header().Set("Content-Encoding", "gzip")
		w.Write(pages[number(r, "continue")].packed)
	default:
		w.Write(pages[number(r, "continue")].plain)
	}
}

func churn(rate int) {
	// A prime number of versions, so that a member gets each in turn. Pod 0 is left for the marks.
	versions := make([]string, 1009)
	for i := range versions {
		versions[i] = modified(pod(1+i%100, 10_000+i, fmt.Sprint("app", (1+i%100)/20)))
	}
	start := time.Now()
	for done := 0; ; time.Sleep(time.Millisecond) {
		for ; float64(done) < time.Since(start).Seconds()*float64(rate); done++ {
			events[done%*members] <- versions[done%len(versions)]
		}
	}
}

func main() {
	flag.Parse()
	lists[""] = paginate("v1", "", 0, nil)
	lists["clusters"] = paginate("cluster.karmada.io/v1alpha1", "Cluster", *members, cluster)
	lists["nodes"] = paginate("v1", "Node", *nodes, node)
	lists["pods"] = paginate("v1", "Pod", *pods, func(i int) string { return pod(i, i+1, fmt.Sprint("app", i/20)) })
	for i := 0; i < *members; i++ {
		events = append(events, make(chan string, 100_000))
	}

	var marks atomic.Int64
	http.HandleFunc("/", serveAPI)
	http.HandleFunc("/churn", func(_ http.ResponseWriter, r *http.Request) { go churn(number(r, "rate")) })
	http.HandleFunc("/mark", func(_ http.ResponseWriter, r *http.Request) {
		events[number(r, "member")] <- modified(pod(0, 100_000+int(marks.Add(1)), r.URL.Query().Get("app")))
	})
	http.HandleFunc("/stats", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"connections":%d,"watches":%d,"events":%d,"nodeBytes":%d,"podBytes":%d}`,
			connections.Load(), watches.Load(), sent.Load(), len(node(0)), len(pod(0, 1, "app")))
	})
	server := http.Server{Addr: *listen, ConnState: func(_ net.Conn, state http.ConnState) {
		connections.Add(map[http.ConnState]int64{http.StateNew: 1, http.StateClosed: -1}[state])
	}}
	log.Fatal(server.ListenAndServeTLS("server.crt", "server.key"))
}
