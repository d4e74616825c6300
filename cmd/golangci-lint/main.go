// Command golangci-lint is golangci-lint with the ctrlvet plugin linked in.
//
// It is what "golangci-lint custom" would build, but needs only Go modules. It
// is a module of its own because golangci-lint is GPL-3.0 and has hundreds of
// dependencies, none of which may reach those who import ctrlvet.
package main

import (
	"fmt"
	"os"
	"runtime"

	"github.com/golangci/golangci-lint/v2/pkg/commands"
	"github.com/golangci/golangci-lint/v2/pkg/exitcodes"

	_ "github.com/ctrlvet/ctrlvet/analyzers/golangci"
)

func main() {
	// The version salts golangci-lint's cache. With "(devel)" it hashes the
	// executable instead, so a rebuilt plugin never reuses old results.
	build := commands.BuildInfo{Version: "(devel)", Commit: "unknown", Date: "unknown", GoVersion: runtime.Version()}
	if err := commands.Execute(build); err != nil {
		fmt.Fprintln(os.Stderr, "golangci-lint:", err)
		os.Exit(exitcodes.Failure)
	}
}
