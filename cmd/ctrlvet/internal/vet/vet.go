// Package vet serves go vet -vettool, on top of unitchecker.
//
// It adds what keeps go vet's cache from passing a run by accident: the cache
// key covers the settings, a failure is never cached, and the findings of a
// package are kept even if it was first seen as an import.
package vet

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
)

// Invoked reports whether the arguments are those of a call by go vet.
func Invoked(args []string) bool {
	if slices.Equal(args, []string{"-flags"}) || slices.Equal(args, []string{"-V=full"}) {
		return true
	}
	if len(args) == 0 || !strings.HasSuffix(args[len(args)-1], ".cfg") {
		return false
	}
	_, err := readUnit(args[len(args)-1]) // it might be a baseline's name
	return err == nil
}

// Main answers one call by go vet. After analysing a package it exits the process.
func Main(args []string) error {
	set := flag.NewFlagSet("ctrlvet", flag.ExitOnError)
	overrides := config.NewFlags(set)
	var forwarded []string
	for name, usage := range map[string]string{"json": "emit JSON output", "fix": "apply the fixes", "diff": "with -fix, print a diff instead"} {
		set.BoolFunc(name, usage, func(value string) error {
			forwarded = append(forwarded, "-"+name+"="+value)
			return nil
		})
	}
	set.Int("c", -1, "show this many lines of context") // go vet does that itself
	switch args[0] {
	case "-flags":
		return printFlags(set)
	case "-V=full":
		return printIdentity()
	}
	if err := set.Parse(args); err != nil {
		return err
	}
	u, err := readUnit(set.Arg(0))
	if err != nil {
		return err
	}
	return u.run(overrides, forwarded)
}

func printFlags(set *flag.FlagSet) error {
	type description struct {
		Name, Usage string
		Bool        bool
	}
	var flags []description
	set.VisitAll(func(f *flag.Flag) {
		if f.Name != "fix" { // go vet has its own
			_, isBool := f.Value.(interface{ IsBoolFlag() bool })
			flags = append(flags, description{f.Name, f.Usage, isBool})
		}
	})
	return json.NewEncoder(os.Stdout).Encode(flags)
}

// A unit is one package, as go vet describes it in a file.
type unit struct {
	unitchecker.Config
	file string
}

func readUnit(file string) (*unit, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	u := &unit{file: file}
	if err := json.Unmarshal(text, &u.Config); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if u.Module != nil { // from Go 1.27
		u.ModulePath, u.ModuleVersion = u.Module.Path, u.Module.Version
	}
	if len(u.GoFiles) == 0 {
		return nil, errors.New(file + " names no Go files")
	}
	return u, nil
}

func (u *unit) run(overrides *config.Flags, forwarded []string) error {
	c, err := u.settings()
	if err != nil {
		return err
	}
	overrides.Override(c)
	rules, err := c.Activate(map[string]bool{u.ImportPath: u.own() || u.replaced(c)})
	if err != nil {
		return err
	}
	for _, a := range check.WithRequirements(rules) {
		a.Run = exitOnFailure(a.Run)
	}
	writesFiles := slices.Contains(forwarded, "-fix=true") && !slices.Contains(forwarded, "-diff=true")
	if err := u.reportIfImported(rules, writesFiles); err != nil {
		return err
	}
	if !u.VetxOnly && !u.own() {
		return fmt.Errorf("%s is a dependency, on which go vet cannot be relied to report; run \"ctrlvet %[1]s\"", u.ImportPath)
	}
	os.Args = slices.Concat(os.Args[:1], forwarded, []string{u.file})
	unitchecker.Main(rules...)
	return nil
}

// exitOnFailure ends the process before it writes anything that go vet would
// cache. An analyzer's error is otherwise shown once, and the next run passes.
func exitOnFailure(run func(*analysis.Pass) (any, error)) func(*analysis.Pass) (any, error) {
	return func(pass *analysis.Pass) (any, error) {
		result, err := check.Guard(run)(pass)
		if err != nil {
			fmt.Fprintln(os.Stderr, "ctrlvet:", err)
			os.Exit(2)
		}
		return result, nil
	}
}
