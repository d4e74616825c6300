// Command dist builds ctrlvet's release archives and their checksums. Run it
// from the repository's root, through "make dist".
//
// Usage:
//
//	dist -version VERSION -out DIR GOOS/GOARCH...
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	version := flag.String("version", "", "the `version` to stamp on binaries and archives")
	out := flag.String("out", "dist", "the `directory` to write to")
	flag.Parse()
	if err := release(*version, *out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func release(version, out string, platforms []string) error {
	if version == "" || strings.ContainsAny(version, `/\ '"`) {
		return fmt.Errorf("version %q cannot be part of a file name", version)
	}
	if len(platforms) == 0 {
		return errors.New("no platform given")
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, platform := range platforms {
		name, archive, err := pack(version, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o666); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums.Bytes(), 0o666)
}

// pack returns one platform's archive.
func pack(version, platform string) (name string, archive []byte, err error) {
	goos, goarch, ok := strings.Cut(platform, "/")
	if !ok {
		return "", nil, errors.New("a platform is written GOOS/GOARCH, such as linux/amd64")
	}
	binary, err := compile(version, goos, goarch)
	if err != nil {
		return "", nil, err
	}
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return "", nil, err
	}
	program, extension, write := "ctrlvet", ".tar.gz", writeTarGz
	if goos == "windows" {
		program, extension, write = "ctrlvet.exe", ".zip", writeZip
	}
	var buf bytes.Buffer
	err = write(&buf, []member{{program, 0o755, binary}, {"README.md", 0o644, readme}})
	return fmt.Sprintf("ctrlvet_%s_%s_%s%s", version, goos, goarch, extension), buf.Bytes(), err
}

// compile returns a static binary that holds nothing of the machine that built it.
func compile(version, goos, goarch string) (binary []byte, err error) {
	dir, err := os.MkdirTemp("", "ctrlvet-dist")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	file := filepath.Join(dir, "ctrlvet")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w -X main.version="+version, "-o", file, "./cmd/ctrlvet")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(file)
}
