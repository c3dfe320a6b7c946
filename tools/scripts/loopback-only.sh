#!/usr/bin/env bash
# loopback-only.sh COMMAND...: runs it with a network of its own that has only loopback, to which the test
# cluster's Service addresses are routed too. Every process that it starts ends with it.
set -euo pipefail

exec unshare --map-root-user --net --pid --mount-proc --kill-child bash -c '
  set -e
  ip link set lo up
  ip route add local 10.0.0.0/24 dev lo
  unset {http,https}_proxy {HTTP,HTTPS}_PROXY
  "$@"
  exit
' loopback-only "$@"
