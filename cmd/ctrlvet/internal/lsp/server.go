// Package lsp is a language server that shows ctrlvet's findings and offers their fixes.
//
// It checks the files on disk, as the command does, whenever one is opened or
// saved. The cache makes that quick, so no types are kept between checks and the
// server costs next to no memory while gopls and the user work.
//
// The message types are glsp's and the transport is jsonrpc2. go.lsp.dev/protocol
// has both, but requires some 200 modules, whose versions "go get -tool" would
// force on the user's own go.mod.
package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"runtime/debug"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/survey"
)

// A Check does what the command would in dir. It returns the survey, and those of
// its findings that the baseline does not excuse.
type Check func(dir string) (*survey.Survey, []check.Finding, error)

type server struct {
	check   Check
	version string
	// due holds a token if the files may have changed since the last check began.
	due chan struct{}

	mu        sync.Mutex
	phase     phase
	canWatch  bool
	folders   []*folder
	documents map[protocol.DocumentUri]*document
	// shown holds the diagnostics that the editor has for each file, by its real path.
	shown map[string]published
}

type phase int

const (
	starting phase = iota
	serving
	shutDown
)

// A document is a file that the editor has open.
type document struct {
	file    string // its real path
	version protocol.Integer
	text    string
}

// Serve talks to an editor until that leaves. If it names no folder, dir is checked.
func Serve(in io.Reader, out io.Writer, dir, version string, check Check) error {
	s := &server{
		check: check, version: version, due: make(chan struct{}, 1),
		folders: []*folder{{dir: dir}}, documents: make(map[protocol.DocumentUri]*document), shown: make(map[string]published),
	}
	stream := jsonrpc2.NewBufferedStream(struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(in), out}, jsonrpc2.VSCodeObjectCodec{})
	conn := jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(s.handle).SuppressErrClosed())
	go s.keepChecking(conn)
	<-conn.DisconnectNotify()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phase != shutDown {
		return errors.New("the editor left without shutting the language server down")
	}
	return nil
}

// handle gets one message at a time, in order.
func (s *server) handle(_ context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch method := request.Method; {
	case method == protocol.MethodExit:
		return nil, conn.Close()
	case method == protocol.MethodInitialize && s.phase == starting:
		return answer(request, s.initialize)
	case s.phase != serving:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: method + " came before initialize or after shutdown"}
	}
	switch request.Method {
	case protocol.MethodInitialized:
		s.watchSettings(conn)
		s.recheck()
	case protocol.MethodShutdown:
		s.phase = shutDown
	case protocol.MethodWorkspaceDidChangeWatchedFiles:
		s.recheck()
	case protocol.MethodTextDocumentDidOpen:
		return heed(request, s.opened)
	case protocol.MethodTextDocumentDidChange:
		return heed(request, s.changed)
	case protocol.MethodTextDocumentDidSave:
		return heed(request, func(p protocol.DidSaveTextDocumentParams) { s.refresh(p.TextDocument.URI) })
	case protocol.MethodTextDocumentDidClose:
		return heed(request, func(p protocol.DidCloseTextDocumentParams) { delete(s.documents, p.TextDocument.URI) })
	case protocol.MethodTextDocumentCodeAction:
		return answer(request, s.codeActions)
	default:
		if !request.Notif {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "ctrlvet does not answer " + request.Method}
		}
	}
	return nil, nil
}

// answer decodes a request's parameters for its handler.
func answer[P, R any](request *jsonrpc2.Request, handler func(P) R) (any, error) {
	var params P
	if request.Params == nil {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: request.Method + " needs parameters"}
	}
	if err := json.Unmarshal(*request.Params, &params); err != nil {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
	}
	return handler(params), nil
}

// heed is [answer] for a notification.
func heed[P any](request *jsonrpc2.Request, handler func(P)) (any, error) {
	return answer(request, func(params P) struct{} {
		handler(params)
		return struct{}{}
	})
}

// initializeParams are the few that matter here. The others differ among versions of the protocol.
type initializeParams struct {
	RootURI          protocol.DocumentUri
	WorkspaceFolders []protocol.WorkspaceFolder
	Capabilities     struct {
		Workspace struct {
			DidChangeWatchedFiles struct{ DynamicRegistration bool }
		}
	}
}

func (s *server) initialize(p initializeParams) protocol.InitializeResult {
	var folders []*folder
	for _, f := range p.WorkspaceFolders {
		folders = append(folders, &folder{dir: pathOf(f.URI)})
	}
	switch {
	case folders != nil:
		s.folders = folders
	case p.RootURI != "":
		s.folders = []*folder{{dir: pathOf(p.RootURI)}}
	}
	s.phase, s.canWatch = serving, p.Capabilities.Workspace.DidChangeWatchedFiles.DynamicRegistration
	return protocol.InitializeResult{
		ServerInfo: &protocol.InitializeResultServerInfo{Name: "ctrlvet", Version: &s.version},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:   protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: true},
			CodeActionProvider: protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
		},
	}
}

// watchSettings asks for news of the files that change findings, and that the editor does not take for Go.
func (s *server) watchSettings(conn *jsonrpc2.Conn) {
	if !s.canWatch {
		return
	}
	watchers := protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: []protocol.FileSystemWatcher{{GlobPattern: "**/{go.mod,go.work,.ctrlvet*}"}}}
	// If the editor declines, the next save has to do.
	_, _ = conn.DispatchCall(context.Background(), protocol.ServerClientRegisterCapability, protocol.RegistrationParams{
		Registrations: []protocol.Registration{{ID: "settings", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: watchers}},
	})
}

func (s *server) opened(p protocol.DidOpenTextDocumentParams) {
	d := p.TextDocument
	s.documents[d.URI] = &document{realPath(pathOf(d.URI)), d.Version, d.Text}
	s.refresh(d.URI)
}

func (s *server) changed(p protocol.DidChangeTextDocumentParams) {
	d := s.documents[p.TextDocument.URI]
	for _, change := range p.ContentChanges {
		if whole, ok := change.(protocol.TextDocumentContentChangeEventWhole); ok && d != nil {
			d.version, d.text = p.TextDocument.Version, whole.Text
		}
	}
}

// refresh has a file's diagnostics sent after the next check even if they are
// the same, since the editor moves or drops its own as the text changes.
func (s *server) refresh(uri protocol.DocumentUri) {
	file := realPath(pathOf(uri))
	s.shown[file] = published{uri: cmp.Or(s.shown[file].uri, uri)}
	s.recheck()
}

func (s *server) recheck() {
	select {
	case s.due <- struct{}{}:
	default: // one check will serve both
	}
}

func (s *server) keepChecking(conn *jsonrpc2.Conn) {
	for {
		select {
		case <-conn.DisconnectNotify():
			return
		case <-s.due:
		}
		s.mu.Lock()
		folders := s.folders
		s.mu.Unlock()
		for _, f := range folders {
			result, findings, err := s.check(f.dir)
			s.mu.Lock()
			messages := f.update(result, findings, err)
			messages = append(messages, s.changedDiagnostics()...)
			s.mu.Unlock()
			for _, m := range messages {
				_ = conn.Notify(context.Background(), m.method, m.params) // it fails only if the editor has left
			}
		}
		debug.FreeOSMemory()
	}
}

// A notification is a message for the editor.
type notification struct {
	method string
	params any
}
