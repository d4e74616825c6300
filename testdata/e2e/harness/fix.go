package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// buildFixed has ctrlvet fix a copy of the fixtures in dir, and returns a test
// binary that is linked with that copy. The working directory is testdata/e2e.
func buildFixed(dir string) (binary string, err error) {
	module := filepath.Join(dir, "module")
	copied := filepath.Join(module, "fixtures") // below e2e, they would pass for the helpers of tests
	if err := os.CopyFS(copied, os.DirFS("fixtures")); err != nil {
		return "", err
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(module, name), data, 0o644); err != nil {
			return "", err
		}
	}
	overlay, ctrlvet, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "ctrlvet"), filepath.Join(dir, "fixed.test")
	if err := writeOverlay(overlay, copied); err != nil {
		return "", err
	}
	if err := os.Setenv(overlayVar, overlay); err != nil {
		return "", err
	}
	if err := run("go", "-C", filepath.Join("..", ".."), "build", "-o", ctrlvet, "./cmd/ctrlvet"); err != nil {
		return "", err
	}
	// Status 1 means that a finding is left, which its own test will show.
	err = run(ctrlvet, "-C", module, "-fix", "-unsafe-fixes", "./...")
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return "", err
	}
	return binary, run("go", "test", "-c", "-vet=off", "-tags=e2e", "-ldflags=-s -w", "-overlay", overlay, "-o", binary, ".")
}

// RunFixtureTest runs a test that lies among the fixtures, and so is fixed with them. Env is added to its environment.
func RunFixtureTest(t *testing.T, pkg, test string, env ...string) (output string, err error) {
	args := []string{"test", "-count=1", "-vet=off", "-ldflags=-s -w", "-v", "-run=^" + test + "$"}
	if Fixed() {
		args = append(args, "-overlay", os.Getenv(overlayVar))
	}
	cmd := exec.CommandContext(t.Context(), "go", append(args, "./fixtures/"+pkg)...)
	cmd.Env = append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func run(name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return nil
}

// writeOverlay writes the file that has the go command read the fixtures from copied.
func writeOverlay(name, copied string) error {
	replace := map[string]string{}
	err := fs.WalkDir(os.DirFS(copied), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			replace[filepath.Join("fixtures", path)] = filepath.Join(copied, path)
		}
		return err
	})
	if err != nil {
		return err
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644)
}
