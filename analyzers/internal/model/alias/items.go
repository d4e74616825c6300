package alias

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// element returns an item of a slice, an array or a map.
func (r *run) element(v *ir.Element) *value {
	items := r.eval(v.X)
	if t := v.X.Type(); kube.IsObject(t) && !types.IsInterface(t) { // a library goes through a list
		items = r.at(items, listItems)
	}
	if !isArray(v.X.Type()) {
		items = r.at(items, access.Element)
	}
	if picks(v.Key) {
		return mine(items)
	}
	return items
}

// picks reports whether a key, which may be nil, stands for one item, as "new"
// and len(s)-1 do. That of a loop comes to each in turn.
func picks(key ir.Value) bool {
	switch key := ir.Origin(key).(type) {
	case *ir.Op:
		return key.Kind != ir.Key
	case *ir.Local:
		return key.Var.Fixed() || key.Var.Def() != nil
	}
	return key != nil
}

// mine returns the items that the function has made, if there are any.
// Where some are shared and some are not, nothing says that a key picks a shared one.
func mine(items *value) *value {
	if items == nil {
		return nil
	}
	fields := items.fields
	for key, field := range fields.All() {
		fields = fields.Set(key, mine(field))
	}
	if fields != items.fields {
		items = &value{items.from, fields}
	}
	if made := items.from.filter(func(x ref) bool { return !x.shared() && x.parent == nil }); len(made) > 0 {
		return items.withRefs(made)
	}
	return items
}

// isInsertion reports whether an assignment adds one new entry to a map, and so leaves the others:
//
//	pods[name] = &corev1.Pod{}
func isInsertion(instr *ir.Assign) bool {
	made, ok := ir.Origin(instr.From).(*ir.Addr)
	if !ok || instr.Block().Loop != nil {
		return false
	}
	_, literal := made.X.(*ir.Composite)
	_, isMap := gotype.Core(instr.To.(*ir.Element).X.Type()).(*types.Map)
	return literal && isMap
}

// replacements returns, for each loop, the assignments by which it replaces
// all items of a slice or a map:
//
//	for i := range pods { pods[i] = pods[i].DeepCopy() }
func replacements(f *ir.Func) map[*ir.Loop][]*ir.Assign {
	found := map[*ir.Loop][]*ir.Assign{}
	for _, b := range f.Blocks {
		for _, instr := range b.Instrs {
			assign, ok := instr.(*ir.Assign)
			if !ok || b.Loop == nil {
				continue
			}
			item, ok := assign.To.(*ir.Element)
			if !ok || b.Loop.Over != nil && !sameVariable(b.Loop.Over, item.X) {
				continue
			}
			// Whoever makes a copy of some items has thought about the others.
			if call, _ := ir.Result(assign.From); call != nil || inEveryRound(assign) {
				found[b.Loop] = append(found[b.Loop], assign)
			}
		}
	}
	return found
}

// inEveryRound reports whether an instruction is a statement of its loop's body itself.
func inEveryRound(instr ir.Instr) bool {
	var body *ast.BlockStmt
	switch loop := instr.Block().Loop.Syntax.(type) {
	case *ast.RangeStmt:
		body = loop.Body
	case *ast.ForStmt:
		body = loop.Body
	}
	return body != nil && slices.ContainsFunc(body.List, func(s ast.Stmt) bool { return s == instr.Syntax() })
}

func sameVariable(x, y ir.Value) bool {
	xRoot, xSteps := ir.PathOf(x)
	yRoot, ySteps := ir.PathOf(y)
	v, _ := xRoot.(*ir.Local)
	w, _ := yRoot.(*ir.Local)
	return v != nil && w != nil && v.Var == w.Var && xSteps == ySteps
}

// leave ends a loop. No item is left that it would have replaced.
func (r *run) leave(loop *ir.Loop) {
	for _, assign := range r.replaces[loop] {
		if v := r.eval(assign.From); v != nil && !v.refs().anyShared() {
			for _, x := range r.locate(assign.To) {
				r.set(x.place, v)
			}
			r.keepCopies(assign.To.(*ir.Element).X, v)
		}
	}
}
