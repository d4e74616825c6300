//go:build e2e

package systemtest

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// installed returns the path of a program that a test cannot do without.
func installed(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	require.NoError(t, err, "install %s and put it on PATH; conda-forge has it", program)
	return path
}

// actionlint checks the action's metadata too, because the workflow uses it.
func TestE2EWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	workdir{path: checkout}.expect(t, 0, installed(t, "actionlint"))
}

// TestAction runs the action's script as a runner would.
func TestE2EAction(t *testing.T) {
	t.Parallel()
	action, temp := filepath.Join(checkout, ".github/actions/ctrlvet"), t.TempDir()
	repository := workdir{path: t.TempDir()}
	repository.write(t, merged(moduleFiles(t), fixture(t, "demo")).under("operator"))
	user := workdir{path: filepath.Join(repository.path, "operator")}
	step := func(t *testing.T, exit int, inputs ...string) outcome {
		t.Helper()
		runner := user
		runner.env = append([]string{
			"GITHUB_ACTION_PATH=" + action, "GITHUB_WORKSPACE=" + repository.path, "RUNNER_TEMP=" + temp,
			"PACKAGES=", "BASELINE=", "ARGS=", "SARIF_FILE=", "GITHUB_STEP_SUMMARY=",
		}, inputs...)
		return runner.expect(t, exit, "bash", filepath.Join(action, "run.sh"))
	}

	t.Run("annotates files by their path in the repository", func(t *testing.T) {
		annotations := step(t, 1).stdout
		assertEveryRule(t, annotations)
		assert.Regexp(t, `(?m)^::\w+ file=operator/sleep\.go,`, annotations)
	})
	t.Run("checks the modules below the working directory", func(t *testing.T) {
		above := user
		user = repository
		defer func() { user = above }()
		assertEveryRule(t, step(t, 1).stdout)
	})
	t.Run("writes SARIF, with more flags", func(t *testing.T) {
		step(t, 1, "SARIF_FILE=found here.sarif", "ARGS=-test=false -staleretry")
		sarif := user.read(t, "found here.sarif")
		assert.Regexp(t, `"ruleId":\s*"staleretry"`, sarif)
		assert.NotRegexp(t, `"ruleId":\s*"datapanic"`, sarif)
	})
	t.Run("leaves no SARIF if nothing was checked", func(t *testing.T) {
		user.write(t, tree{"earlier.sarif": "{}"})
		step(t, 2, "SARIF_FILE=earlier.sarif", "PACKAGES=./none/...")
		assert.NoFileExists(t, filepath.Join(user.path, "earlier.sarif"))
	})
	t.Run("reads quotes and runs nothing", func(t *testing.T) {
		step(t, 1, "ARGS=-output 'json=$(false) *.json'\n-tags \"a,b\"")
		assert.Contains(t, user.read(t, "$(false) *.json"), `"findings"`)
		assert.Contains(t, step(t, 2, `ARGS=-tags "" ./none`).stderr, "not checked: ./none")
		assert.Contains(t, step(t, 2, "ARGS=-tags 'a").stderr, "unmatched quote")
	})
	t.Run("under a checkout path, with a job summary", func(t *testing.T) {
		user.expect(t, 0, "git", "init", "--quiet")
		summary := workdir{path: t.TempDir()}
		assert.Regexp(t, `(?m)^::\w+ file=sleep\.go,`, step(t, 1, "GITHUB_STEP_SUMMARY="+filepath.Join(summary.path, "summary")).stdout)
		assert.Contains(t, summary.read(t, "summary"), "<code>sleep.go:")
	})
	t.Run("honours a baseline", func(t *testing.T) {
		assert.Contains(t, step(t, 2, "BASELINE=old findings").stderr, "old findings")
		user.expect(t, 0, ctrlvet(t), "-baseline", "old findings", "-update-baseline", "./...")
		step(t, 0, "BASELINE=old findings")
	})
}

func TestE2EPreCommitHook(t *testing.T) {
	t.Parallel()
	preCommit := installed(t, "pre-commit")
	user := newUser(t)
	user.write(t, tree{".pre-commit-config.yaml": `repos:
  - repo: ` + publish(t) + `
    rev: ` + release + `
    hooks:
      - id: ctrlvet
`})
	user.commit(t)
	// pre-commit builds with a GOPATH of its own, and would download everything again.
	user.env = []string{"PRE_COMMIT_HOME=" + t.TempDir(), "GOMODCACHE=" + goEnv(t, "GOMODCACHE")}

	assertEveryRule(t, user.expect(t, 1, preCommit, "run", "--all-files").stdout)
	assertEveryRule(t, user.expect(t, 1, preCommit, "run").stdout) // no file is staged, as when the commit only deletes

	user.expect(t, 0, ctrlvet(t), "-fix", "-unsafe-fixes", "./...")
	assert.Contains(t, user.expect(t, 0, preCommit, "run", "--all-files").stdout, "Passed")

	user.write(t, tree{"nested/go.mod": "module example.com/nested\n", "nested/n.go": "package nested\n\nvar _ = undefined\n"})
	assert.Contains(t, user.expect(t, 1, preCommit, "run", "--all-files").stdout, "nested/n.go:3")
}
