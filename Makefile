# Only Go and make are needed, except where a target says otherwise.

CTRLVET  := $(CURDIR)/bin/ctrlvet
GOLANGCI := $(CURDIR)/bin/golangci-lint
RULES    := staleretry unboundedretry retryerror lostupdate cachemutation datapanic heavyhandler optionalfield noopwrite requeue

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST      ?= dist
VET       ?= true
VETTOOL   ?= false

.PHONY: build test lint demo e2e golangci dist bench libraries servers

# Write bin/ctrlvet.
build:
	go build -o bin/ ./cmd/ctrlvet

# Check the faulty operator in testdata/demo, and fail unless every rule speaks.
demo: build libraries
	@echo "go vet first compiles client-go, which takes a few minutes on an empty build cache."
	go -C testdata vet -vettool="$(CTRLVET)" ./demo >bin/demo.txt 2>&1 || true
	@cat bin/demo.txt
	@for rule in $(RULES); do \
		grep -q "($$rule)$$" bin/demo.txt || { echo "demo: $$rule found nothing" >&2; exit 1; }; \
	done
	bin/ctrlvet -C testdata -fix -diff -unsafe-fixes ./demo >bin/demo.diff || test $$? = 1
	@cat bin/demo.diff
	@grep -q '^+' bin/demo.diff || { echo "demo: no fix was offered" >&2; exit 1; }

# Run every test that needs no server. Go cannot see the inputs of tests that run
# other programs, so no result is taken from its cache.
test: libraries
	go test -count=1 -timeout 30m ./...

# Run the fixes against a real API server, and ctrlvet under the real
# golangci-lint, pre-commit, Neovim and go install. Needs git, actionlint, pre-commit and nvim.
e2e: servers build golangci libraries
	go -C testdata test -tags e2e -count=1 -timeout 30m ./e2e/...
	go test -tags e2e -count=1 -timeout 30m -run '^TestE2E' ./cmd/internal/systemtest

# Write bin/golangci-lint, with the ctrlvet plugin linked in.
golangci:
	go -C cmd/golangci-lint build -o ../../bin/ .

lint: golangci
	go vet -tags e2e ./...
	go mod tidy -diff
	"$(GOLANGCI)" run ./...
	cd cmd/golangci-lint && "$(GOLANGCI)" run ./...

# Write an archive for each of PLATFORMS, and checksums.txt, into DIST.
dist:
	go run ./cmd/internal/dist -version "$(VERSION)" -out "$(DIST)" $(PLATFORMS)

# Measure ctrlvet on the repository in DIR. SMALL may name the small package.
# VET=false leaves out the comparisons with go vet, which take most of the time.
# VETTOOL=true also measures ctrlvet under go vet.
bench: build
	go run ./cmd/internal/bench -dir "$(DIR)" -small "$(SMALL)" -vet=$(VET) -vettool=$(VETTOOL)

# The fixtures import the real client-go and controller-runtime, and
# analysistest cannot download them.
libraries:
	go -C testdata mod download

servers:
	@test -x "$(KUBEBUILDER_ASSETS)/kube-apiserver" -a -x "$(KUBEBUILDER_ASSETS)/etcd" || { \
		echo 'KUBEBUILDER_ASSETS must name a directory that holds kube-apiserver and etcd. To get them:'; \
		echo '  go install sigs.k8s.io/controller-runtime/tools/setup-envtest@latest'; \
		echo '  export KUBEBUILDER_ASSETS=$$(setup-envtest use -p path)'; \
		exit 1; \
	} >&2
