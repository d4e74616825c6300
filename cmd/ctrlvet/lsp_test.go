package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

// An editor is a client of "ctrlvet lsp" in a project.
type editor struct {
	project
	conn     *jsonrpc2.Conn
	incoming chan *jsonrpc2.Request
	// What the server has said so far.
	diagnostics map[string][]protocol.Diagnostic
	messages    []string
}

func (p project) startEditor() *editor {
	cmd := exec.Command(p.self(), "lsp")
	cmd.Env = p.environ(cmd)
	in, err := cmd.StdinPipe()
	require.NoError(p.t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, cmd.Start())

	e := &editor{project: p, incoming: make(chan *jsonrpc2.Request, 100), diagnostics: make(map[string][]protocol.Diagnostic)}
	stream := jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}, jsonrpc2.VSCodeObjectCodec{})
	e.conn = jsonrpc2.NewConn(context.Background(), stream, e)
	p.t.Cleanup(func() {
		assert.NoError(p.t, e.conn.Call(context.Background(), "shutdown", nil, nil))
		assert.NoError(p.t, e.conn.Notify(context.Background(), "exit", nil))
		<-e.conn.DisconnectNotify()
		assert.NoError(p.t, cmd.Wait())
	})
	require.NoError(p.t, e.conn.Call(p.t.Context(), "initialize", map[string]string{"rootUri": e.uri("")}, nil))
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, r *jsonrpc2.Request) { e.incoming <- r }

func (e *editor) uri(name string) string {
	return (&url.URL{Scheme: "file", Path: e.Path(name)}).String()
}

func (e *editor) notify(method string, params any) {
	require.NoError(e.t, e.conn.Notify(e.t.Context(), "textDocument/"+method, params))
}

// open opens a file as editors do, without its BOM, and waits for the check.
func (e *editor) open(name string) {
	text := strings.TrimPrefix(e.Read(name), "\uFEFF")
	e.notify("didOpen", protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: e.uri(name), Version: 1, Text: text}})
	e.await(name)
}

// check waits for a whole check. Diagnostics come in the order of their files, and this one is the last.
func (e *editor) check() {
	e.notify("didSave", protocol.DidSaveTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.uri("zz.go")}})
	e.await("zz.go")
}

func (e *editor) await(name string) {
	for {
		var params struct {
			URI, Message string
			Diagnostics  []protocol.Diagnostic
		}
		select {
		case r := <-e.incoming:
			require.NoError(e.t, json.Unmarshal(*r.Params, &params))
			if r.Method == "window/showMessage" {
				e.messages = append(e.messages, params.Message)
			}
		case <-time.After(time.Minute):
			require.FailNow(e.t, "no diagnostics came for "+name)
		}
		if e.diagnostics[params.URI] = params.Diagnostics; params.URI == e.uri(name) {
			return
		}
	}
}

// places is like [outcome.places], after a new check.
func (e *editor) places() (places []string) {
	e.check()
	for uri, diagnostics := range e.diagnostics {
		for _, d := range diagnostics {
			places = append(places, fmt.Sprintf("%s:%d", strings.TrimPrefix(uri, e.uri("")+"/"), d.Range.Start.Line+1))
		}
	}
	slices.Sort(places)
	return places
}

type action struct {
	Title       string
	IsPreferred bool
	Edit        struct {
		DocumentChanges []struct {
			TextDocument struct{ Version int }
			Edits        []protocol.TextEdit
		}
	}
}

func (e *editor) actions(name string, line uint32) (actions []action) {
	at := protocol.Position{Line: line - 1}
	params := protocol.CodeActionParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.uri(name)}, Range: protocol.Range{Start: at, End: at}}
	require.NoError(e.t, e.conn.Call(e.t.Context(), "textDocument/codeAction", params, &actions))
	return actions
}

func (a action) applyTo(text string) string {
	for _, edit := range slices.Backward(a.Edit.DocumentChanges[0].Edits) {
		start, end := edit.Range.IndexesIn(text)
		text = text[:start] + edit.NewText + text[end:]
	}
	return text
}

func TestEditorShowsWhatTheCommandDoes(t *testing.T) {
	p := newProject(t)
	inAPI := p.addModule("api", "api")
	e := p.startEditor()
	assert.Equal(t, []string{inA, inAPI, inB}, e.places())

	p.ctrlvet(0, withBaseline, "-update-baseline", "./a")
	p.Write(".ctrlvet.yaml", "baseline: known\nexclude: [api]")
	assert.Equal(t, []string{inB}, e.places())

	p.Write(".ctrlvet.yaml", "exclud: [b]")
	assert.Equal(t, []string{inB}, e.places())
	assert.Equal(t, []string{`ctrlvet: .ctrlvet.yaml:1: unknown key "exclud"; did you mean "exclude"?`}, e.messages)

	p.Remove(".ctrlvet.yaml")
	p.Remove("b")
	assert.Equal(t, []string{inA, inAPI}, e.places())
}

func TestEditorKeepsFindingsWhileCodeIsBroken(t *testing.T) {
	p := newProject(t)
	p.Add(chain)
	p.Write("low/low.go", low(slow))
	p.Write("broken/b.go", "package broken\n\nfunc F() { undefined() }\n")
	p.Write("b/broken.go", "package b\n\nimport _ \"example.com/m/broken\"\n")
	e := p.startEditor()
	want := e.places()
	require.Len(t, want, 3)
	require.Len(t, e.messages, 1, "what is broken from the start is pointed out")

	for name, text := range map[string]string{
		"low/low.go": low(slow + "; undefined()"),
		"a/a.go":     faulty("a", "A") + "func (",
		"go.mod":     "modul",
	} {
		whole := p.Read(name)
		p.Write(name, text)
		assert.Equal(t, want, e.places(), name)
		p.Write(name, whole)
	}
	p.Write("b/b.go", "package b\n")
	assert.NotContains(t, e.places(), inB, "a finding that is fixed goes, although an import is still broken")
	assert.Len(t, e.messages, 1)
}

func TestEditorFixesOnlyTheTextThatWasChecked(t *testing.T) {
	p := newFixable(t)
	spell := strings.NewReplacer("pod := ", `_ = "😀é世"; pod := `, "pod.Name", `_ = "😀"; pod.Name`, "\n", "\r\n").Replace
	p.Write("c/c.go", "\uFEFF"+spell(renames))
	e := p.startEditor()
	e.open("c/c.go")
	assert.Equal(t, protocol.Position{Line: 7, Character: 12}, e.diagnostics[e.uri("c/c.go")][0].Range.Start)
	assert.Empty(t, e.actions("c/c.go", 3))

	actions := e.actions("c/c.go", 8)
	require.Len(t, actions, 2)
	fix, ignore := actions[0], actions[1]
	assert.Contains(t, fix.Title, "(unsafe: ")
	assert.False(t, fix.IsPreferred)
	assert.Equal(t, 1, fix.Edit.DocumentChanges[0].TextDocument.Version)
	p.ctrlvet(0, "-fix", "-unsafe-fixes", "./c")
	assert.Equal(t, p.Read("c/c.go"), "\uFEFF"+fix.applyTo(spell(renames)))

	e.notify("didChange", map[string]any{
		"textDocument":   map[string]any{"uri": e.uri("c/c.go"), "version": 2},
		"contentChanges": []map[string]string{{"text": spell(renames) + "var typed int\r\n"}},
	})
	assert.Empty(t, e.actions("c/c.go", 8))

	ignored := ignore.applyTo(spell(renames))
	p.Write("c/c.go", ignored)
	assert.Equal(t, []string{inA, inB, "c/c.go:8", "c/c.go:8"}, e.places(), "the finding, and that there is no reason")
	p.Write("c/c.go", strings.Replace(ignored, "cachemutation ", "cachemutation nobody else reads it", 1))
	assert.Equal(t, []string{inA, inB}, e.places())
}

func TestEditorMayReachAFileByAnotherLink(t *testing.T) {
	for root, opened := range map[string]string{"symlink": "my tree", "my tree": "symlink"} {
		t.Run(root, func(t *testing.T) {
			p := newFixable(t)
			require.NoError(t, os.Symlink(p.Dir, p.Path("../symlink")))
			p.Dir = p.Path("../" + root)
			e := p.startEditor()
			assert.Contains(t, e.places(), "c/c.go:8")

			name := "../" + opened + "/c/c.go"
			e.open(name)
			assert.Len(t, e.diagnostics[e.uri(name)], 1)
			assert.Empty(t, e.diagnostics[e.uri("c/c.go")], "it is shown once")
			assert.Len(t, e.actions(name, 8), 2)
		})
	}
}
