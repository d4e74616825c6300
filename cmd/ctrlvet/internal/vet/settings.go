package vet

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/cache"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/load"
)

// printIdentity answers -V=full with the hash that go vet keys its cache on.
// It is the one call that is made in the user's directory.
func printIdentity() error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	c, err := config.Load(dir)
	if err != nil {
		return err
	}
	if err := leaveNote(dir, c); err != nil {
		return err
	}
	binary, err := cache.Executable()
	if err != nil {
		return err
	}
	hash := sha256.New()
	hash.Write(binary[:])
	// Which modules are the user's matters too: one that was passed over as a
	// dependency must not come out clean when it is vetted itself.
	for _, m := range c {
		fmt.Fprintf(hash, "%q %q %q\n", m.Settings.Module, m.Text, m.Replaced)
		if m.Settings.Module != "" { // or the walk might cover a home directory
			fmt.Fprintf(hash, "%q\n", testedDirs(m.Dir, "."))
		}
	}
	fmt.Printf("ctrlvet version devel buildID=%x\n", hash.Sum(nil))
	return nil
}

// own reports whether the package is the user's: of an unversioned module, or
// of none and outside the standard library.
func (u *unit) own() bool {
	if u.ModulePath != "" {
		return u.ModuleVersion == ""
	}
	standard := filepath.Join(os.Getenv("GOROOT"), "src") + string(filepath.Separator)
	return !strings.HasPrefix(u.Dir, standard) && !strings.Contains(filepath.ToSlash(u.Dir), "/vendor/")
}

// replaced reports whether the package is of a module that is replaced by a
// directory. go vet gives only the version that is required.
func (u *unit) replaced(c config.Config) bool {
	return c.Replaced()[u.ModulePath] != "" && !load.Within(os.Getenv("GOMODCACHE"), u.Dir)
}

// readsDependencies reports whether packages with a version are to be analysed.
func readsDependencies(c config.Config) bool {
	return len(c.Dependencies()) > 0 || len(c.Replaced()) > 0
}

// settings returns those in force for the package.
func (u *unit) settings() (config.Config, error) {
	if err := load.OlderThan(u.GoVersion); err != nil && u.own() {
		return nil, err
	}
	home, err := os.ReadFile(notePath())
	switch {
	case err == nil:
		return config.Load(string(home))
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case !u.own():
		return config.Config{{Settings: new(analyzers.Settings)}}, nil
	}
	c, err := config.Load(u.Dir)
	if err == nil && readsDependencies(c) {
		err = fmt.Errorf("to read the modules that %s names or go.mod replaces, go vet must start ctrlvet directly, not through a wrapper", config.FileName)
	}
	return c, err
}

// leaveNote records where go vet was started, if dependencies are to be read.
// The call for a dependency has no other way to find the settings.
func leaveNote(dir string, c config.Config) error {
	if err := os.Remove(notePath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !readsDependencies(c) {
		return nil
	}
	removeOldNotes()
	note, err := os.OpenFile(notePath(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = note.WriteString(dir)
	return errors.Join(err, note.Close())
}

// notePath is the same for all calls of one go vet, which is their parent process.
func notePath() string { return fmt.Sprint(notePrefix(), os.Getppid()) }

func notePrefix() string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("ctrlvet-vet-%d-", os.Getuid()))
}

// removeOldNotes tidies up, as no call knows that it is the last of its run.
func removeOldNotes() {
	notes, _ := filepath.Glob(notePrefix() + "*")
	for _, note := range notes {
		if info, err := os.Stat(note); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(note) // another run may have been quicker
		}
	}
}
