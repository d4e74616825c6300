//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// The server's memory is read after earlySaves, when it has warmed up, and after all saves.
const earlySaves, saves = 20, 200

// patience is how long one save may take.
const patience = 2 * time.Minute

type editorFigures struct {
	// These are the times from a save to that file's diagnostics: the median, the ninth decile and the worst.
	latency, slow, slowest time.Duration
	earlyMB, lateMB        float64
}

// measureEditor plays an editor that edits one function after the other.
func (b bench) measureEditor(ctx context.Context, caches string, edit func(i, n int) (string, error)) (f editorFigures, err error) {
	cmd := exec.CommandContext(ctx, b.ctrlvet, "lsp")
	cmd.Dir, cmd.Stderr = b.dir, os.Stderr
	cmd.Env = append(cmd.Environ(), cacheEnv(caches)...)
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return f, err
	}
	stream := jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}, jsonrpc2.VSCodeObjectCodec{})
	defer func() {
		err = errors.Join(err, stream.WriteObject(&jsonrpc2.Request{Method: "shutdown"}), stream.WriteObject(&jsonrpc2.Request{Method: "exit", Notif: true}), cmd.Wait())
	}()
	if err := stream.WriteObject(&jsonrpc2.Request{Method: "initialize", Params: new(json.RawMessage("{}"))}); err != nil {
		return f, err
	}

	fmt.Fprintf(os.Stderr, "ctrlvet lsp: %d saves\n", saves)
	var latencies []time.Duration
	for i := range saves {
		name, err := edit(i, saves)
		start := time.Now()
		watchdog := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }) // which ends the wait
		err = errors.Join(err, save(stream, name))
		if watchdog.Stop(); err != nil {
			return f, fmt.Errorf("no diagnostics came for %s: %w", name, err)
		}
		if latencies = append(latencies, time.Since(start)); i+1 == earlySaves {
			if f.earlyMB, err = idleMegabytes(cmd.Process.Pid); err != nil {
				return f, err
			}
		}
	}
	slices.Sort(latencies)
	f.latency, f.slow, f.slowest = latencies[saves/2], latencies[saves*9/10], latencies[saves-1]
	f.lateMB, err = idleMegabytes(cmd.Process.Pid)
	return f, err
}

// save returns when the file's diagnostics have come.
func save(stream jsonrpc2.ObjectStream, name string) error {
	uri := (&url.URL{Scheme: "file", Path: name}).String()
	saved := &jsonrpc2.Request{Method: "textDocument/didSave", Notif: true}
	if err := errors.Join(saved.SetParams(map[string]any{"textDocument": map[string]string{"uri": uri}}), stream.WriteObject(saved)); err != nil {
		return err
	}
	for {
		var message struct{ Params struct{ URI string } }
		if err := stream.ReadObject(&message); err != nil || message.Params.URI == uri {
			return err
		}
	}
}

func idleMegabytes(pid int) (float64, error) {
	time.Sleep(time.Second) // for the server to hand back what the check used
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("ps: %w", err)
	}
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kilobytes * 1024 / 1e6, err
}
