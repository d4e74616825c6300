package reread

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A read is a call that gets an object of the kind that is sent, and does nothing else.
//
//	pod, err := pods.Get(ctx, name, opts)       if err := c.Get(ctx, key, pod); err != nil {
//	pod := mustGetPod(ctx, name)                Expect(c.Get(ctx, key, pod)).To(Succeed())
type read struct {
	call inspector.Cursor
	// assign takes its results, or asserts that it succeeds.
	assign inspector.Cursor
	// into is the variable that receives the object, or nil if that is dropped.
	into *types.Var
	// target is the argument that is read into, or nil if the object is returned.
	target ast.Expr
}

// readIn returns the read that a statement is, or begins with, or nil.
func (r *rewrite) readIn(c inspector.Cursor) *read {
	switch c = stmt.Head(c); c.Node().(type) {
	case *ast.AssignStmt, *ast.ExprStmt:
		for call := range stmt.Own[*ast.CallExpr](c) {
			if rd := r.readAt(call); rd != nil && rd.suits(r) {
				return rd
			}
		}
	}
	return nil
}

func (rd *read) suits(r *rewrite) bool {
	if rd.target != nil {
		return r.sent.sameKind(r.info.TypeOf(rd.target))
	}
	return r.sent.sameKind(gotype.First(r.info.TypeOf(rd.call.Node().(ast.Expr))))
}

// isRequest reports whether the read is a library's own, and not a function of the user's.
func (rd *read) isRequest(r *rewrite) bool {
	return r.Pkg.Entry(rd.call.Node().(*ast.CallExpr)).IsRequest()
}

func (rd *read) returnsError(info *types.Info) bool {
	t := info.TypeOf(rd.call.Node().(ast.Expr))
	results, several := t.(*types.Tuple)
	return kube.IsError(t) || several && results.Len() == 2
}

func (r *rewrite) readAt(c inspector.Cursor) *read {
	expr, ok := c.Node().(*ast.CallExpr)
	if !ok || r.Pkg.Call(c) == nil {
		return nil
	}
	rd, holder := &read{call: c, assign: c.Parent()}, stmt.Holding(c)
	assign, _ := c.Parent().Node().(*ast.AssignStmt)
	alone := c.Parent() == holder && c.ParentEdgeKind() == edge.ExprStmt_X
	if r.expectedNil(holder) == expr {
		rd.assign = holder
	} else if !alone && (assign == nil || len(assign.Rhs) > 1 || assign.Rhs[0] != expr) {
		return nil
	}
	isObject := func(e ast.Expr) bool { return kube.IsObject(gotype.First(r.info.TypeOf(e))) }
	if !slices.ContainsFunc(expr.Args, isObject) && (assign == nil || !isObject(expr)) {
		return nil
	}
	e := r.Pkg.Of(c)
	mayExit := e.Has(effects.Exit)
	request := kube.Lookup(r.Pkg.CallAt(expr).Callee).Request
	if request.Client == kube.Lister && r.Holds(c) && request.Verb == kube.Get {
		e.Classes |= effects.Read // the attempt's own choice of reader stands
	}
	if !r.Holds(c) && (request.Verb == kube.Get || assign != nil && len(assign.Lhs) == 2) {
		e.Classes &^= effects.Unknown // checkRecipe asks whether that may be repeated
	}
	if e.Classes&^(effects.Log|effects.Exit) != effects.Read || alone && !mayExit {
		return nil
	}
	if assign != nil && (len(assign.Lhs) == 2 || mayExit && kube.IsObject(r.info.TypeOf(expr))) {
		rd.into = stmt.Var(r.info, assign.Lhs[0])
		return rd
	}
	for _, arg := range r.Pkg.Call(c).Args {
		if place, ok := effects.PathOf(arg); ok && kube.IsObject(arg.Type()) && slices.Contains(e.Stores, objectIn(place.Var).place) {
			if kube.IsObject(place.Var.Type()) {
				rd.into, rd.target = place.Var, arg.Syntax()
			}
		}
	}
	if rd.target == nil {
		return nil
	}
	return rd
}

// requests returns the verbs of a call, or of those that the package's functions make for it.
func requests(call *callgraph.Call, seen map[*callgraph.Func]bool) (verbs []kube.Verb) {
	if entry := kube.Lookup(call.Callee); entry.IsRequest() {
		return []kube.Verb{entry.Request.Verb}
	}
	for _, t := range call.List {
		if t.Func != nil && !seen[t.Func] {
			seen[t.Func] = true
			for _, inner := range t.Func.Calls {
				verbs = append(verbs, requests(inner, seen)...)
			}
		}
	}
	return verbs
}

// guarded returns the statement of the read with those that look at its error.
func (r *rewrite) guarded(rd *read) []inspector.Cursor {
	return withGuards(r.info, stmt.Holding(rd.assign))
}

// readError returns the variable that takes the error of the function's own read, or nil.
func (r *rewrite) readError() *types.Var {
	if r.origin.read == nil {
		return nil
	}
	return stmt.ErrorOf(r.info, r.origin.read.assign.Node())
}

// withGuards returns a statement with those after it that only look at the error which it assigns.
func withGuards(info *types.Info, c inspector.Cursor) []inspector.Cursor {
	all := []inspector.Cursor{c}
	err := stmt.ErrorOf(info, c.Node())
	for next, ok := c.NextSibling(); ok && err != nil && stmt.Listed(next); next, ok = next.NextSibling() {
		_, isIf := next.Node().(*ast.IfStmt)
		_, isCall := next.Node().(*ast.ExprStmt)
		if !isIf && !isCall || !stmt.Mentions(info, err, next) || stmt.Assigns(info, err, next) {
			break
		}
		all = append(all, next)
	}
	return all
}

// ownRead returns the attempt's read of the object that it sends, or nil.
func (r *rewrite) ownRead() (likely *read) {
	source, from := r.findOrigin(r.source(r.sent))
	for _, call := range r.Func.Source.Calls {
		if !r.Holds(call.Cursor) {
			continue
		}
		rd := r.readAt(call.Cursor)
		if rd == nil || !rd.suits(r) {
			continue
		}
		mentionsOld := stmt.Mentions(r.info, source.place.Var, rd.call) || from.older != nil && stmt.Mentions(r.info, from.older, rd.call)
		named := mentionsOld
		if from.read != nil {
			named = (mentionsOld || r.key(rd) == r.key(from.read)) && r.sameName(rd, source, from.read)
		}
		if rd.into == r.source(r.sent).place.Var || named || r.bug.Kind == retry.NoVersion && (call.Cursor == r.bug.Cause || !r.bug.Cause.Valid()) {
			return rd
		}
		if r.losesUpdate() {
			likely = rd
		}
	}
	return likely
}

// rereads proves that the attempt's read gets the object that the first one did. One whose
// version or result is sent must come from the writer's cluster; any other may not.
func (r *rewrite) rereads(own, first *read) bool {
	client := func(rd *read) string {
		if receiver := r.Pkg.CallAt(rd.call.Node().(*ast.CallExpr)).Receiver(); receiver != nil {
			return r.b.Text(receiver)
		}
		return ""
	}
	stores := r.Pkg.Of(nodesOf(r.region)...).Besides(r.object.place.Var).Stores
	vouched := r.losesUpdate() || own.into == r.object.place.Var
	return r.sameName(own, r.object, first) && r.keepsOperands(stores) && (vouched || client(own) == client(first))
}

// sameName reports whether a read has no names but those of the first read, and of the old object itself.
func (r *rewrite) sameName(rd *read, old object, first *read) bool {
	known := r.names(first)
	for _, field := range []string{"Name", "Namespace"} {
		known = append(known, old.text+"."+field, old.text+".Get"+field+"()")
	}
	known = append(known, old.pointer())
	return !slices.ContainsFunc(r.names(rd), func(name string) bool { return !slices.Contains(known, name) })
}

// names returns the text of the strings and keys that a read is given, and of the objects whose keys it takes.
func (r *rewrite) names(rd *read) (names []string) {
	var add func(ast.Expr)
	add = func(e ast.Expr) {
		t := r.info.TypeOf(e)
		if call, ok := e.(*ast.CallExpr); ok && r.Pkg.Entry(call).Object == kube.ReturnsKey && len(call.Args) == 1 {
			names = append(names, r.b.Text(call.Args[0]))
		} else if literal, ok := e.(*ast.CompositeLit); ok && !kube.IsGetOptions(t) {
			for _, element := range literal.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok {
					element = pair.Value
				}
				add(element)
			}
		} else if gotype.Is(t, types.IsString) || gotype.IsStruct(t) && !kube.IsGetOptions(t) {
			names = append(names, r.b.Text(e))
		}
	}
	for call, ok := rd.call.Node().(*ast.CallExpr); ok && r.Pkg.CallAt(call) != nil; call, ok = r.Pkg.CallAt(call).Receiver().(*ast.CallExpr) {
		for _, arg := range call.Args {
			add(arg)
		}
	}
	return names
}

// key returns the text of the arguments by which a read names its object.
func (r *rewrite) key(rd *read) (text string) {
	for _, arg := range rd.call.Node().(*ast.CallExpr).Args {
		if arg != rd.target && !kube.IsContext(r.info.TypeOf(arg)) {
			text += r.b.Text(arg) + ","
		}
	}
	return text
}

// A getter is the text of a new read. One of controller-runtime's takes its target in between.
type getter struct{ start, end string }

func (g getter) readsInto() bool { return g.end != "" }

// newGetter repeats the function's own read, or else asks the client that writes.
func (r *rewrite) newGetter(at inspector.Cursor) (getter, bool) {
	if rd := r.origin.read; rd != nil && rd.returnsError(r.info) && r.meansTheSame(rd.call, at, nil) && r.readsTheSame() {
		return r.repeat(rd), true
	}
	if !r.IsAssertion() && !r.replaces {
		r.unsafe(newRead, r.object.text)
	}
	write := r.Pkg.CallAt(r.Write.Node().(*ast.CallExpr))
	client := write.Receiver()
	if sub, ok := client.(*ast.CallExpr); ok && r.Pkg.CallAt(sub) != nil && kube.IsStatusWriter(r.Pkg.CallAt(sub).Callee) {
		client = r.Pkg.CallAt(sub).Receiver()
	}
	if client == nil || !kube.Lookup(write.Callee).IsRequest() {
		return getter{}, r.withhold(noReader, r.object.text)
	}
	get := kube.ReaderOf(r.info.TypeOf(client), write.Callee.Name())
	if get == nil || get.Signature().Params().Len() > 4 {
		return getter{}, r.withhold(noReader, r.object.text)
	}
	start := r.b.Text(client) + "." + get.Name() + "("
	if kube.Lookup(get).Request.Client == kube.Runtime {
		return getter{start + r.b.Text(write.Expr.Args[0]) + ", " + r.b.Member(at, kube.ObjectKeyFromObject) + "(" + r.object.pointer() + "), ", ")"}, true
	}
	return getter{start: start + strings.Join(r.arguments(get.Signature(), write.Expr.Args, at), ", ") + ")"}, true
}

// readsTheSame reports whether the arguments of the function's own read stay as they were.
func (r *rewrite) readsTheSame() bool {
	return r.keepsOperands(slices.Concat(r.Pkg.Of(nodesOf(r.region)...).Stores, r.betweenAttempts().Stores))
}

func (r *rewrite) keepsOperands(stores []access.Path) bool {
	operands := slices.DeleteFunc(r.Pkg.Of(r.origin.read.call).Loads, func(p access.Path) bool { return p.Var == nil || p.Overlaps(r.object.place) })
	// Unknown code is given the receiver all the time, and does not swap its client.
	_, changed := effects.Overlap(operands, slices.DeleteFunc(stores, func(p access.Path) bool { return p.Steps.EndsIn(access.Beyond) }))
	return !changed
}

// repeat returns the text of a read, with the write's context. Its own may have ended.
func (r *rewrite) repeat(rd *read) getter {
	b, call := r.editor.Fix(rd.call), rd.call.Node().(*ast.CallExpr)
	written := r.Write.Node().(*ast.CallExpr).Args
	if len(call.Args) > 0 && len(written) > 0 && kube.IsContext(r.info.TypeOf(call.Args[0])) && kube.IsContext(r.info.TypeOf(written[0])) {
		b.Replace(call.Args[0], r.editor.Fix(r.Write).Text(written[0]))
	}
	if rd.target == nil {
		return getter{start: b.Text(call)}
	}
	return getter{b.Text(edit.Range(call.Pos(), rd.target.Pos())), b.Text(edit.Range(rd.target.End(), call.End()))}
}

// arguments fills in the parameters of a clientset's Get by their types, which
// suits every kind of client and every release.
func (r *rewrite) arguments(get *types.Signature, written []ast.Expr, at inspector.Cursor) (args []string) {
	for param := range get.Params().Variables() {
		t := param.Type()
		switch i := slices.IndexFunc(written, func(arg ast.Expr) bool { return types.AssignableTo(r.info.TypeOf(arg), t) }); {
		case types.Identical(t, types.Typ[types.String]):
			args = append(args, r.object.meta("Name"))
		case kube.IsGetOptions(t):
			args = append(args, r.b.Zero(at, t))
		case i >= 0:
			args = append(args, r.b.Text(written[i]))
		}
	}
	return args
}

// meansTheSame reports whether the variables in c would be the same ones at
// another place, to which the statements in with go too. An attempt's own
// context and error may stand in for the function's.
func (r *rewrite) meansTheSame(c, at inspector.Cursor, with []inspector.Cursor) bool {
	for _, v := range stmt.Vars(r.info, c) {
		there := r.b.Lookup(at, v.Name())
		standsIn := there != nil && types.Identical(there.Type(), v.Type()) && (kube.IsContext(v.Type()) || kube.IsError(v.Type()))
		inherited := r.heir != nil && v == r.object.place.Var
		if there != v && v.Kind() != types.PackageVar && !standsIn && !inherited && !stmt.Declares(v, c) && !stmt.Declares(v, with...) {
			return false
		}
	}
	return true
}
