// Caller times unary gRPC calls over TLS, and prints each call's time and reply as JSON.
//
// It reads the calls from standard input, as a JSON list of base64 messages. With a rate, a call's
// time counts from when it was due, so a server that stalls cannot hide the calls that it held up.
package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"os"
	"runtime/debug"
	"syscall"
	"time"
)

type result struct {
	Seconds float64 `json:"seconds"`
	Reply   []byte  `json:"reply"`
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func call(client *http.Client, url string, message []byte) []byte {
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
	request := must(http.NewRequest("POST", url, bytes.NewReader(frame)))
	request.Header = http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}}
	response := must(client.Do(request))
	defer response.Body.Close()
	reply := must(io.ReadAll(response.Body))
	if response.Trailer.Get("Grpc-Status") != "0" {
		log.Fatal("the call failed: ", response.Header, response.Trailer)
	}
	return reply[5:]
}

func main() {
	url := flag.String("url", "", "of the method")
	authority := flag.String("ca", "", "a file with the server's authority")
	rate := flag.Int("rate", 0, "calls a second; without it, each follows the last")
	flag.Parse()
	debug.SetGCPercent(-1) // Its own pauses are not the server's.

	var messages [][]byte
	must(0, json.NewDecoder(os.Stdin).Decode(&messages))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(*authority)))
	client := &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	call(client, *url, messages[0]) // This one connects.

	results := make([]result, len(messages))
	start := time.Now()
	for i, message := range messages {
		from := time.Now()
		if *rate > 0 {
			due := start.Add(time.Duration(i) * time.Second / time.Duration(*rate))
			if due.After(from) {
				// Go's own sleep is only good to a millisecond.
				pause := syscall.NsecToTimespec(int64(due.Sub(from)))
				_ = syscall.Nanosleep(&pause, nil)
				due = time.Now()
			}
			from = due
		}
		results[i].Reply = call(client, *url, message)
		results[i].Seconds = time.Since(from).Seconds()
	}
	must(0, json.NewEncoder(os.Stdout).Encode(results))
}
