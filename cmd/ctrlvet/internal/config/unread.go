package config

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ctrlvet/ctrlvet/internal/spell"
)

// These match names that people give a settings file by mistake. The last
// kind might be something else, such as a baseline, and so is only mentioned.
var (
	yamlName  = regexp.MustCompile(`^([._]?)(.+?)(?:rc|[-_.]config)?\.y[aml]{1,3}(?:\.txt|\.ya?ml)?$`)
	ourName   = regexp.MustCompile(`^(ctr?l[-_]?vet|ctlrvet)$`)
	otherKind = regexp.MustCompile(`(?i)^\.ctrlvet(rc|\.json)?$|^\.?ctrlvet\.toml$`)
)

// misspelt allows for slips of the finger only in a hidden file, since ctrlnet.yaml may well be a manifest.
func misspelt(name string) bool {
	parts := yamlName.FindStringSubmatch(strings.ToLower(name))
	return parts != nil && (ourName.MatchString(parts[2]) || parts[1] == "." && spell.Distance(parts[2], "ctrlvet") <= 2)
}

// checkAbsent keeps settings that were meant to be there from being silently unread.
func checkAbsent(root string) error {
	name := filepath.Join(root, FileName)
	if target, err := os.Readlink(name); err == nil {
		return fmt.Errorf("%s is a link to %s, which does not exist", name, target)
	}
	for _, name := range Lookalikes(root) {
		if misspelt(filepath.Base(name)) {
			return fmt.Errorf("%s is not read; rename it to %s", name, FileName)
		}
	}
	return nil
}

// Lookalikes returns the files in root that have nearly the name of a settings file.
func Lookalikes(root string) []string {
	var names []string
	entries, _ := os.ReadDir(root) // the go command reports trouble with it
	for _, e := range entries {
		name := e.Name()
		if e.IsDir() || !misspelt(name) && !otherKind.MatchString(name) {
			continue
		}
		// Some file systems disregard case.
		if _, err := os.Lstat(filepath.Join(root, FileName)); err != nil || !strings.EqualFold(name, FileName) {
			names = append(names, filepath.Join(root, name))
		}
	}
	return names
}

// Stray returns the nearest settings file in or above dir if it is not beside
// a go.mod, and so governs no module.
func Stray(dir string) string {
	name := findUp(dir, FileName)
	if _, err := os.Stat(filepath.Join(filepath.Dir(name), "go.mod")); err == nil {
		return ""
	}
	return name
}
