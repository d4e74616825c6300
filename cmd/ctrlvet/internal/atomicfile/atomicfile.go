// Package atomicfile replaces files so that all of them change, or none.
package atomicfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// A Change is a file's content as it was read, and as it is to be.
type Change struct {
	// Path is absolute, and File is the name that the user knows.
	Path, File string
	// Old is empty for a file that does not exist.
	Old, New []byte
}

// Write makes all the changes or none. It fails if a file is no longer as it
// was read. A file keeps its mode, its owner and its links.
//
// An interrupt ends it while nothing has changed yet, and is ignored after that.
func Write(changes ...Change) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	staged, err := stageAll(ctx, changes)
	defer discard(staged)
	if err != nil {
		return fmt.Errorf("%w; no file was changed", err)
	}
	return commitAll(staged)
}

// A pending change has its new content ready.
type pending struct {
	Change
	// target is Path with its symbolic links followed.
	target string
	// temp lies beside the target. It is empty for a file with hard links, which
	// a rename would leave behind, so that it is written in place.
	temp string
}

// stageAll does all that is likely to fail, and changes nothing yet.
func stageAll(ctx context.Context, changes []Change) ([]*pending, error) {
	var staged []*pending
	for _, c := range changes {
		p, err := stage(c)
		if err != nil {
			return staged, c.failure(err)
		}
		if staged = append(staged, p); ctx.Err() != nil {
			return staged, errors.New("interrupted")
		}
	}
	return staged, nil
}

func stage(c Change) (*pending, error) {
	p := &pending{Change: c, target: follow(c.Path)}
	mode := fs.FileMode(0o644)
	old, err := os.Stat(p.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case hasHardLinks(p.target, old):
		return p, nil
	default:
		mode = old.Mode()
	}
	// The go command skips names that start with a dot.
	temp, err := os.CreateTemp(filepath.Dir(p.target), ".ctrlvet-*.tmp")
	if err != nil {
		return nil, err
	}
	p.temp = temp.Name()
	if old != nil {
		keepOwner(temp, old)
	}
	_, err = temp.Write(c.New)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		discard([]*pending{p})
		return nil, err
	}
	return p, nil
}

// follow resolves symbolic links, also one whose target is yet to be written.
func follow(name string) string {
	const most = 255 // a cycle is left for the next call to report
	for range most {
		dir, base := filepath.Split(name)
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil {
			break
		}
		name = filepath.Join(dir, base)
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		if name = target; !filepath.IsAbs(target) {
			name = dir + string(filepath.Separator) + target // Join would drop a link before ".."
		}
	}
	return name
}

func commitAll(staged []*pending) error {
	for i, p := range staged {
		err := p.commit()
		if err == nil {
			continue
		}
		if left := undo(staged[:i]); left != nil {
			return fmt.Errorf("%w; and some files could not be put back:\n%w", p.failure(err), left)
		}
		return fmt.Errorf("%w; no file was changed", p.failure(err))
	}
	return nil
}

var errEdited = errors.New("it was edited while ctrlvet ran")

// commit looks at the file at the last moment, so that a save is not overwritten.
func (p *pending) commit() error {
	current, err := os.ReadFile(p.target)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case bytes.Equal(current, p.New): // as when two links lead to one file
		return nil
	case !bytes.Equal(current, p.Old):
		return errEdited
	case p.temp != "":
		return os.Rename(p.temp, p.target)
	}
	if err := overwrite(p.target, p.New); err != nil {
		_ = overwrite(p.target, p.Old) // needs no room that the file did not have
		return err
	}
	return nil
}

func overwrite(name string, content []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Close())
}

func undo(done []*pending) error {
	var failures []error
	for _, p := range done {
		back, err := stage(Change{Path: p.Path, Old: p.New, New: p.Old})
		if err == nil {
			err = back.commit()
			discard([]*pending{back})
		}
		if err != nil {
			failures = append(failures, p.failure(err))
		}
	}
	return errors.Join(failures...)
}

// discard removes the temporary files that were not renamed.
func discard(staged []*pending) {
	for _, p := range staged {
		if p.temp != "" {
			_ = os.Remove(p.temp) // at worst a hidden file stays
		}
	}
}

// failure names the user's file in place of the temporary one.
func (c Change) failure(err error) error {
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", c.File, err)
}
