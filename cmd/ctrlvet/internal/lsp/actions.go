package lsp

import (
	"os"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/ctrlvet/ctrlvet/cmd/ctrlvet/internal/check"
)

// codeActions offers the fixes and ignore comments for the findings on some lines.
// They are computed for the text on disk, so a document that differs gets none;
// and they name its version, so that the editor refuses them once it does differ.
func (s *server) codeActions(p protocol.CodeActionParams) []protocol.CodeAction {
	actions := []protocol.CodeAction{}
	d := s.documents[p.TextDocument.URI]
	if d == nil {
		return actions
	}
	for _, f := range s.byFile()[d.file] {
		diagnostic := s.diagnostic(f.Finding)
		at := diagnostic.Range
		if !sameText(d.text, string(f.Text.Bytes)) || at.End.Line < p.Range.Start.Line || p.Range.End.Line < at.Start.Line {
			continue
		}
		offer := func(title string, preferred bool, changes []any) {
			if changes != nil {
				actions = append(actions, protocol.CodeAction{
					Title: title, Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: &preferred, Diagnostics: []protocol.Diagnostic{diagnostic},
					Edit: &protocol.WorkspaceEdit{DocumentChanges: changes},
				})
			}
		}
		switch fix := f.Fix; {
		case fix == nil, fix.Status == check.InDependency:
		case fix.Check == "":
			offer(fix.Title, true, s.changesOf(fix, p.TextDocument.URI))
		default:
			offer(fix.Title+" (unsafe: "+fix.Check+")", false, s.changesOf(fix, p.TextDocument.URI))
		}
		if edit, ok := ignoreComment(f.Finding); ok {
			offer("Ignore this "+f.Rule+" finding, with a reason that you type", false, []any{s.change(p.TextDocument.URI, edit)})
		}
	}
	return actions
}

// changesOf returns nil if one of the fix's files is no longer as it was checked.
// The document that asks keeps its own name for its file.
func (s *server) changesOf(fix *check.Fix, asking protocol.DocumentUri) (changes []any) {
	for _, p := range fix.Patches {
		uri := asking
		if realPath(p.Path) != s.documents[asking].file {
			uri = s.uriOf(p.Path)
		}
		if !sameText(s.textOf(uri), string(p.Text.Bytes)) {
			return nil
		}
		var edits []any
		for _, e := range p.Edits {
			edits = append(edits, protocol.TextEdit{Range: rangeOf(p.Text, p.Text.Position(e.Start), p.Text.Position(e.End)), NewText: e.Text})
		}
		changes = append(changes, s.change(uri, edits...))
	}
	return changes
}

// textOf returns the text that the editor would change: its own, or else that on disk.
func (s *server) textOf(uri protocol.DocumentUri) string {
	if d := s.documents[uri]; d != nil {
		return d.text
	}
	text, _ := os.ReadFile(pathOf(uri)) // then it is not the text that was checked
	return string(text)
}

func (s *server) change(uri protocol.DocumentUri, edits ...any) protocol.TextDocumentEdit {
	change := protocol.TextDocumentEdit{Edits: edits}
	change.TextDocument.URI = uri
	if d := s.documents[uri]; d != nil {
		change.TextDocument.Version = new(d.version)
	}
	return change
}

// sameText allows for what editors do to a file as they load it, none of which moves a position.
func sameText(a, b string) bool {
	plain := func(text string) string {
		return strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), "\n")
	}
	return plain(a) == plain(b)
}

// ignoreComment leaves the reason out: the protocol cannot ask for one, and the
// comment silences nothing until it has one. It goes after the code if there is
// room, since above a statement it would cover all of that.
func ignoreComment(f check.Finding) (edit protocol.TextEdit, ok bool) {
	line, comment := f.Line(), "//ctrlvet:ignore "+f.Rule+" "
	at := check.Position{Line: f.Start.Line, Column: len(line) + 1}
	switch {
	case f.Rule == "ignore":
		return edit, false
	case strings.Count(line, "`")%2 == 1, strings.Count(line, "/*") != strings.Count(line, "*/"):
		return edit, false // the line may start or end within a string or a comment
	case strings.Contains(line, "//"):
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		at.Column, edit.NewText = 1, indent+comment+"\n"
	default:
		edit.NewText = " " + comment
	}
	edit.Range = rangeOf(f.Text, at, at)
	return edit, true
}
