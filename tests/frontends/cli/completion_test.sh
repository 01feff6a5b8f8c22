#!/usr/bin/env bash
# Types into an interactive bash that has the completion script, and checks --help and --version.
#
# Usage: completion_test.sh BINARY VERSION
set -euo pipefail
binary=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir fleet
touch fleet/nodes.json 'my request.yaml' flat.json
"$binary" completion bash >.script

status=0
expect() {
  [[ $2 != "$3" ]] || return 0
  echo "$1: got '$2', not '$3'" >&2
  status=1
}

# Presses Tab after `placement TEXT`, and then Enter. The arguments must come to EXPECTED.
completes() {
  expect "$1" "$(printf '%s\n' 'source .script' 'placement() { local IFS=,; echo "$*"; }' \
    "placement $1"$'\t' | HISTFILE='' INPUTRC=/dev/null bash --norc -i 2>/dev/null)" "$2"
}

completes 'wh' whatif
completes '--v' --version
completes 'completion z' completion,zsh
completes 'place --explain --pro' place,--explain,--profile
completes 'place --lo' place,--lo
completes 'place --profile k' place,--profile,karmada
completes 'place --profile=k' place,--profile=karmada
completes 'whatif --compare-profile ' whatif,--compare-profile,karmada
completes 'whatif --compare-profile=' whatif,--compare-profile=karmada
completes 'place -o h' place,-o,html
completes 'generate -o fl' generate,-o,fleet/
completes 'place -f my' 'place,-f,my request.yaml'
completes 'place --fleet prod=fleet/n' place,--fleet,prod=fleet/nodes.json
completes 'place --fleet=prod=fla' place,--fleet=prod=flat.json
completes 'place --fleet=prod=flat.json --stat' place,--fleet=prod=flat.json,--stats
completes 'place --top fla' place,--top,fla

commands=$("$binary" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')
expect 'the first command' "${commands%%$'\n'*}" place
for command in $commands; do
  expect "examples of $command" "$("$binary" "$command" --help | grep -c '^Examples\?:')" 1
  completes "$command --hel" "$command,--help"
done
expect --version "$("$binary" --version)" "placement $2"
exit "$status"
