package alias

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/flow"
)

func (f *frame) run(in memory, b *flow.Block) {
	f.memory = in
	for _, n := range b.Nodes {
		f.execute(n)
	}
}

func (f *frame) execute(n ast.Node) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		f.assign(n, n.Lhs, n.Rhs)
	case *ast.ValueSpec:
		names := make([]ast.Expr, len(n.Names))
		for i, name := range n.Names {
			names[i] = name
		}
		f.assign(n, names, n.Values)
	case *ast.IncDecStmt:
		f.put(n, n.X, f.place(n.X), nil)
	case *ast.SendStmt:
		v := f.eval(n.Value)
		f.noteKept(n.Chan, element, v)
		f.add(f.memory.walk(f.place(n.Chan), element).at, v)
	case *ast.ExprStmt:
		f.eval(n.X)
	case *ast.GoStmt:
		f.evalCall(n.Call)
	case *ast.DeferStmt:
		if c := f.pkg.CallAt(n.Call); c != nil && !isDeferredLiteral(c) {
			f.evalCall(n.Call)
		}
	case *ast.ReturnStmt:
		f.finish(n)
	case ast.Expr: // kept for the edges of a range or a type switch
		if v := f.eval(n); v != nil {
			f.memory = f.memory.store(f.operandOf(n).at, v)
		}
	}
}

func (f *frame) operandOf(e ast.Expr) place {
	return place{at: refs{{root: f.root(rootKey{node: e, serial: -1})}}}
}

// follow binds the variables that an edge declares, and learns from its test.
func (f *frame) follow(e flow.Edge) {
	switch {
	case e.Kind == flow.If:
		f.dropEmpty(e)
		f.testFlag(e)
	case !e.Holds:
	case e.Kind == flow.TypeCase:
		if v, ok := f.info.Implicits[e.Stmt].(*types.Var); ok && f.tracked(v.Type()) {
			f.memory = f.memory.store(f.variable(v).at, asserted(f.memory.read(f.operandOf(e.Tag)), v.Type()))
		}
	case e.Kind == flow.Range:
		loop := e.Stmt.(*ast.RangeStmt)
		item := loop.Value
		if item == nil && yieldsOnlyElements(f.info.TypeOf(loop.X)) {
			item = loop.Key
		}
		if name, ok := item.(*ast.Ident); ok && f.info.Defs[name] != nil {
			f.loopItems[f.info.Defs[name]] = true
		}
		if item != nil && f.tracked(f.info.TypeOf(item)) {
			f.put(loop, item, f.place(item), f.memory.read(f.memory.walk(f.operandOf(loop.X), element)))
		}
	}
}

func (f *frame) assign(stmt ast.Node, lhs, rhs []ast.Expr) {
	values := f.evalAll(rhs, len(lhs))
	places := make([]place, len(lhs))
	for i, e := range lhs {
		places[i] = f.place(e)
	}
	for i, e := range lhs {
		// A new variable's own root will do for a new value, and takes no room.
		if name, ok := e.(*ast.Ident); ok && f.info.Defs[name] != nil && len(places[i].at) > 0 && f.isNew(values[i], stmt) {
			f.memory = f.memory.set(places[i].at[0].root, nil)
			continue
		}
		f.put(stmt, e, places[i], values[i])
	}
	f.noteFlags(lhs, rhs, places[0], values[0])
}

// put assigns v to lhs, which denotes p.
func (f *frame) put(stmt ast.Node, lhs ast.Expr, p place, v value) {
	if f.recording && f.mayBeInObject(lhs) {
		f.write(p.at, how{site: site{stmt, lhs}})
	}
	if !f.tracked(f.info.TypeOf(lhs)) {
		return
	}
	index, indexed := ast.Unparen(lhs).(*ast.IndexExpr)
	if !indexed {
		f.noteKept(lhs, "", v)
		f.memory = f.memory.store(p.at, v)
		return
	}
	f.noteKept(index.X, element, v)
	switch {
	case f.isName(index.Index) && v.whole().foreign():
	case v.whole().foreign():
		f.add(p.at, v)
	default:
		// An element that is replaced by something new is taken to be the one
		// that is used next, as in pods[i] = pods[i].DeepCopy().
		f.memory = f.memory.store(p.at, v)
	}
}

// isName reports whether a map's key is a constant string. Such a map is used
// like a struct, and what one key holds says nothing about the others.
func (f *frame) isName(key ast.Expr) bool {
	v := f.info.Types[key].Value
	return v != nil && v.Kind() == constant.String
}

// add makes v one of the elements at each of the places.
func (f *frame) add(places refs, v value) {
	for _, at := range places {
		f.memory = f.memory.store(refs{at}, f.memory.load(refs{at}).union(v))
	}
}

// write notes a change to the places, if they are not the function's own.
func (f *frame) write(places refs, h how) {
	shared := func(at ref) bool { return at.root.foreign() && at.path.indirect() }
	if !f.recording || !slices.ContainsFunc(places, shared) || f.onlyWhenOwn(places, h) {
		return
	}
	for _, at := range places {
		switch {
		case !shared(at):
		case at.root.kind == cached:
			f.found.writes = append(f.found.writes, cacheWrite{at.root.origin, at.path, h})
		default:
			f.effects.Writes = append(f.effects.Writes, write{f.sourceOf(at), f.exported(h), f.assertedType(at.root, h), f.option()})
		}
	}
}

func (f *frame) finish(ret *ast.ReturnStmt) {
	results := f.fn.Sig.Results()
	values := f.evalAll(ret.Results, results.Len())
	if !f.recording {
		return
	}
	if f.effects.Results == nil {
		f.effects.Results = make([]shape, results.Len())
	}
	for i, v := range values {
		if len(ret.Results) == 0 {
			v = f.memory.read(f.variable(results.At(i)))
		}
		if f.tracked(results.At(i).Type()) {
			f.effects.Results[i] = append(f.effects.Results[i], f.flagged(f.shapeOf(v), ret)...)
		}
	}
	f.exits = append(f.exits, f.memory)
}
