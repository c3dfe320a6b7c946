#!/usr/bin/env bash
# package-cli.sh TARGET...: builds the CLI for each Rust target, as dist/cli/wherewhen-vVERSION-OS-ARCH.tar.gz.
# Linux builds are static. Any Linux machine with clang builds both; macOS and Windows need a machine of their own.
set -euo pipefail

version=$(sed -n 's/^version = "\([^"]*\)".*/\1/p' Cargo.toml)
mkdir -p dist/cli
for target in "$@"; do
  program=wherewhen
  declare -a variables=("CARGO_BUILD_TARGET=$target")
  case $target in
    x86_64-*) arch=amd64 ;;
    aarch64-*) arch=arm64 ;;
    *) echo "$target is neither x86_64 nor aarch64" >&2; exit 2 ;;
  esac
  case $target in
    *-linux-musl)
      os=linux
      # Only ring has C in it, which clang compiles with no system headers.
      variables+=(TARGET_CC=clang TARGET_AR=ar "TARGET_CFLAGS=-ffreestanding -nostdlibinc -DRING_CORE_NOSTDLIBINC" "RUSTFLAGS=-C linker=rust-lld")
      ;;
    *-apple-darwin) os=darwin ;;
    *-windows-msvc) os=windows program=wherewhen.exe ;;
    *) echo "$target is none of linux-musl, apple-darwin and windows-msvc" >&2; exit 2 ;;
  esac
  test -d "$(rustc --print target-libdir --target "$target")" || rustup target add "$target"
  env "${variables[@]}" cargo build --locked --release -p wherewhen --bin wherewhen
  tar --create --gzip --file "dist/cli/wherewhen-v$version-$os-$arch.tar.gz" LICENSE \
    --directory "${CARGO_TARGET_DIR:-target}/$target/release" "$program"
done
