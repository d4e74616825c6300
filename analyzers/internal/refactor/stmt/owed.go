package stmt

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// Unlocks reports whether a new return at c might skip one of [Releases].
func Unlocks(p *callgraph.Package, c inspector.Cursor) bool { return len(Releases(p, c)) > 0 }

// Releases returns the places at or after c where its function gives something
// back other than by defer:
//
//	mu.Unlock()    keys.UnlockKey(key)    sem.Release(1)    c.helperThatUnlocks()
//	unlock()       of an earlier unlock := c.lock()
//	<-slots        of an earlier slots <- struct{}{}, and the other way round
//	wg.Done()      of an earlier wg.Add(1)
//
// It goes by names too, since all that it can do is to withhold a fix.
func Releases(p *callgraph.Package, c inspector.Cursor) []inspector.Cursor {
	var releases []inspector.Cursor
	before, after := actsAround(p, c)
	for _, a := range after {
		taken := func(b act) bool { return b.subject == a.subject && b.kind == counterpart[a.kind] }
		if a.kind == releasing && !a.deferred && !a.inLiteral || counterpart[a.kind] != 0 && slices.ContainsFunc(before, taken) {
			releases = append(releases, a.at)
		}
	}
	return releases
}

// Takes reports whether the statement c takes something that one of [Releases]
// gives back later, so that no new return may come between them.
func Takes(p *callgraph.Package, c inspector.Cursor) bool {
	for at := range Own[ast.Node](c) {
		if slices.ContainsFunc(actsOf(p, at), act.takes) {
			if next, ok := c.NextSibling(); ok {
				return Unlocks(p, next)
			}
			return Unlocks(p, c)
		}
	}
	return false
}

// Interrupts reports whether a new return at c might leave work half done: the
// function acts on one thing, or on the cluster, both before c and after it.
func Interrupts(p *callgraph.Package, c inspector.Cursor) bool {
	before, after := actsAround(p, c)
	begun := map[access.Path]bool{}
	for _, b := range before {
		if !b.deferred && !b.onLock() {
			begun[b.subject] = true
		}
	}
	return slices.ContainsFunc(after, func(a act) bool { return !a.onLock() && begun[a.subject] && !c.Contains(a.at) })
}

// An act is a statement, a request or a channel operation that outlasts the function.
type act struct {
	at   inspector.Cursor
	kind actKind
	// subject is the receiver, the channel or what is assigned to. It is zero for the cluster, and for a lock.
	subject             access.Path
	deferred, inLiteral bool
}

type actKind uint8

const (
	changing actKind = iota + 1
	locking
	releasing
	sending
	receiving
	adding     // to a wait group
	finishing  // what was added to one
	handingOut // a call returns a function
	callingBack
)

var counterpart = map[actKind]actKind{receiving: sending, sending: receiving, finishing: adding, callingBack: handingOut}

func (a act) onLock() bool { return a.kind == locking || a.kind == releasing }

func (a act) takes() bool {
	return slices.Contains([]actKind{locking, sending, receiving, adding, handingOut}, a.kind)
}

// actsAround returns the acts of the function around c that start before c, and the others.
func actsAround(p *callgraph.Package, c inspector.Cursor) (before, after []act) {
	f := p.Enclosing(c.Parent())
	if f == nil {
		return nil, nil
	}
	for at := range f.Cursor.Child(f.Body).Preorder((*ast.CallExpr)(nil), (*ast.AssignStmt)(nil), (*ast.IncDecStmt)(nil), (*ast.SendStmt)(nil), (*ast.UnaryExpr)(nil)) {
		for _, a := range actsOf(p, at) {
			a.at, a.deferred, a.inLiteral = at, at.ParentEdgeKind() == edge.DeferStmt_Call, p.Enclosing(at) != f
			if at.Node().Pos() < c.Node().Pos() {
				before = append(before, a)
			} else {
				after = append(after, a)
			}
		}
	}
	return before, after
}

func actsOf(p *callgraph.Package, at inspector.Cursor) (acts []act) {
	on := func(kind actKind, e ast.Expr) {
		// A change to an API object reaches nobody until it is written.
		if path, ok := access.Of(p.Info, e); ok && (kind != changing || !kube.IsObject(path.Var.Type())) {
			acts = append(acts, act{kind: kind, subject: path})
		}
	}
	stores := func(e ast.Expr) {
		if index, ok := e.(*ast.IndexExpr); ok {
			e = index.X
		}
		if path, ok := access.Of(p.Info, e); ok && (path.Fields != "" && path.Var.Kind() != types.LocalVar || path.Var.Kind() == types.PackageVar) {
			on(changing, e)
		}
	}
	switch n := at.Node().(type) {
	case *ast.SendStmt:
		on(sending, n.Chan)
	case *ast.UnaryExpr:
		if n.Op == token.ARROW {
			on(receiving, n.X)
		}
	case *ast.IncDecStmt:
		stores(n.X)
	case *ast.AssignStmt:
		_, called := n.Rhs[0].(*ast.CallExpr)
		for _, lhs := range n.Lhs {
			if stores(lhs); called && gotype.IsFunc(p.Info.TypeOf(lhs)) {
				on(handingOut, lhs)
			}
		}
	case *ast.CallExpr:
		call := p.CallAt(n)
		if call == nil || call.Callee == nil || kube.Lookup(call.Callee).Logs() || kube.Lookup(call.Callee).Effect == kube.Records {
			break
		}
		op := kube.Lookup(call.Callee).Request
		forEffect := at.ParentEdgeKind() == edge.ExprStmt_X || call.Defer
		switch name := kube.Name(call.Callee); {
		case op.Verb.Writes():
			return []act{{kind: changing}}
		case isRelease(call):
			return []act{{kind: releasing}}
		case IsLock(call):
			return []act{{kind: locking}}
		case name == "delete":
			stores(n.Args[0])
		case kube.Lookup(call.Callee).Synchronizes() && call.Callee.Name() == "Add":
			on(adding, call.Receiver())
		case kube.Lookup(call.Callee).Synchronizes() && call.Callee.Name() == "Done":
			on(finishing, call.Receiver())
		case forEffect && call.Receiver() != nil:
			on(changing, call.Receiver())
		case forEffect:
			on(callingBack, n.Fun)
		}
		if runsOnly(call, IsLock, namesRelease) {
			acts = append(acts, act{kind: locking})
		}
	}
	return acts
}

// isRelease reports whether a call, or a helper that it runs, releases without having locked.
func isRelease(call *callgraph.Call) bool {
	return namesRelease(call) || runsOnly(call, namesRelease, IsLock)
}

// runsOnly reports whether a call runs a helper that has one half of a pair and not the other.
func runsOnly(call *callgraph.Call, half, other func(*callgraph.Call) bool) bool {
	return slices.ContainsFunc(call.List, func(t callgraph.Target) bool {
		return t.Func != nil && slices.ContainsFunc(t.Func.Calls, half) && !slices.ContainsFunc(t.Func.Calls, other)
	})
}

func namesRelease(call *callgraph.Call) bool {
	name := lowerName(call)
	return strings.Contains(name, "unlock") || name == "release"
}

// IsLock reports whether a call takes a lock or a semaphore, going by its name.
func IsLock(call *callgraph.Call) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(lowerName(call), "try"), "r")
	return strings.HasPrefix(name, "lock") || strings.HasPrefix(name, "acquire")
}

func lowerName(call *callgraph.Call) string {
	if call.Callee == nil {
		return ""
	}
	return strings.ToLower(call.Callee.Name())
}
