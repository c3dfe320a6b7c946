#!/usr/bin/env bash
# fuzz.sh SECONDS [TARGET...]: runs fuzz targets, starting from the seeds in tests/fuzz/seeds.
set -euo pipefail
declare -i seconds=$1
shift
cd "$(dirname "$0")/../../tests"

# The code has no unsafe blocks, so no sanitizer is needed, and stable Rust will do.
for target in ${*:-$(cargo fuzz list --fuzz-dir fuzz)}; do
  mkdir -p "fuzz/corpus/$target"
  declare -i number=0
  while IFS= read -r seed; do printf %s "$seed" >"fuzz/corpus/$target/seed-$((number += 1))"; done <"fuzz/seeds/$target.txt"
  declare -a features=()
  [[ $target != manifests && $target != import ]] || features=(--features cli)
  cargo fuzz run --fuzz-dir fuzz --sanitizer none "${features[@]}" "$target" -- -max_total_time="$seconds" -timeout=10 -max_len=8192 -verbosity=0 -print_funcs=0 -print_final_stats=1
done
