#!/usr/bin/env bash
# sign.sh DIST: signs each digest that push.sh listed. With $COSIGN_KEY it uses that key and no
# transparency log; without, it signs keyless, through Sigstore.
set -euo pipefail
pushed=$1/pushed.txt
[[ -s $pushed ]] || { echo "there is nothing to sign: $pushed is written by make push" >&2; exit 2; }

declare -a flags=(--yes --allow-http-registry="${PLAIN_HTTP:-false}")
# Kubewarden reads signatures in the form that cosign wrote before version 3.
if [[ $(cosign sign --help) == *--use-signing-config* ]]; then
  flags+=(--use-signing-config=false --new-bundle-format=false)
fi
[[ -n ${COSIGN_KEY:-} ]] && flags+=(--key "$COSIGN_KEY" --tlog-upload=false)

for artifact in $(<"$pushed"); do
  cosign sign "${flags[@]}" "$artifact"
done
