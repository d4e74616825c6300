package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A goEnv holds the settings of the go command that decide what it lists.
type goEnv struct {
	GOVERSION, GOROOT, GOMODCACHE, GOMOD, GOWORK, GOFLAGS, GOEXPERIMENT, GOFIPS140 string
	GOOS, GOARCH, GOHOSTOS, GOHOSTARCH, CGO_ENABLED, CC                            string //nolint:revive // the go command's names
	GO386, GOAMD64, GOARM, GOARM64, GOMIPS, GOMIPS64, GOPPC64, GORISCV64, GOWASM   string
}

// vendorDir returns where the go command would look for vendored modules.
func (e goEnv) vendorDir() string {
	if filepath.IsAbs(e.GOWORK) {
		return filepath.Join(filepath.Dir(e.GOWORK), "vendor")
	}
	return filepath.Join(filepath.Dir(e.GOMOD), "vendor")
}

func (p *Program) readEnv() error {
	args := []string{"env", "-json"}
	for field := range reflect.TypeFor[goEnv]().Fields() {
		args = append(args, field.Name)
	}
	out, err := p.goCommand(args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Errorf("go env: %w: %s", err, strings.TrimSpace(string(failed.Stderr)))
	}
	if err != nil {
		return fmt.Errorf("the go command is needed to find packages: %w", err)
	}
	return json.Unmarshal(out, &p.env)
}

func (p *Program) goCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir = p.options.Dir
	cmd.Env = append(cmd.Environ(), p.options.Env...)
	return cmd
}

// NeedCompiledGoFiles and NeedTypesSizes are left out: for either, the go command
// hashes every file and compiles the C code of every dependency.
const graphMode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps |
	packages.NeedModule | packages.NeedForTest

func (p *Program) goList(mode packages.LoadMode, tests bool, patterns []string) ([]*packages.Package, error) {
	cfg := &packages.Config{Mode: mode, Dir: p.options.Dir, Tests: tests}
	cfg.Env = slices.Concat(p.tuning(), os.Environ(), p.options.Env) // the user's own values win
	if p.options.Tags != "" {
		cfg.BuildFlags = []string{"-tags=" + p.options.Tags}
	}
	listed, err := packages.Load(cfg, patterns...)
	if err != nil {
		// Keep the go command's words, and drop those that go/packages puts first.
		text := err.Error()
		if _, stderr, ok := strings.Cut(text, "stderr: "); ok && strings.TrimSpace(stderr) != "" {
			text = stderr
		}
		return nil, errors.New(strings.TrimSpace(text))
	}
	return listed, nil
}

// tuning returns the variables that make go list quicker, and change nothing else.
func (p *Program) tuning() []string {
	env := []string{"GOGC=400"} // it keeps most of what it allocates
	// Its index pays for whole modules. Vendored packages are indexed one by one, which never does.
	if _, err := os.Stat(filepath.Join(p.env.vendorDir(), "modules.txt")); err == nil {
		env = append(env, "GODEBUG=goindex=0")
	}
	return env
}

// errorsOf returns the go command's complaints about a package. It lays those
// about the top of a test file at the door of the package itself, so they are set apart.
func (p *Program) errorsOf(pkg *packages.Package) (own, ofTests []string) {
	for _, err := range pkg.Errors {
		message := strings.TrimPrefix(err.Error(), "-: ")
		if err.Pos != "" && err.Pos != "-" && !filepath.IsAbs(err.Pos) {
			message = filepath.Join(p.options.Dir, err.Pos) + ": " + err.Msg
		}
		if output, ok := strings.CutPrefix(message, "# "); ok { // the C compiler's output
			message = strings.ReplaceAll(output, "\n", "\n\t")
		}
		if pkg.ForTest == "" && len(pkg.GoFiles) > 0 && aboutTest.MatchString(message) {
			ofTests = append(ofTests, p.short(message))
		} else {
			own = append(own, p.short(message))
		}
	}
	return own, ofTests
}

var aboutTest = regexp.MustCompile(`_test\.go:\d|^found packages .*_test\.go\)`)

// whyUnmatched recovers the cause that go/packages swallows, such as a missing go.mod.
func (p *Program) whyUnmatched(pattern string) error {
	out, err := p.goCommand("list", "-tags="+p.tags(), "--", pattern).CombinedOutput()
	switch {
	case err != nil:
		return fmt.Errorf("%s matched no packages: %s", pattern, strings.TrimSpace(string(out)))
	case p.options.MayBeEmpty:
		return nil
	}
	return fmt.Errorf("%s matched no packages", pattern)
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
