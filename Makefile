# Only Go and make are needed, except where a target says otherwise.

CTRLVET  := $(CURDIR)/bin/ctrlvet
GOLANGCI := $(CURDIR)/bin/golangci-lint

.PHONY: build test lint demo e2e golangci dist bench libraries

# Write bin/ctrlvet.
build:
	go build -o bin/ ./cmd/ctrlvet

# Run every test that needs no server.
test: libraries
	ANALYSISTEST=1 go test -timeout 30m ./...

# Write bin/golangci-lint, with the ctrlvet plugin linked in.
golangci:
	go -C cmd/golangci-lint build -o ../../bin/ .

lint: golangci
	go vet -tags e2e ./...
	go -C cmd/golangci-lint vet .
	"$(GOLANGCI)" run ./...
	cd cmd/golangci-lint && "$(GOLANGCI)" run ./...

# The fixtures import the real client-go and controller-runtime, and
# analysistest cannot download them.
libraries:
	go -C testdata mod download
