package load

import (
	"fmt"
	"go/types"
	"go/version"
	"os/exec"
	"runtime"
	"strings"
)

// targetSizes returns the sizes of types on the architecture that the go command builds for.
func (p *Program) targetSizes() (types.Sizes, error) {
	cmd := exec.Command("go", "env", "GOARCH")
	cmd.Dir = p.options.Dir
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOARCH: %w", err)
	}
	arch := strings.TrimSpace(string(out))
	if sizes := types.SizesFor("gc", arch); sizes != nil {
		return sizes, nil
	}
	return nil, fmt.Errorf("this ctrlvet binary does not know GOARCH=%s", arch)
}

// goCommand runs the go command for an explanation, once something has gone wrong.
func (p *Program) goCommand(args ...string) string {
	cmd := exec.Command("go", args...)
	cmd.Dir = p.options.Dir
	out, _ := cmd.CombinedOutput() // a failure is an explanation too
	return strings.TrimSpace(string(out))
}

// whyUnmatched recovers the cause that go/packages swallows, such as a missing go.mod.
func (p *Program) whyUnmatched(pattern string) string {
	out := p.goCommand("list", "-tags="+p.options.Tags, "--", pattern)
	if out == "" || strings.Contains(out, "matched no packages") {
		return ""
	}
	return ": " + out
}

// OlderThan returns an error if this binary predates a Go version, whose
// language it then may not understand.
func OlderThan(goVersion string) error {
	lang := func(v string) string {
		v, _, _ = strings.Cut(v, " ") // experiments follow
		return version.Lang(v)
	}
	built, wanted := lang(runtime.Version()), lang(goVersion)
	if built == "" || version.Compare(built, wanted) >= 0 {
		return nil
	}
	return fmt.Errorf("this ctrlvet binary was built with %s and is older than the code it was given, which uses %s; rebuild it with %[2]s", built, wanted)
}
