#!/usr/bin/env bash
# push.sh DIST WAKER [OTHER_WAKER]: publishes the modules, the waker's image, the chart and any in DIST/rancher to
# $REGISTRY, and lists their digests in DIST/pushed.txt. WAKER is for this machine's architecture, and OTHER_WAKER for the other
# of amd64 and arm64. With --check, it only checks $REGISTRY.
set -euo pipefail

if [[ $REGISTRY == registry.invalid/* || ! $REGISTRY =~ ^[A-Za-z0-9.-]+(:[0-9]+)?(/[a-z0-9._-]+)*$ ]]; then
  echo "REGISTRY is \"$REGISTRY\"; give a host and a lower-case path with no scheme: make push REGISTRY=HOST[:PORT]/PATH" >&2
  exit 2
fi
[[ $1 == --check ]] && exit
dist=$1
declare -a wakers=("${@:2:2}")

# A registry on loopback speaks plain HTTP. For another that does, set PLAIN_HTTP=true.
[[ $REGISTRY =~ ^(localhost|127\.[0-9.]+)(:|/|$) ]] && : "${PLAIN_HTTP:=true}"
plain=${PLAIN_HTTP:-false}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

record() {
  echo "$REGISTRY/$1@$(crane digest --insecure="$plain" "$REGISTRY/$1:$2")" | tee -a "$work/pushed.txt"
}

printf '{}' >"$work/config.json"
for policy in $POLICIES; do
  (cd "$dist" && oras push --plain-http="$plain" --no-tty --annotation-file "oci/$policy.json" \
    --config "$work/config.json:application/vnd.wasm.config.v1+json" \
    "$REGISTRY/$policy:v$VERSION" "$policy.wasm:application/vnd.wasm.content.layer.v1+wasm" >/dev/null)
  record "$policy" "v$VERSION"
done

case $(uname -sm) in
  "Linux x86_64") declare -a architectures=(amd64 arm64) ;;
  "Linux aarch64") declare -a architectures=(arm64 amd64) ;;
  *) echo "the waker's image is built on Linux, for x86_64 or aarch64, and this is $(uname -sm)" >&2; exit 1 ;;
esac
image=$REGISTRY/waker:v$VERSION
declare -a manifests=()
for position in "${!wakers[@]}"; do
  architecture=${architectures[position]}
  install -m 0755 "${wakers[position]}" "$work/wherewhen-waker"
  tar --create --file "$work/layer.tar" --directory "$work" --owner=0 --group=0 --mtime=@0 wherewhen-waker
  # The parts go under tags of their own, so that the release tag never names a half-made image.
  crane append --insecure="$plain" --oci-empty-base --new_layer "$work/layer.tar" --new_tag "$image-$architecture" >/dev/null
  crane mutate --insecure="$plain" "$image-$architecture" --set-platform "linux/$architecture" --entrypoint /wherewhen-waker \
    --user 65532:65532 ${SOURCE_URL:+--label "org.opencontainers.image.source=$SOURCE_URL"} >/dev/null
  manifests+=(--manifest "$image-$architecture")
done
crane index append --insecure="$plain" "${manifests[@]}" --tag "$image" >/dev/null
record waker "v$VERSION"

# The published chart and examples know where their modules are.
cp -R charts/wherewhen "$work/chart"
sed "s|^registry: .*|registry: \"$REGISTRY\"|" charts/wherewhen/values.yaml >"$work/chart/values.yaml"
helm package "$work/chart" --destination "$dist" >/dev/null
helm push --plain-http="$plain" "$dist/wherewhen-$VERSION.tgz" "oci://$REGISTRY/charts" >/dev/null
record charts/wherewhen "$VERSION"

for chart in "$dist"/rancher/*/Chart.yaml; do
  [[ -f $chart ]] || continue
  policy=$(basename "$(dirname "$chart")")
  helm package "$dist/rancher/$policy" --destination "$work" >/dev/null
  helm push --plain-http="$plain" "$work/$policy-$VERSION.tgz" "oci://$REGISTRY/rancher" >/dev/null
  record "rancher/$policy" "$VERSION"
done

for manifest in examples/*/policy.yaml; do
  mkdir -p "$dist/$(dirname "$manifest")"
  sed "s|file:///proc/self/cwd/dist/\(.*\)\.wasm|registry://$REGISTRY/\1:v$VERSION|" "$manifest" >"$dist/$manifest"
done
mv "$work/pushed.txt" "$dist/pushed.txt"
