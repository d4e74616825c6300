package retry

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
)

func (r *run) locate(b bug) Bug {
	w := b.write
	out := Bug{
		Kind: b.kind, In: r.root.fn.Source, Site: r.cursorOf(w.frame.siteOf(w.instr.Syntax())), Chain: r.chainTo(w),
		Read: r.cursorOf(w.sent.read), Loop: r.cursorOf(b.loop), Entry: r.cursorOf(b.entry), Cause: r.cursorOf(b.cause),
		Inherited: w.inherited != nil,
	}
	if out.Write = r.cursorOf(w.instr.Syntax()); len(w.through) > 1 {
		out.Write = r.cursorOf(r.nodeAt(w.through[len(w.through)-1].Place))
	}
	if b.source > 0 && r.cells[b.source].kind == operandCell && out.In.Obj != nil {
		out.operand = out.In.Operands[r.cells[b.source].n]
	}
	if !out.Entry.Valid() {
		out.Entry = out.Site
	}
	for i := range out.Chain {
		out.Chain[i].Name = strings.TrimPrefix(out.Chain[i].Name, r.pkg.Types.Name()+".")
	}
	if call, ok := out.Site.Node().(*ast.CallExpr); ok {
		objects := slices.DeleteFunc(slices.Clone(call.Args), func(arg ast.Expr) bool { return !kube.IsObject(r.pkg.Info.TypeOf(arg)) })
		if len(objects) > 0 {
			out.Sent = objects[0]
		}
		if w.argument != nil && w.frame.inRoot {
			out.Sent = w.argument
		}
	}
	return out
}

// cursorOf returns the place of some code, which is not valid if that is nil or in another package.
func (r *run) cursorOf(n ast.Node) inspector.Cursor {
	if _, elsewhere := n.(remote); n == nil || elsewhere {
		return inspector.Cursor{}
	}
	inner, near := r.root.fn.Source.Cursor.FindByPos(n.Pos(), n.End())
	if !near {
		inner, _ = r.pkg.Root.FindByPos(n.Pos(), n.End())
	}
	for c := range inner.Enclosing() {
		if c.Node() == n {
			return c
		}
	}
	return inner
}

// chainTo returns the calls that lead from the function of the run to a write.
func (r *run) chainTo(w *write) chain.Chain {
	way := slices.Clone(w.through)
	for f := w.frame; !f.inRoot; f = f.parent {
		if f.source.Obj != nil {
			way = chain.Chain{{Name: r.nameOf(f.source.Obj), Place: r.placeOf(f.call.Syntax())}}.Then(way)
		}
	}
	return way
}

// stepTo returns the instruction as the call of a function of that name, or nothing for a literal.
func (x *step) stepTo(name string) chain.Chain {
	if name == "" {
		return chain.Chain{}
	}
	return chain.Chain{{Name: name, Place: x.placeOf(x.syntax())}}
}

// nameOf returns how a chain in any package names a function.
func (p *program) nameOf(obj types.Object) string {
	if fn, ok := obj.(*types.Func); obj == nil || ok && fn == nil {
		return ""
	}
	if obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() {
		return obj.Pkg().Name() + "." + obj.Name()
	}
	return callgraph.NameOf(obj)
}

// placeOf returns the place of some code, by which [program.nodeAt] finds it again. It may be nil.
func (p *program) placeOf(n ast.Node) chain.Place {
	switch n := n.(type) {
	case nil:
		return chain.Place{}
	case remote:
		return n.Place
	}
	place := chain.PlaceOf(p.fset, n)
	p.nodes[place] = n
	return place
}

// nodeAt returns the code at a place, or nil for the zero place.
func (p *program) nodeAt(place chain.Place) ast.Node {
	if n := p.nodes[place]; n != nil || place == (chain.Place{}) {
		return n
	}
	return remote{place}
}

// remote is code of another package.
type remote struct{ chain.Place }

func (remote) Pos() token.Pos { return token.NoPos }
func (remote) End() token.Pos { return token.NoPos }
