package alias

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

var (
	metadata  = access.Field(kube.MetadataField)
	listItems = access.Pointee + access.Field(kube.ItemsField)
)

// stepsOf reads a part as the table writes it.
func stepsOf(part string) (steps access.Steps) {
	for name := range strings.SplitSeq(part, ".") {
		step := access.Steps(name)
		if step != "" && step != access.Address && !isIndirection(step) {
			step = access.Field(name)
		}
		steps += step
	}
	return steps
}

// fieldsOf returns the fields on a way into an object, as a user would name them.
func fieldsOf(steps access.Steps) (fields []string) {
	for step := range steps.All() {
		if step.Name() != "" {
			fields = append(slices.DeleteFunc(fields, func(name string) bool { return name == kube.MetadataField }), step.Name())
		}
	}
	return fields
}

// acts reports whether a library's call does anything to memory. Most only log or compare.
func (r *run) acts(e *kube.Entry, c *ir.Call) bool {
	return len(e.Mutates)+len(e.Aliases) > 0 || e.IsRequest() && e.Request.Client != kube.Clientset || e.Object.Upserts() ||
		e.Informer == kube.VisitsCache || len(c.Operands) > len(c.Args) && r.types.isContainer(c.Operands[0].Type())
}

// library does what the table says of fn, and returns its results.
func (r *run) library(fn types.Object, in invocation) []*value {
	e, name := kube.Lookup(fn), r.name(callgraph.Target{Obj: fn})
	switch {
	case e.Request.Client == kube.Lister && !r.isOwnStore(in):
		return r.lister(fn, in)
	case e.Request.Client == kube.Runtime:
		r.decode(fn.Name(), e.Request, in)
	case e.Object.Upserts():
		r.overwrite(in, kube.UpsertedArgument, access.Pointee, name, true)
	case e.Informer == kube.VisitsCache:
		object := r.cachedValue(r.origin(originKey{at: in.node}, func() chain.Chain { return r.firstOf(&in, name) }))
		item := invocation{node: in.node, args: []argument{{value: object}}}
		if visit := e.Calls[0].Func; visit < len(in.args) && in.args[visit].source != nil {
			r.invokeOften(in.args[visit].source, item)
		}
	case len(in.args) > 0 && in.args[0].source != nil && r.types.isContainer(in.args[0].source.Type()):
		return r.container(fn, in)
	}
	if e.Accessor.Sets || fn.Pkg() == nil {
		name = "" // it reads like an assignment
	}
	for _, m := range e.Mutates {
		r.overwrite(in, m.Operand, stepsOf(m.Part), name, false)
	}
	if e.Accessor.Sets && e.Accessor.Part != "" && len(in.args) == 2 && in.args[1].value != nil {
		r.store(r.placesAt(typedObject(in.args[0].value), stepsOf(e.Accessor.Part)), in.args[1].value)
	}
	if to, from, ok := kube.CopiesElements(fn); ok && max(to, from) < len(in.args) && r.holdsReferences(in.args[from]) {
		r.add(r.placesAt(in.args[to].value, access.Element), r.at(in.args[from].value, access.Element))
	}
	return r.aliases(e, in)
}

func (r *run) holdsReferences(arg argument) bool {
	return arg.source != nil && r.types.mayRefer(gotype.Elem(arg.source.Type()))
}

// typedObject returns what is left of v if it is no Unstructured, whose accessors copy.
func typedObject(v *value) *value { return narrow(v, fact{Test: isKind, Kind: kube.UnstructuredType}) }

// overwrite writes a part of an operand, which then shares nothing, unless only some of its elements were written.
func (r *run) overwrite(in invocation, operand int, part access.Steps, name string, decoded bool) {
	if operand >= len(in.args) {
		return
	}
	to := r.placesAt(in.args[operand].value, part)
	if written := to.filter(in.reportsHere); len(written) > 0 {
		w := way{site: site{in.node, in.args[operand].syntax}, decoded: decoded}
		if name != "" {
			w.first = r.firstOf(&in, name)
		}
		r.write(written, w)
	}
	if !part.EndsIn(access.Element) {
		r.store(to, r.allocate(allocation{instr: r.instr, role: "overwritten", i: operand}, "", nil))
	}
}

func (r *run) aliases(e *kube.Entry, in invocation) (results []*value) {
	for i, alias := range e.Aliases {
		if alias.Operand >= len(in.args) {
			continue
		}
		v := in.args[alias.Operand].value
		if e.Accessor.Part != "" {
			v = typedObject(v)
		}
		// What a library returns of a shortened slice, it has clipped or written already.
		v = v.withRefs(v.refs().mapped(func(x ref) (ref, bool) { return ref{place: x.place, when: x.when}, true }))
		if v = r.at(v, stepsOf(alias.From)); alias.At != "" {
			v = r.allocate(allocation{instr: r.instr, role: "alias", i: i}, stepsOf(alias.At), v)
		}
		results = append(results, make([]*value, max(alias.Result+1-len(results), 0))...)
		results[alias.Result] = v
	}
	return results
}

// lister returns a cache's object, or a new slice of them. There is none if the read fails.
func (r *run) lister(fn types.Object, in invocation) []*value {
	object := r.cachedValue(r.origin(originKey{at: in.node}, func() chain.Chain { return r.firstOf(&in, r.listerName(fn, in)) }))
	for _, result := range in.results[min(1, len(in.results)):] {
		found := fact{Test: isNil, Holds: true}
		if isFlag(result.Type) {
			found.Test = isTrue
		}
		r.variable(result).reports = true
		object = under(object, condition{r.variable(result), found})
	}
	if kube.Lookup(fn).Request.Verb != kube.List {
		return []*value{object}
	}
	if len(in.results) > 0 && gotype.Elem(in.results[0].Type) != nil {
		object = typedResult(object, gotype.Elem(in.results[0].Type))
	}
	return []*value{r.allocate(allocation{instr: r.instr, role: "list"}, access.Element, object)}
}

// listerName names a lister's method by the type that the code holds, not by the embedded one that declares it.
func (r *run) listerName(fn types.Object, in invocation) string {
	if len(in.args) > 0 && in.args[0].syntax != nil {
		if named, ok := types.Unalias(gotype.Deref(r.pkg.Info.TypeOf(in.args[0].syntax))).(*types.Named); ok && named.Obj().Pkg() != r.pkg.Types {
			return named.Obj().Name() + "." + fn.Name()
		}
	}
	return callgraph.NameOf(fn)
}

// decode is a request of controller-runtime's client, which decodes the reply into an argument.
func (r *run) decode(name string, request kube.Request, in invocation) {
	i := request.Object + 1
	if request.Object < 0 || i >= len(in.args) || request.Verb == kube.Delete || request.Verb == kube.Watch {
		return
	}
	if next := in.args[min(i+1, len(in.args)-1)].source; request.Verb == kube.Create && next != nil && kube.IsObject(next.Type()) {
		i++ // of a subresource's parent only the name is used
	}
	options := r.optionsOf(in.args[len(in.args)-1].source)
	if slices.ContainsFunc(options, r.replacesBody) {
		return
	}
	r.overwrite(in, i, access.Pointee, name, true)
	if request.Verb.Writes() || !slices.ContainsFunc(options, func(e ast.Expr) bool { return kube.SkipsCopy(r.pkg.Info, e) }) {
		return
	}
	origin := r.origin(originKey{at: in.node}, func() chain.Chain { return r.firstOf(&in, name+" with "+kube.SkipCopyOption) })
	v, part := r.at(r.cachedValue(origin), access.Pointee), access.Pointee
	if request.Verb == kube.List {
		v, part = r.allocate(allocation{instr: r.instr, role: "list"}, access.Element, v), listItems
	}
	r.store(r.placesAt(in.args[i].value, part), v)
}

// optionsOf returns the expressions from which a call's options are made.
func (r *run) optionsOf(v ir.Value) (options []ast.Expr) {
	if v == nil {
		return nil
	}
	for part := range ir.Parts(v) {
		if part.Syntax() != nil {
			options = append(options, part.Syntax())
		}
		if use, ok := part.(*ir.Local); ok && use.Var.Obj != nil {
			for _, s := range r.pkg.Stores(use.Var.Obj) {
				if s.Value != nil {
					options = append(options, s.Value)
				}
			}
		}
	}
	return options
}

func (r *run) replacesBody(option ast.Expr) bool {
	e, _ := option.(*ast.CallExpr)
	c := r.pkg.CallAt(e)
	return c != nil && kube.Lookup(c.Callee).Object == kube.ReplacesBody
}

// ownListers returns the user's methods behind a call that looks like a
// lister's, or false if it is a lister's for all that can be seen.
func (r *run) ownListers(c *ir.Call, method *types.Func) (callgraph.Targets, bool) {
	if len(c.Operands) == len(c.Args) {
		return c.Targets, false
	}
	targets := r.pkg.MethodsOf(heldIn(c.Operands[0]), method)
	if narrows, _ := ir.Result(c.Operands[0]); narrows != nil && len(narrows.Operands) > len(narrows.Args) {
		// lister.Pods(namespace).Get(name)
		if step, ok := narrows.Callee.(*types.Func); ok {
			targets = r.pkg.MethodsOfResult(r.pkg.MethodsOf(heldIn(narrows.Operands[0]), step), method)
		}
	}
	if !targets.Complete && method.Pkg() == r.pkg.Types {
		targets = r.pkg.Implementations(method)
	}
	return targets, targets.Complete && slices.ContainsFunc(targets.List, func(t callgraph.Target) bool {
		return !r.isLibrary(t) && (t.Func == nil || !t.Func.Generated)
	})
}

// isOwnStore reports whether a call reads a store that the package itself makes, and so no informer's.
func (r *run) isOwnStore(in invocation) bool {
	if len(in.args) == 0 || in.args[0].source == nil || !r.types.isContainer(in.args[0].source.Type()) {
		return false
	}
	return slices.ContainsFunc(r.pkg.Makers(heldIn(in.args[0].source)), func(fn types.Object) bool {
		return kube.Lookup(fn).Informer == kube.MakesStore
	})
}

// heldIn returns the variable or the field that v is, or nil.
func heldIn(v ir.Value) *types.Var {
	switch v := v.(type) {
	case *ir.Addr:
		return heldIn(v.X)
	case *ir.Field:
		return v.Field.Origin()
	case *ir.Global:
		return v.Var
	case *ir.Local:
		if def, ok := v.Var.Def().(*ir.Assign); ok && heldIn(def.From) != nil {
			return heldIn(def.From)
		}
		return v.Var.Obj
	}
	return nil
}
