// Package atomicfile replaces a file so that a crash leaves the old content or the new.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Pending is new content that lies ready beside the file it will replace.
type Pending struct{ temp, target string }

// Write replaces or creates the file.
func Write(name string, data []byte) error {
	pending, err := Prepare(name, data)
	if err != nil {
		return err
	}
	return pending.Commit()
}

// Prepare does all of a write that is likely to fail, and changes nothing yet.
// The file keeps its mode and owner, and a symbolic link stays one.
func Prepare(name string, data []byte) (*Pending, error) {
	target, mode := name, fs.FileMode(0o644)
	old, err := os.Stat(name)
	if err == nil {
		mode = old.Mode()
		if target, err = filepath.EvalSymlinks(name); err != nil {
			return nil, err
		}
	}
	// The go command skips names that start with a dot.
	temp, err := os.CreateTemp(filepath.Dir(target), ".ctrlvet-*.tmp")
	if err != nil {
		return nil, failure(name, err)
	}
	pending := &Pending{temp.Name(), target}
	if old != nil {
		keepOwner(temp, old)
	}
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		pending.Discard()
		return nil, failure(name, err)
	}
	return pending, nil
}

// Commit puts the new content in place.
func (p *Pending) Commit() error {
	err := os.Rename(p.temp, p.target)
	if err != nil {
		p.Discard()
	}
	return err
}

// Discard removes the new content, unless it has been committed.
func (p *Pending) Discard() {
	_ = os.Remove(p.temp) // at worst a hidden file stays
}

// failure names the user's file in place of the temporary one.
func failure(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}
