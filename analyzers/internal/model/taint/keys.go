package taint

import (
	"go/ast"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

func (t *Trace) index(s state, e *ast.IndexExpr) Value {
	value := t.eval(s, e.X).Part(t.key(e.X, e.Index))
	if len(value) == 0 {
		return nil
	}
	keys, top := t.keys(s, e, maxKeys)
	return under(keys, top, value)
}

// under returns what is left of a value once it is known to lie under these
// keys, which top says are known to start at the top of an object.
func under(keys []string, top bool, value Value) Value {
	switch {
	case kube.IsStoredKey(keys):
		return value.Only(^(Untyped | Unset))
	case top && kube.IsOptionalKey(keys):
		return value.Only(^Untyped).Join(value.turn(Untyped, Unset))
	}
	return value
}

// key returns the part of container that an index stands for.
func (t *Trace) key(container, index ast.Expr) string {
	return t.keyIn(t.info.TypeOf(container), index)
}

func (t *Trace) keyIn(container types.Type, index ast.Expr) string {
	if _, isMap := gotype.Core(gotype.Deref(container)).(*types.Map); !isMap {
		return element
	}
	if key := t.info.Types[index].Value; key != nil {
		return "[" + key.ExactString() + "]"
	}
	return entry
}

// maxKeys is the length of the longest path that the library tables know.
const maxKeys = 2

// keys returns the keys that lead to e, as in m["metadata"].(map[string]any)["name"],
// with "" for those that it cannot tell, and whether they start at the top of an object.
func (t *Trace) keys(s state, e ast.Expr, depth int) (keys []string, top bool) {
	switch e := access.Bare(t.info, t.definition(s, access.Bare(t.info, e))).(type) {
	case *ast.IndexExpr:
		if depth == 0 {
			return []string{""}, false
		}
		keys, top = t.keys(s, e.X, depth-1)
		key, _ := t.text(e.Index)
		return append(keys, key), top
	case *ast.SelectorExpr:
		return nil, t.nature(t.info.TypeOf(e.X)).object
	case *ast.CallExpr:
		call := t.pkg.CallAt(e)
		if call != nil && t.library(call) != nil && kube.Lookup(t.library(call)).Data == kube.Navigates {
			return t.navigated(s, e, depth)
		}
		return nil, call != nil && t.nature(t.info.TypeOf(call.Receiver())).object
	case *ast.Ident:
		if types.IsInterface(t.info.TypeOf(e)) {
			return []string{""}, false // an element or a field of something
		}
	}
	return nil, false
}

// navigated is keys for a call such as unstructured.NestedMap(m, "metadata").
func (t *Trace) navigated(s state, e *ast.CallExpr, depth int) (keys []string, top bool) {
	if depth == 0 {
		return []string{""}, false
	}
	keys, top = t.keys(s, e.Args[0], depth-1)
	for _, arg := range e.Args[1:] {
		key, _ := t.text(arg)
		keys = append(keys, key)
	}
	return keys, top
}
