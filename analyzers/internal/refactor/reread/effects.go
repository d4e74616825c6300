package reread

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// risk says whether code may run once per attempt instead of once.
type risk int

const (
	repeatable risk = iota
	doubtful        // it calls what cannot be seen into, but hands it no client or context
	once            // it talks to a server, blocks, or changes something outside the function
)

// A change is a write into what a variable holds or points to.
type change struct {
	access.Path
	at token.Pos
}

// effects is what some code does.
type effects struct {
	risk     risk
	assigned []*types.Var
	changed  []change
	// exposed are handed to code that may change them, or may not.
	exposed []access.Path
}

func (e *effects) changes(v *types.Var) bool {
	return slices.ContainsFunc(e.changed, func(c change) bool { return c.Var == v })
}

// distinct drops repeated paths, which would double with each fork in the calls.
func (e *effects) distinct() *effects {
	changed, exposed := map[access.Path]bool{}, map[access.Path]bool{}
	again := func(seen map[access.Path]bool, path access.Path) bool {
		was := seen[path]
		seen[path] = true
		return was
	}
	e.changed = slices.DeleteFunc(e.changed, func(c change) bool { return again(changed, c.Path) })
	e.exposed = slices.DeleteFunc(e.exposed, func(path access.Path) bool { return again(exposed, path) })
	if len(e.changed)+len(e.exposed) > maxPaths {
		return &effects{risk: once}
	}
	return e
}

func (j *job) effectsOf(c inspector.Cursor) *effects {
	e := &effects{}
	for target := range stmt.Targets(c) {
		if id, ok := target.(*ast.Ident); !ok {
			j.change(e, target, "")
		} else if v := stmt.Var(j.info, id); v != nil {
			e.assigned = append(e.assigned, v)
		}
	}
	for below := range c.Preorder() {
		switch n := below.Node().(type) {
		case *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt, *ast.SelectStmt, *ast.LabeledStmt:
			e.risk = once
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				e.risk = once
			}
		case *ast.RangeStmt:
			switch j.info.TypeOf(n.X).Underlying().(type) {
			case *types.Chan:
				e.risk = once
			case *types.Signature:
				if _, fresh := n.X.(*ast.CallExpr); !fresh { // an iterator may be spent
					e.risk = max(e.risk, doubtful)
				}
			}
		case *ast.ValueSpec:
			for _, name := range n.Names {
				if v := stmt.Var(j.info, name); v != nil {
					e.assigned = append(e.assigned, v)
				}
			}
		case *ast.CallExpr:
			if call := j.p.CallAt(n); call != nil {
				j.addCall(e, call)
			}
		}
	}
	return e
}

// change notes a write into target, or into the given fields of it.
func (j *job) change(e *effects, target ast.Expr, fields string) {
	// What a getter returns is part of its receiver.
	for n := range ast.Preorder(target) {
		if path, ok := pathOf(j.info, n); ok {
			if n != ast.Node(target) {
				fields = "[]"
			}
			path.Fields += fields
			e.changed = append(e.changed, change{path, target.Pos()})
			return
		}
	}
}

func pathOf(info *types.Info, n ast.Node) (access.Path, bool) {
	if e, ok := n.(ast.Expr); ok {
		return access.Of(info, e)
	}
	return access.Path{}, false
}

func (j *job) addCall(e *effects, call *callgraph.Call) {
	if op := kube.Lookup(call.Callee).Request; op.Verb != 0 {
		if e.risk = max(e.risk, doubtful); op.Client != kube.Lister {
			e.risk = once
		}
		if op.Object >= 0 && op.Object < len(call.Expr.Args) {
			j.expose(e, call.Expr.Args[op.Object], "")
		}
		return
	}
	switch callee := call.Callee.(type) {
	case *types.Builtin:
		switch callee.Name() {
		case "delete", "clear", "copy":
			j.change(e, call.Expr.Args[0], "[]")
		case "close", "recover":
			e.risk = once
		}
		return
	case *types.Var:
		if mutations := kube.Lookup(callee).Mutates; mutations != nil {
			j.addMutations(e, call, mutations)
			return
		}
	case *types.Func:
		if callee.Name() == "DeepCopy" || callee.Name() == "DeepCopyObject" {
			return
		}
		if mutations := kube.Lookup(callee).Mutates; mutations != nil {
			j.addMutations(e, call, mutations)
			return
		}
		if !j.p.Owns(callee.Pkg()) && kube.IsLibrary(callee.Pkg()) {
			j.addLibrary(e, call, callee)
			return
		}
	}
	if !call.Complete || len(call.List) == 0 || slices.ContainsFunc(call.List, func(t callgraph.Target) bool { return t.Func == nil }) {
		j.addUnknown(e, call)
		return
	}
	for _, target := range call.List {
		j.addOwn(e, call, target)
	}
}

func (j *job) addMutations(e *effects, call *callgraph.Call, mutations []kube.Mutation) {
	for _, m := range mutations {
		if all := call.ReceiverAndArgs(); m.Operand < len(all) {
			j.change(e, all[m.Operand], strings.NewReplacer("*", "", ".[]", "[]").Replace(m.Part))
		}
	}
	// Unstructured's setters are listed as writing anywhere.
	if field, ok := strings.CutPrefix(call.Callee.Name(), "Set"); ok && call.Receiver() != nil {
		j.change(e, call.Receiver(), "."+field)
	}
}

func (j *job) addLibrary(e *effects, call *callgraph.Call, callee *types.Func) {
	_, queued := kube.QueueOp(j.info, call.Expr)
	switch {
	case kube.Lookup(callee).Work.Blocks(), kube.Lookup(callee).Synchronizes(), queued != "", slices.ContainsFunc(call.Expr.Args, j.isStream):
		e.risk = once
	case kube.Lookup(callee).Effect == kube.Records:
		e.risk = max(e.risk, doubtful)
	case call.Receiver() != nil && !kube.Lookup(callee).Reports():
		if _, byAddress := callee.Signature().Recv().Type().(*types.Pointer); byAddress || shared(j.info.TypeOf(call.Receiver())) {
			j.expose(e, call.Receiver(), "")
		}
	}
}

// isStream reports whether e is a variable's reader, which has nothing left the second time.
func (j *job) isStream(e ast.Expr) bool {
	read, _, _ := types.LookupFieldOrMethod(j.info.TypeOf(e), true, nil, "Read")
	_, held := access.Of(j.info, e)
	return held && read != nil
}

// expose notes that operand, or the given fields of it, may be changed out of sight.
func (j *job) expose(e *effects, operand ast.Expr, fields string) {
	if path, ok := access.Of(j.info, operand); ok && (fields != "" || !reachesOut(j.info.TypeOf(operand))) {
		path.Fields += fields
		e.exposed = append(e.exposed, path)
	}
}

func (j *job) addUnknown(e *effects, call *callgraph.Call) {
	e.risk = max(e.risk, doubtful)
	// A function that yields nothing but an error is called for what it does.
	t := j.info.TypeOf(call.Expr)
	_, discarded := call.Cursor.Parent().Node().(*ast.ExprStmt)
	for _, operand := range call.ReceiverAndArgs() {
		if reachesOut(j.info.TypeOf(operand)) {
			e.risk = once
		}
		if operand == call.Receiver() || shared(j.info.TypeOf(operand)) {
			j.expose(e, operand, "")
		}
		if path, ok := access.Of(j.info, operand); ok && (discarded || kube.IsError(t)) && kube.IsObject(path.Var.Type()) && shared(j.info.TypeOf(operand)) {
			j.change(e, operand, "[]")
		}
	}
	// A receiver that is not data may well hold a client.
	if recv := call.Receiver(); recv != nil && !j.isData(recv) && j.takesObject(call) {
		e.risk = once
	}
}

func (j *job) isData(e ast.Expr) bool {
	path, ok := access.Of(j.info, e)
	return ok && kube.IsObject(path.Var.Type())
}

func (j *job) takesObject(call *callgraph.Call) bool {
	return slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool { return kube.IsObject(j.info.TypeOf(arg)) })
}

// reachesOut reports whether t is a context or a client.
func reachesOut(t types.Type) bool {
	if t == nil || kube.IsContext(t) {
		return t != nil
	}
	for method := range types.NewMethodSet(t).Methods() {
		if kube.Lookup(method.Obj()).IsRequest() || method.Obj().Name() == "Discovery" {
			return true
		}
	}
	return false
}

// shared reports whether a callee can change the caller's value of type t.
func shared(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Map, *types.Slice, *types.Interface:
		return true
	}
	return false
}

// One fix looks into at most maxFuncs functions, each of which may change
// maxPaths places. Beyond that, a call is not repeatable.
const maxFuncs, maxPaths = 200, 1000

func (j *job) addOwn(e *effects, call *callgraph.Call, target callgraph.Target) {
	fn := target.Func
	inner, seen := j.judged[fn]
	if !seen {
		inner = &effects{risk: once} // the verdict on recursion
		if j.judged[fn] = inner; len(j.judged) <= maxFuncs {
			inner = j.effectsOf(fn.Cursor).distinct()
			j.judged[fn] = inner
		}
	}
	e.risk = max(e.risk, inner.risk)
	for _, v := range inner.assigned {
		if !stmt.Declares(v, fn.Cursor) {
			e.risk = once
		}
	}
	args := call.Operands(target)
	for _, c := range inner.changed {
		switch i := slices.Index(fn.Operands, c.Var); {
		case i >= 0 && args[i] != nil:
			j.change(e, args[i], c.Fields)
		case !stmt.Declares(c.Var, fn.Cursor):
			e.risk = once
		default:
			j.exposeThrough(e, call, c.Var)
		}
	}
	for _, path := range inner.exposed {
		if i := slices.Index(fn.Operands, path.Var); i >= 0 && args[i] != nil {
			j.expose(e, args[i], path.Fields)
		} else if stmt.Declares(path.Var, fn.Cursor) && shared(path.Var.Type()) {
			j.exposeThrough(e, call, path.Var)
		}
	}
}

// exposeThrough exposes the arguments of a call, into which a local of the callee
// may lead unless it holds a literal.
func (j *job) exposeThrough(e *effects, call *callgraph.Call, local *types.Var) {
	if stores := j.p.Stores(local); len(stores) == 1 && isNew(stores[0].Value) {
		return
	}
	for _, arg := range call.Expr.Args {
		if shared(j.info.TypeOf(arg)) {
			j.expose(e, arg, "")
		}
	}
}

// isNew reports whether e is a composite literal or the address of one.
func isNew(e ast.Expr) bool {
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	_, literal := e.(*ast.CompositeLit)
	return literal
}
