#!/usr/bin/env bash
# demo.sh WHEREWHEN: runs examples through the policies that it links.
set -euo pipefail
wherewhen=$1

# show EXPECTED_STATUS TITLE EXAMPLE [FLAG...]
show() {
  local -i expected=$1 status=0
  local title=$2 example=examples/$3
  shift 3
  local -a command=(preview -p "$example/policy.yaml" -f "$example/manifests.yaml" "$@")
  [[ -f $example/cluster.yaml ]] && command+=(--cluster "$example/cluster.yaml")
  printf '\n=== %s\n$ wherewhen %s\n\n' "$title" "${command[*]}"
  "$wherewhen" "${command[@]}" || status=$?
  ((status == expected)) || { echo "the demo expected exit status $expected, not $status" >&2; exit 1; }
}

show 0 "One annotation puts a namespace to sleep, but for its VPN" team-hours --at 2027-03-24T19:00:00+01:00
show 1 "A pod is placed, and a contradiction is refused" node-pools
show 0 "A tenant's Namespace gets a pool, and its pods land there" tenant-pools
show 1 "Argo CD Applications are spread over clusters, and kept in the EU" argocd-clusters
show 1 "An intent is resolved, and one that would leave the EU is refused" data-residency
show 1 "CI runs on spot nodes at night, and what could not is refused" spot-nights --at 2027-03-24T19:00:00+01:00
show 1 "Nothing new lands on a cluster in the two hours before its maintenance" maintenance-windows --at 2027-03-20T20:00:00+01:00
show 0 "Two clusters in different regions, never down together" two-regions --at 2027-03-24T10:00:00+01:00
show 0 "An HPA before its window" weekday-peaks --at 2027-03-24T08:00:00+01:00
show 0 "The same HPA during its window" weekday-peaks --at 2027-03-24T10:00:00+01:00
show 0 "Dev goes to sleep on the eve of the Easter holidays" dev-nights --at 2027-03-25T19:00:00+01:00

printf '\n=== And wakes on Tuesday\n\n'
nights=(preview -p examples/dev-nights/policy.yaml --cluster examples/dev-nights/cluster.yaml)
"$wherewhen" "${nights[@]}" -f examples/dev-nights/manifests.yaml --at 2027-03-25T19:00:00+01:00 -o yaml |
  "$wherewhen" "${nights[@]}" -f - --at 2027-03-30T07:00:00+02:00

printf '\n=== The floored HPA after its window\n\n'
peaks=(preview -p examples/weekday-peaks/policy.yaml)
"$wherewhen" "${peaks[@]}" -f examples/weekday-peaks/manifests.yaml --at 2027-03-24T10:00:00+01:00 -o yaml |
  "$wherewhen" "${peaks[@]}" -f - --at 2027-03-24T18:00:00+01:00

printf '\n=== The week of its rules\n\n'
"$wherewhen" timeline -p examples/weekday-peaks/policy.yaml --from 2027-03-24

first=(--cluster examples/first-rule)
printf '\n=== At 03:00: why has it no replicas?\n\n'
"$wherewhen" explain deployment/api "${first[@]}" --at 2027-03-24T03:00:00+01:00

printf '\n=== The next week, and what it saves\n\n'
"$wherewhen" forecast "${first[@]}" --days 7 --at 2027-03-15T08:00:00+01:00
