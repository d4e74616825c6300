package reread

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A getter gives the text of a call that reads the object. controller-runtime
// reads into target; other clients return the object.
type getter func(target string) string

// get repeats the function's own read, or else asks the client that writes.
func (r *rewrite) get() (get getter, into bool) {
	if r.read != nil && r.stable(r.read.Expr) {
		op := kube.Lookup(r.read.Callee).Request
		return func(target string) string {
			if op.Client != kube.Runtime {
				return r.b.Text(r.read.Expr)
			}
			call, arg := r.read.Expr, r.read.Expr.Args[op.Object]
			return r.b.Text(edit.Range(call.Pos(), arg.Pos())) + target + r.b.Text(edit.Range(arg.End(), call.End()))
		}, op.Client == kube.Runtime
	}
	r.unsafe = true
	write := r.p.CallAt(r.write.Node().(*ast.CallExpr))
	op := kube.Lookup(write.Callee).Request
	if op.Verb == 0 || write.Receiver() == nil {
		r.b.Refuse()
		return func(string) string { return "" }, false
	}
	if op.Client == kube.Runtime {
		return r.runtimeGet(write), true
	}
	text := r.clientsetGet(write)
	return func(string) string { return text }, false
}

// stable reports whether e has the same value at the start of every attempt.
// A typed client's failed write returns an empty object.
func (r *rewrite) stable(e ast.Expr) bool {
	c, _ := r.fn.Cursor.FindNode(e)
	return r.meansTheSame(c, nil) &&
		(!stmt.Mentions(r.info, r.root, c) || !stmt.Assigns(r.info, r.root, r.attempt...))
}

// operand returns the text of a part of the write for use in the read.
func (r *rewrite) operand(e ast.Expr, name string) string {
	c, _ := r.fn.Cursor.FindNode(e)
	text := r.b.Text(e)
	for _, v := range r.copies[:len(r.copies)-1] {
		if stmt.Mentions(r.info, v, c) { // the copy does not exist yet, but has the root's namespace
			return r.take(name, r.onRoot(c))
		}
	}
	if r.stable(e) {
		return text
	}
	if !r.rewriteAt(r.anchor).meansTheSame(c, nil) {
		r.b.Refuse()
	}
	return r.take(name, text)
}

// onRoot returns the text of c with the root in the place of its copies.
func (r *rewrite) onRoot(c inspector.Cursor) string {
	scratch := r.editor.Fix(c)
	for id, v := range stmt.Vars(r.info, c) {
		if slices.Contains(r.copies, v) {
			scratch.Replace(id.Node(), r.root.Name())
		} else if r.b.Lookup(r.anchor, v.Name()) != v && v.Kind() != types.PackageVar {
			r.b.Refuse()
		}
	}
	return scratch.Text(c.Node())
}

// clientsetGet fills in the parameters of the writing client's Get by their
// types, which suits every kind of client and every release.
func (r *rewrite) clientsetGet(write *callgraph.Call) string {
	name := "Get"
	if write.Callee.Name() == "UpdateScale" {
		name = "GetScale"
	}
	get, _, _ := types.LookupFieldOrMethod(r.info.TypeOf(write.Receiver()), true, nil, name)
	if op := kube.Lookup(get).Request; op.Verb != kube.Get || !r.writesObjectItself(write) {
		r.b.Refuse()
		return ""
	}
	client := r.operand(write.Receiver(), "api")
	sig := get.Type().(*types.Signature)
	var args []string
	for param := range sig.Params().Variables() {
		t := param.Type()
		i := slices.IndexFunc(write.Expr.Args, func(arg ast.Expr) bool { return types.AssignableTo(r.info.TypeOf(arg), t) })
		switch {
		case types.Identical(t, types.Typ[types.String]):
			args = append(args, r.take("name", r.meta(r.root.Name(), "Name")))
		case kube.TypeName(t) == kube.MetaV1Path+".GetOptions":
			args = append(args, r.b.Zero(r.point, t))
		case i >= 0:
			args = append(args, r.operand(write.Expr.Args[i], param.Name()+"Arg"))
		case !sig.Variadic():
			r.b.Refuse()
		}
	}
	return client + "." + name + "(" + strings.Join(args, ", ") + ")"
}

// writesObjectItself reports whether a dynamic client's write names no subresource but the status.
func (r *rewrite) writesObjectItself(write *callgraph.Call) bool {
	sig := write.Callee.Type().(*types.Signature)
	return !sig.Variadic() || !slices.ContainsFunc(write.Expr.Args[sig.Params().Len()-1:], r.isOtherSubresource)
}

func (r *rewrite) isOtherSubresource(e ast.Expr) bool {
	value := r.info.Types[e].Value
	return value == nil || value.Kind() != constant.String || constant.StringVal(value) != "status"
}

func (r *rewrite) runtimeGet(write *callgraph.Call) getter {
	client := write.Receiver()
	if call, ok := client.(*ast.CallExpr); ok {
		sub := r.p.CallAt(call)
		if sub != nil && sub.Receiver() != nil && (sub.Callee.Name() == "Status" || sub.Callee.Name() == "SubResource" && !r.isOtherSubresource(call.Args[0])) {
			client = sub.Receiver()
		}
	}
	root := r.root.Name()
	key := r.b.Qualify(r.anchor, kube.ClientPath, "ObjectKey") + "{Namespace: " + r.meta(root, "Namespace") + ", Name: " + r.meta(root, "Name") + "}"
	if r.b.Version(kube.RuntimeModule).AtLeast("v0.7") {
		if !shared(r.root.Type()) {
			root = "&" + root
		}
		key = r.b.Qualify(r.anchor, kube.ClientPath, "ObjectKeyFromObject") + "(" + root + ")"
	}
	start := r.operand(client, "reader") + ".Get(" + r.operand(write.Expr.Args[0], "parent") + ", " + r.take("key", key) + ", "
	return func(target string) string { return start + target + ")" }
}
