package retry

import (
	"go/ast"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// Repeater returns the code that runs Site again, for a fix to edit: the loop
// or label around it, the call by which its function calls itself, or the
// function literal that is handed to a retry. It is not valid if there is none of these.
func (f Bug) Repeater(pkg *callgraph.Package) inspector.Cursor {
	if f.Entry == f.Site {
		f.Entry = f.Loop
	}
	if !f.Entry.Valid() {
		return inspector.Cursor{}
	}
	expr, ok := f.Entry.Node().(*ast.CallExpr)
	if !ok {
		return f.Entry
	}
	around := pkg.Enclosing(f.Site)
	if call := pkg.CallAt(expr); call != nil && call.In == around && len(call.List) == 1 && call.List[0].Func == around {
		return f.Entry
	}
	if around != nil && around.Parent != nil && around.Parent == pkg.Enclosing(f.Entry) {
		return around.Cursor
	}
	return inspector.Cursor{}
}
