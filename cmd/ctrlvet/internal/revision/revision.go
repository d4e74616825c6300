// Package revision copies a repository as it was at a git revision. It leaves
// the repository, its index and its working tree alone.
package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Revision is a commit of the repository that holds some directory.
type Revision struct{ root, commit string }

// Find resolves name as git does in dir.
func Find(ctx context.Context, dir, name string) (Revision, error) {
	up, err := git(ctx, dir, nil, "rev-parse", "--show-cdup")
	if err != nil {
		return Revision{}, err
	}
	commit, err := git(ctx, dir, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return Revision{}, errors.New("git knows no such commit; in a shallow clone, fetch it first")
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return Revision{}, err
	}
	return Revision{filepath.Join(dir, up), commit}, nil
}

// A Copy is a revision's files in a temporary directory.
type Copy struct {
	original string
	// temp stands for the original's parent. As a root, it keeps every change
	// from following a link out into the user's files.
	temp *os.Root
}

// Copy writes the revision's files. The caller must remove them.
func (r Revision) Copy(ctx context.Context) (c Copy, err error) {
	dir, err := os.MkdirTemp("", "ctrlvet-revision")
	if err != nil {
		return c, err
	}
	c.original = r.root
	if c.temp, err = os.OpenRoot(dir); err != nil {
		return c, errors.Join(err, os.Remove(dir))
	}
	if err := c.fill(ctx, r.commit); err != nil {
		return c, errors.Join(err, c.Remove())
	}
	return c, nil
}

// Remove deletes the copy.
func (c Copy) Remove() error { return errors.Join(c.temp.Close(), os.RemoveAll(c.temp.Name())) }

// Path returns where a directory of the working tree is in the copy, or "" if it lies outside the repository.
func (c Copy) Path(dir string) string {
	if name := c.name(dir); name != "" {
		return filepath.Join(c.temp.Name(), name)
	}
	return ""
}

// name is like Path, but relative to temp.
func (c Copy) name(dir string) string {
	dir, _ = filepath.EvalSymlinks(dir)
	if below, err := filepath.Rel(c.original, dir); err == nil && filepath.IsLocal(below) {
		return filepath.Join(filepath.Base(c.original), below)
	}
	return ""
}

// Update gives the copy a file as it is today in a directory of the working
// tree, or takes it away if it is gone.
func (c Copy) Update(dir, file string) {
	if c.name(dir) == "" {
		return
	}
	// A failure means that the copy lacks the directory, or borrows today's.
	name := filepath.Join(c.name(dir), file)
	_ = c.temp.Remove(name)
	if text, err := os.ReadFile(filepath.Join(dir, file)); err == nil {
		_ = c.temp.WriteFile(name, text, 0o644)
	}
}

func (c Copy) fill(ctx context.Context, commit string) error {
	const index = ".ctrlvet-index"
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(c.temp.Name(), index), "GIT_LFS_SKIP_SMUDGE=1"}
	if _, err := git(ctx, c.original, env, "-c", "core.splitIndex=false", "read-tree", commit); err != nil {
		return err
	}
	if _, err := git(ctx, c.original, env, "checkout-index", "--all", "--prefix="+filepath.ToSlash(c.Path(c.original))+"/"); err != nil {
		return err
	}
	names, err := c.borrowed(ctx)
	for _, name := range names {
		link := filepath.Join(c.name(c.original), name)
		// A submodule is an empty directory so far. What the revision has stays, and
		// a link that it needs and does not get shows as a package that does not load.
		if info, err := c.temp.Lstat(link); err == nil && info.IsDir() {
			_ = c.temp.Remove(link)
		}
		_ = c.temp.MkdirAll(filepath.Dir(link), 0o755)
		_ = c.temp.Symlink(filepath.Join(c.original, name), link)
	}
	return err
}

// borrowed names what a build may need and no commit holds, so that today's has
// to serve: ignored files such as generated code, submodules, and the
// repository's neighbours, which go.mod may name.
func (c Copy) borrowed(ctx context.Context) ([]string, error) {
	ignored, err := git(ctx, c.original, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	names := strings.FieldsFunc(ignored, func(r rune) bool { return r == 0 })
	tracked, err := git(ctx, c.original, nil, "ls-files", "-z", "--stage")
	for entry := range strings.SplitSeq(tracked, "\x00") {
		if mode, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(mode, "160000") {
			names = append(names, name)
		}
	}
	neighbours, _ := os.ReadDir(filepath.Dir(c.original)) // most repositories need none
	for _, n := range neighbours {
		if n.Name() != filepath.Base(c.original) {
			names = append(names, filepath.Join("..", n.Name()))
		}
	}
	return names, err
}

// location matches the variables that tell git where a repository is. Git sets them
// for a hook, and they hold only in the directory that the hook starts in.
var location = regexp.MustCompile(`^GIT_(DIR|COMMON_DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX)=`)

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), location.MatchString), env...)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
