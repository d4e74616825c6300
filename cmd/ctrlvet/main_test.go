package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/testtree"
)

// TestMain lets the test binary stand in for ctrlvet, with a rule that can be
// made to fail or hang, and to leave a file for each package that it analyses.
func TestMain(m *testing.M) {
	if os.Getenv("CTRLVET_TEST_MAIN") == "" {
		os.Exit(m.Run())
	}
	rule := analyzers.Rules()[0]
	run := rule.Run
	rule.Run = func(pass *analysis.Pass) (any, error) {
		if dir := os.Getenv("CTRLVET_TEST_LOG"); dir != "" {
			if err := os.WriteFile(filepath.Join(dir, pass.Pkg.Name()), nil, 0o600); err != nil {
				return nil, err
			}
		}
		switch pass.Pkg.Name() {
		case "panics":
			panic("planted panic")
		case "hangs":
			time.Sleep(time.Hour)
		case "fails":
			return nil, errors.New("planted error")
		}
		return run(pass)
	}
	main()
}

// libraries stand in for Kubernetes, so that go vet has next to nothing to compile.
const libraries = `
-- go.mod --
module example.com/m

go 1.22

require (
	example.com/kit v1.0.0
	k8s.io/client-go v0.37.2
)

replace example.com/kit => ./_third/kit

replace k8s.io/client-go => ./_third/client-go
-- _third/client-go/go.mod --
module k8s.io/client-go
go 1.22
-- _third/client-go/tools/cache/cache.go --
package cache

type ResourceEventHandlerFuncs struct{ AddFunc, DeleteFunc func(obj any) }
-- _third/client-go/util/retry/retry.go --
package retry

func RetryOnConflict(backoff int, try func() error) error { return try() }
-- _third/kit/go.mod --
module example.com/kit
go 1.22
-- _third/kit/kit.go --
package kit

import "k8s.io/client-go/util/retry"

func Save() error { return retry.RetryOnConflict(0, func() error { return nil }) }
`

// faulty returns a file whose function of the given name has a heavyhandler finding on line 10, with no fix.
func faulty(pkg, function string) string {
	return "package " + pkg + `

import (
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/retry"
)

func ` + function + `(try func() error, log func(error)) cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(any) {
		log(retry.RetryOnConflict(0, try))
	}, DeleteFunc: func(any) { log(nil) }}
}
`
}

// usesKit has a finding, on line 9, only if ctrlvet knows what kit.Save does.
const usesKit = `package c

import (
	"example.com/kit"
	"k8s.io/client-go/tools/cache"
)

func Handlers(log func(error)) cache.ResourceEventHandlerFuncs {
	return cache.ResourceEventHandlerFuncs{AddFunc: func(any) { log(kit.Save()) }, DeleteFunc: func(any) { log(nil) }}
}
`

// A project is a module in which b imports a, and each has one finding.
type project struct {
	testtree.Tree
	t   *testing.T
	env []string
}

const inA, inB = "a/a.go:10", "b/b.go:10"

func newProject(t *testing.T) project {
	t.Parallel()
	p := project{testtree.New(t, libraries), t, []string{"CTRLVET_CACHE=" + t.TempDir()}}
	p.Write("a/a.go", faulty("a", "A"))
	p.Write("b/b.go", faulty("b", "B"))
	p.Write("b/import.go", "package b\n\nimport _ \"example.com/m/a\"\n")
	return p
}

// vendorLibraries turns them from replaced modules, which are read, into plain dependencies.
func (p project) vendorLibraries() {
	p.run(0, "go", "mod", "vendor")
	replacement := regexp.MustCompile(`(?m)^(replace|#) \S+ => .*\n| => .*`)
	for _, name := range []string{"go.mod", "vendor/modules.txt"} {
		p.Write(name, replacement.ReplaceAllString(p.Read(name), ""))
	}
}

// An outcome is what a program printed.
type outcome struct{ stdout, stderr string }

// places returns the file and line of each finding, sorted.
func (o outcome) places() []string {
	var places []string
	for _, match := range regexp.MustCompile(`(?m)^(\S+\.go:\d+):\d+: `).FindAllStringSubmatch(o.stdout+o.stderr, -1) {
		places = append(places, filepath.ToSlash(match[1]))
	}
	slices.Sort(places)
	return places
}

// ctrlvet runs the command, which must end with the given exit code.
func (p project) ctrlvet(exit int, args ...string) outcome {
	p.t.Helper()
	return p.run(exit, p.self(), args...)
}

func (p project) vet(exit int, args ...string) outcome {
	p.t.Helper()
	return p.run(exit, "go", append([]string{"vet", "-vettool=" + p.self()}, args...)...)
}

// both returns the places at which the command and go vet report, which must be the same.
func (p project) both(exit int, args ...string) []string {
	p.t.Helper()
	places := p.ctrlvet(exit, args...).places()
	require.Equal(p.t, places, p.vet(exit, args...).places(), "go vet differs from the command")
	return places
}

func (p project) self() string {
	name, err := os.Executable()
	require.NoError(p.t, err)
	return name
}

func (p project) environ(cmd *exec.Cmd) []string {
	return slices.Concat(cmd.Environ(), []string{"CTRLVET_TEST_MAIN=1", "GOPROXY=off", "GOWORK="}, p.env)
}

func (p project) run(exit int, program string, args ...string) outcome {
	p.t.Helper()
	got, o := p.try(program, args...)
	require.Equal(p.t, exit, got, "%v\n%s%s", args, o.stdout, o.stderr)
	return o
}

func (p project) try(program string, args ...string) (exit int, o outcome) {
	p.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(p.t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Dir, &stdout, &stderr
	cmd.Env = p.environ(cmd)
	if err := cmd.Run(); cmd.ProcessState == nil {
		require.NoError(p.t, err)
	}
	return cmd.ProcessState.ExitCode(), outcome{stdout.String(), stderr.String()}
}
