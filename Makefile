# Where releases go. The project has no public home yet: .invalid is a name that never resolves.
REGISTRY ?= registry.invalid/wherewhen
SOURCE_URL ?=

VERSION := $(shell sed -n 's/^version = "\([^"]*\)".*/\1/p' Cargo.toml)
POLICIES := $(notdir $(wildcard policies/*))
BASELINES := $(notdir $(wildcard tests/baselines/*))
WASM := wasm32-wasip1
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
HOST = $(shell rustc -vV | sed -n 's/^host: //p')
OTHER_LINUX = $(if $(filter aarch64-%,$(HOST)),x86_64,aarch64)-unknown-linux-musl

export CRDS REGISTRY SOURCE_URL VERSION POLICIES
export PATH := $(PATH):$(CURDIR)/.tools/bin
# Keeps this machine's paths out of the modules, so that any folder builds the same bytes.
# Under Wasmtime, a jump table takes longer than the few comparisons that it replaces.
export CARGO_TARGET_WASM32_WASIP1_RUSTFLAGS := --remap-path-prefix=$(or $(CARGO_HOME),$(HOME)/.cargo)=/cargo -C jump-tables=no

NEED := tools/scripts/install-tools.sh
DIST := cargo run --locked --quiet -p wherewhen-dist -- --source-url "$$SOURCE_URL"
MODULE := cargo rustc --locked --profile module --target $(WASM) --crate-type cdylib
# One set of features for every native target, so that the embedded host is compiled only once.
NATIVE := --locked --workspace
GENERATE := cargo build --quiet $(NATIVE) --bin wherewhen-generate && $(TARGET_DIR)/debug/wherewhen-generate
CONTROL_PLANE := helm kubectl etcd kube-apiserver kube-controller-manager kube-scheduler openssl
# The policy server and Kyverno call out when they start.
WITH_PEERS = $(if $(shell command -v policy-server || command -v kyverno),tools/scripts/loopback-only.sh)
# The parts of `make interop`, and the other projects' programs that each needs on PATH.
PROJECTS ?= kubewarden argocd argocd-sync flux landscaper keda kube-green tortoise crds
PROGRAMS_kubewarden := kubewarden-controller policy-server audit-scanner
PROGRAMS_argocd := argocd-applicationset-controller
PROGRAMS_argocd-sync := kubewarden-controller policy-server argocd-application-controller argocd-repo-server git-verify-wrapper.sh redis-server git
PROGRAMS_flux := kubewarden-controller policy-server source-controller helm-controller kustomize-controller git
PROGRAMS_landscaper := landscaper-service-controller
PROGRAMS_keda := keda-operator keda-admission-webhooks
PROGRAMS_kube-green := kube-green
PROGRAMS_tortoise := tortoise-controller
REAL_PROGRAMS := unshare ip $(foreach project,$(PROJECTS),$(PROGRAMS_$(project)))

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help demo dist test lint audit e2e interop bench bench-admission bench-modules bench-cli bench-waker bench-crowd fuzz soak generate waker other-waker cli krew rancher-charts push sign clean programs baselines wasm-target

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

demo: ## Run the examples through the policies
	cargo build --locked -p wherewhen
	@tools/scripts/demo.sh $(TARGET_DIR)/debug/wherewhen

programs:
	cargo build $(NATIVE) --all-targets

wasm-target:
	@test -d "$$(rustc --print target-libdir --target $(WASM))" || rustup target add $(WASM)

dist: wasm-target ## Build dist/<policy>.wasm, with checksums and an SBOM
	for policy in $(POLICIES); do $(MODULE) -p $$policy || exit; done
	$(DIST) modules $(TARGET_DIR)/$(WASM)/module dist

test: dist programs ## Test the policies, the modules, the tools, the chart and publishing
	@$(NEED) helm oras crane cosign docker-registry
	cargo test $(NATIVE)
	! command -v kwctl >/dev/null || cargo test $(NATIVE) --test suite -- --ignored kwctl

lint: wasm-target ## Check formatting, clippy, the wasm build and the generated files
	cargo fmt --all --check
	cargo fmt --manifest-path tests/fuzz/Cargo.toml --check
	cargo clippy $(NATIVE) --all-targets -- -D warnings
	cargo clippy --locked --target $(WASM) -p wherewhen-shared $(POLICIES:%=-p %) $(BASELINES:%=-p baseline-%) -p sizer -- -D warnings
	$(GENERATE) --check
	$(DIST) generate --registry "$$REGISTRY" --check

audit: ## Check the dependencies' licences and sources, and the workflows
	@$(NEED) cargo-deny actionlint
	cargo-deny --locked check licenses bans sources
	actionlint .github/workflows/*.yml

e2e: dist programs ## Test on a real Kubernetes control plane, on loopback
	@$(NEED) $(CONTROL_PLANE) prometheus
	$(MODULE) -p sizer
	cargo test $(NATIVE) --test e2e -- --ignored --test-threads 4

interop: ## Test with other projects' programs from PATH, and their CRDs from the folder CRDS; PROJECTS narrows it
	@absent=$$(for program in $(REAL_PROGRAMS); do command -v $$program >/dev/null || printf ' %s' $$program; done); \
	  test -z "$$absent" || { echo "make interop needs these on PATH:$$absent" >&2; exit 1; }
	@test -d "$$CRDS" -o -z "$(filter argocd argocd-sync flux keda kube-green tortoise crds,$(PROJECTS))" || { echo "make interop needs CRDS=FOLDER, with the other projects' CRDs" >&2; exit 1; }
	@$(NEED) $(CONTROL_PLANE) oras crane docker-registry
	$(MAKE) dist programs
	tools/scripts/loopback-only.sh cargo test $(NATIVE) --offline --test interop -- --ignored --test-threads 1 --show-output $(subst -,_,$(PROJECTS:%=%::))

bench: bench-admission bench-modules bench-cli bench-waker bench-crowd ## Run all the benchmarks

baselines: wasm-target
	for baseline in $(BASELINES); do $(MODULE) -p baseline-$$baseline || exit; done

bench-admission: dist programs baselines ## Time writes beside the peers; for Kyverno, put it on PATH and its CRDs in CRDS
	@$(NEED) $(CONTROL_PLANE)
	$(WITH_PEERS) cargo test $(NATIVE) --offline --bench admission

bench-modules: dist programs baselines ## Time the modules beside the baselines
	@! command -v policy-server >/dev/null || $(NEED) $(CONTROL_PLANE)
	@# The search for peak memory makes modules run out of it, and they say so.
	$(WITH_PEERS) cargo test $(NATIVE) --offline --bench modules 2>$(TARGET_DIR)/bench-modules.log || { tail -n 40 $(TARGET_DIR)/bench-modules.log; exit 1; }

bench-cli: ## Time `wherewhen preview`, `forecast` and `import`
	cargo bench --locked -p wherewhen

bench-waker: dist programs waker ## Time the waker on a real control plane
	@$(NEED) $(CONTROL_PLANE)
	$(WITH_PEERS) cargo test $(NATIVE) --offline --bench waker

bench-crowd: dist programs waker ## Wake 30,000 Deployments in 1,000 namespaces; OBJECTS and NAMESPACES change that
	@$(NEED) $(CONTROL_PLANE)
	$(WITH_PEERS) cargo test $(NATIVE) --offline --bench crowd

FUZZ_SECONDS ?= 120
fuzz: ## Run each fuzz target for FUZZ_SECONDS
	@command -v cargo-fuzz >/dev/null || cargo install --locked cargo-fuzz
	tools/scripts/fuzz.sh $(FUZZ_SECONDS)

SOAK_MINUTES ?= 10
soak: dist programs ## Run the property tests with fresh seeds for SOAK_MINUTES, and print each seed
	@end=$$(( $$(date +%s) + 60 * $(SOAK_MINUTES) )); while [ $$(date +%s) -lt $$end ]; do \
	  export SEED=$$(od -An -N4 -tu4 /dev/urandom | tr -d ' '); echo "SEED=$$SEED"; \
	  cargo test $(NATIVE) --quiet --test suite -- _laws:: restoration:: protocol:: || exit; \
	done

generate: ## Rewrite what follows from the policies' contracts and from the version
	$(GENERATE)
	$(DIST) generate --registry "$$REGISTRY"

waker: ## Build dist/wherewhen-waker, a static Linux binary
	RUSTFLAGS='-C target-feature=+crt-static' cargo build --locked --release --target $(HOST) -p wherewhen-waker
	mkdir -p dist && cp $(TARGET_DIR)/$(HOST)/release/wherewhen-waker dist/

# Rust brings musl and a linker. Only ring has C in it, which clang compiles for any target with no system headers.
other-waker: ## Build dist/wherewhen-waker-other, for arm64 on amd64 and the other way round
	@$(NEED) clang
	@test -d "$$(rustc --print target-libdir --target $(OTHER_LINUX))" || rustup target add $(OTHER_LINUX)
	TARGET_CC=clang TARGET_AR=ar TARGET_CFLAGS='-ffreestanding -nostdlibinc -DRING_CORE_NOSTDLIBINC' RUSTFLAGS='-C linker=rust-lld' \
	  cargo build --locked --release --target $(OTHER_LINUX) -p wherewhen-waker
	mkdir -p dist && cp $(TARGET_DIR)/$(OTHER_LINUX)/release/wherewhen-waker dist/wherewhen-waker-other

CLI_TARGETS ?= x86_64-unknown-linux-musl aarch64-unknown-linux-musl
cli: ## Build the CLI's archives in dist/cli, for CLI_TARGETS
	@$(NEED) clang
	tools/scripts/package-cli.sh $(CLI_TARGETS)

krew: ## Write the checksums and the krew manifest for the archives in dist/cli
	$(DIST) krew dist/cli

rancher-charts: ## Write a chart for each policy to dist/rancher, for Rancher's picker
	$(DIST) rancher --registry "$$REGISTRY" dist/rancher

push: ## Publish the modules, the waker's image and the charts to REGISTRY
	@tools/scripts/push.sh --check
	@$(NEED) helm oras crane
	$(MAKE) dist waker other-waker rancher-charts
	tools/scripts/push.sh dist dist/wherewhen-waker dist/wherewhen-waker-other

sign: ## Sign what was pushed, with COSIGN_KEY or else keyless
	@$(NEED) cosign
	tools/scripts/sign.sh dist

clean: ## Remove what was built
	cargo clean
	rm -rf dist
