package vet

import (
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/rogpeppe/go-internal/cache"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/config"
)

// recordHome notes where go vet was started, if dependencies are to be read: the
// call for a dependency has no other way to find the settings.
//
// The note is an entry of the build cache, which go vet names to every call.
// That is the user's own and is writable, and the go command trims it.
func recordHome(dir string, c config.Config) error {
	if !readsDependencies(c) {
		if recordedHome() == "" {
			return nil
		}
		dir = "" // an earlier process had the same number
	}
	entries, err := cache.Open(os.Getenv("GOCACHE"))
	if err == nil {
		err = entries.PutBytes(runID(), []byte(dir))
	}
	if err != nil {
		return fmt.Errorf("writing to GOCACHE: %w", err)
	}
	return nil
}

// recordedHome returns the directory that [recordHome] noted, or "".
func recordedHome() string {
	entries, err := cache.Open(os.Getenv("GOCACHE"))
	if err != nil {
		return ""
	}
	dir, _, _ := entries.GetBytes(runID()) // most runs have no note
	return string(dir)
}

// runID is the same for all calls of one go vet, which is their parent process.
func runID() cache.ActionID {
	host, _ := os.Hostname() // containers may share a cache
	return sha256.Sum256(fmt.Appendf(nil, "ctrlvet: go vet %d on %s", os.Getppid(), host))
}
