//go:build unix

// Command bench measures ctrlvet on one repository, alone and against stock go
// vet, and prints each figure beside its target. Run it through "make bench DIR=<module>".
//
// It works in temporary caches and on a copy, and leaves the user's own alone.
// For go vet the module is compiled once, which takes minutes and gigabytes.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

func main() {
	var b bench
	flag.StringVar(&b.ctrlvet, "ctrlvet", "bin/ctrlvet", "the `binary` to measure")
	flag.StringVar(&b.dir, "dir", "", "the root `directory` of the module to measure on")
	flag.StringVar(&b.small, "small", "", "the small `package` (default: the smallest that imports client-go)")
	flag.BoolVar(&b.withVet, "vet", true, "also measure go vet, which takes most of the time")
	flag.BoolVar(&b.asVettool, "vettool", false, "also measure ctrlvet under go vet")
	flag.Parse()
	if err := run(b); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(b bench) (err error) {
	if b.dir == "" {
		return errors.New("name a module: make bench DIR=<directory>")
	}
	if _, err := os.Stat(filepath.Join(b.dir, "go.mod")); err != nil {
		return fmt.Errorf("%s is not the root of a module: %w", b.dir, err)
	}
	if b.ctrlvet, err = filepath.Abs(b.ctrlvet); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "ctrlvet-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()

	// An interrupt must not leave the caches behind.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	f, err := b.survey(ctx)
	if err != nil {
		return err
	}
	err = b.measure(ctx, f)
	return errors.Join(f.print(os.Stdout), err)
}
