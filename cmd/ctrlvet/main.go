// Ctrlvet finds faults in Kubernetes controllers, and mends them.
//
// It runs on its own, or through go vet:
//
//	ctrlvet ./...
//	go vet -vettool=$(command -v ctrlvet) ./...
//
// Run "ctrlvet -h" for the flags and "ctrlvet explain" for the rules.
package main

import (
	"fmt"
	"os"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/command"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/vet"
)

// version is set by the linker in a release.
var version string

func main() {
	args := os.Args[1:]
	if !vet.Invoked(args) {
		os.Exit(command.Main(args, os.Stdout, os.Stderr, version))
	}
	if err := vet.Main(args); err != nil {
		fmt.Fprintln(os.Stderr, "ctrlvet:", err)
		os.Exit(2)
	}
}
