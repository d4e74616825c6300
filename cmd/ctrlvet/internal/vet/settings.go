package vet

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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
	c, err := config.Load(dir, os.Getenv("GOWORK"))
	if err != nil {
		return err
	}
	if err := c.CheckExclusions(); err != nil {
		return err
	}
	if err := recordHome(dir, c); err != nil {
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
	switch home := recordedHome(); {
	case home != "":
		return config.Load(home, os.Getenv("GOWORK"))
	case !u.own():
		return config.Config{{Settings: new(analyzers.Settings)}}, nil
	}
	c, err := config.Load(u.Dir, os.Getenv("GOWORK"))
	if err == nil && readsDependencies(c) {
		err = fmt.Errorf("to read the modules that %s names or go.mod replaces, go vet must start ctrlvet directly, not through a wrapper", config.FileName)
	}
	return c, err
}
