#!/usr/bin/env bash
# Starts the service on a free port, takes a workload from decision to release, and stops it.
#
# Usage: samples/serve/tour.sh [PATH_OF_PLACEMENT]
set -euo pipefail
samples=$(dirname "$0")/..

log=$(mktemp)
"${1:-placement}" serve --fleet "$samples/fleet" --listen 127.0.0.1:0 2>"$log" &
server=$!
trap 'kill $server 2>/dev/null || true; rm "$log"' EXIT
until grep -q '"message":"ready"' "$log"; do
  kill -0 $server 2>/dev/null || { cat "$log" >&2 && exit 1; }
  sleep 0.1
done
url=$(grep -o 'http://[^"]*' "$log")

post() { curl --silent --show-error --fail-with-body --noproxy '*' "$url$1" "${@:2}"; }

echo "Where would it go?"
post /v1/decide --data-binary "@$samples/requests/web.json"

echo "Take the room. With the key, a retry gets the same answer."
decision=$(post /v1/reserve --data-binary "@$samples/requests/web.json" -H 'Idempotency-Key: web-1')
echo "$decision"

echo "The binding is written: keep the room until the pods show."
post /v1/confirm --data-binary "$decision"

echo "Give it back."
post /v1/release --data-binary "$decision"

kill $server
wait $server
echo "The service has drained."
