// Ctrlvet finds bugs in Kubernetes controllers, and fixes them.
//
// It runs on its own, or through go vet:
//
//	ctrlvet
//	go vet -vettool=$(command -v ctrlvet) ./...
//
// Run "ctrlvet -h" for the flags and "ctrlvet explain" for the rules.
package main

import (
	"os"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/command"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/output"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/vet"
)

// version is set by the linker in a release.
var version string

func main() {
	paceCollector()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	if !vet.Invoked(args) {
		return command.Main(args, os.Stdout, os.Stderr, version)
	}
	if err := vet.Main(args); err != nil {
		output.Note(os.Stderr, "%v", err)
		return 2
	}
	return 0
}
