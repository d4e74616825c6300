package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const fromHead = "-new-from-rev=HEAD"

func (p project) commit() {
	p.t.Helper()
	p.run(0, "git", "init", "--quiet")
	p.run(0, "git", "add", "--all")
	p.run(0, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false", "commit", "--quiet", "--message=state")
}

// waits is a helper that no handler calls yet.
const waits = "package a\n\nimport \"time\"\n\nfunc Wait() { time.Sleep(1) }\n"

func TestNewFromRevGoesByIdentity(t *testing.T) {
	p := newProject(t)
	p.Write("a/wait.go", waits)
	p.commit()
	assert.Equal(t, outcome{}, p.ctrlvet(0, fromHead))

	p.Remove("a/a.go")
	p.Write("a/moved.go", "\n\n"+strings.ReplaceAll(faulty("a", "A"), "try)", "try) /* edited */"))
	p.Write("c/c.go", strings.NewReplacer("example.com/kit", "example.com/m/a", "log(kit.Save())", "a.Wait()").Replace(usesKit))
	status := p.run(0, "git", "status", "--porcelain")
	assert.Equal(t, []string{"c/c.go:9"}, p.ctrlvet(1, fromHead).places())
	assert.Equal(t, outcome{}, p.ctrlvet(0, fromHead, "-C=a"))
	assert.Equal(t, status, p.run(0, "git", "status", "--porcelain"))

	// The handler's line stays as it is, and a change elsewhere makes it slow.
	p.Write("a/wait.go", "package a\n\nfunc Wait() {}\n")
	p.commit()
	p.Write("a/wait.go", waits)
	assert.Equal(t, []string{"c/c.go:9"}, p.ctrlvet(1, fromHead).places())
}

func TestNewFromRevBorrowsWhatGitLacks(t *testing.T) {
	p := newProject(t)
	p.Write("../neighbour/go.mod", "module example.com/neighbour\n")
	p.Write("../neighbour/n.go", "package neighbour\n")
	p.Write("go.mod", p.Read("go.mod")+"\nrequire example.com/neighbour v0.0.0\nreplace example.com/neighbour => ../neighbour\n")
	p.Write("b/uses.go", "package b\n\nimport _ \"example.com/neighbour\"\n")
	p.Write(".gitignore", "/mocks\n")
	p.Write("mocks/mocks.go", "package mocks\n")
	p.Write("a/uses.go", "package a\n\nimport _ \"example.com/m/mocks\"\n")
	p.Write(".ctrlvet.yaml", "rules: {heavyhandler: false}")
	p.commit()
	p.Remove(".ctrlvet.yaml")

	assert.Equal(t, outcome{}, p.ctrlvet(0, fromHead), "today's settings hold for the revision too")
	assert.Equal(t, "package mocks\n", p.Read("mocks/mocks.go"))
}

func TestNewFromRevWithABaseline(t *testing.T) {
	p := newProject(t)
	p.ctrlvet(0, withBaseline, "-update-baseline", "./a")
	p.commit()
	assert.Equal(t, outcome{}, p.ctrlvet(0, withBaseline, fromHead))

	const second = "\t_ = cache.ResourceEventHandlerFuncs{AddFunc: func(any) { log(retry.RetryOnConflict(1, try)) }}\n"
	p.Write("a/a.go", strings.Replace(faulty("a", "A"), "\treturn", second+"\treturn", 1))
	assert.Equal(t, []string{"a/a.go:9"}, p.ctrlvet(1, withBaseline, fromHead).places())
}

func TestNewFromRevNeverPassesByAccident(t *testing.T) {
	p := newProject(t)
	p.Write("b/broken.go", "package b\n\nvar _ = undefined\n")
	p.commit()
	p.Remove("b/broken.go")
	o := p.ctrlvet(1, fromHead)
	assert.Equal(t, []string{inB}, outcome{stdout: o.stdout}.places())
	assert.Contains(t, o.stderr, "not all of HEAD could be checked")

	assert.Contains(t, p.ctrlvet(2, "-new-from-rev=nonesuch").stderr, "-new-from-rev nonesuch: git knows no such commit")
	assert.Contains(t, p.ctrlvet(2, "-new-from-rev=").stderr, "needs a revision")
	assert.Contains(t, p.ctrlvet(2, fromHead, withBaseline, "-update-baseline").stderr, "cannot go with")
}

func TestNewFromRevInAHook(t *testing.T) {
	p := newProject(t)
	p.addModule("api", "api")
	p.commit()
	p.run(0, "git", "worktree", "add", "--quiet", "../linked")
	gitDir := p.Path(".git/worktrees/linked")
	assert.Equal(t, outcome{}, p.withEnv("GIT_DIR=.git", "GIT_WORK_TREE=.", "GIT_INDEX_FILE=.git/index").ctrlvet(0, fromHead, "-C=api"))

	p.Dir = p.Path("../linked")
	assert.Equal(t, outcome{}, p.withEnv("GIT_DIR="+gitDir, "GIT_INDEX_FILE="+gitDir+"/index").ctrlvet(0, fromHead, "-C=api"))
}

func TestNewFromRevInAWorkspace(t *testing.T) {
	p := newProject(t)
	p.addModule("used", "example.com/used")
	p.addModule("unused", "example.com/unused")
	p.Write("used/import.go", "package m\n\nimport _ \"example.com/m/a\"\n")
	p.Write("go.work", "go 1.22\nuse (\n.\n./used\n)\n")
	p.commit()
	assert.Equal(t, outcome{}, p.ctrlvet(0, fromHead))

	require.NoError(t, os.Rename(p.Path("go.work"), p.Path("ci.work")))
	p.commit()
	assert.Equal(t, outcome{}, p.withEnv("GOWORK="+p.Path("ci.work")).ctrlvet(0, fromHead))
}

func TestInterruptRemovesTheRevisionsCopy(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	p, temp := newProject(t), t.TempDir()
	p.Write("hangs/f.go", faulty("hangs", "F"))
	p.commit()
	p.Write("hangs/f.go", faulty("wakes", "F"))

	log := t.TempDir()
	cmd := exec.CommandContext(t.Context(), p.self(), fromHead)
	cmd.Dir = p.Dir
	cmd.Env = p.withEnv("TMPDIR="+temp, "CTRLVET_TEST_LOG="+log).environ(cmd)
	require.NoError(t, cmd.Start())
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.FileExists(c, filepath.Join(log, "hangs")) }, time.Minute, 10*time.Millisecond)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.EqualError(t, cmd.Wait(), "exit status 2")
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}
