package cachemutation

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// A role is a set of things that code does with an object. To change it is
// none, nor is to read its name, which a copy has too.
type role uint16

const (
	reads        role = 1 << iota // looks at its content
	compares                      // sets its content against another's
	sends                         // to the API server
	returns                       // to the function's caller
	escapes                       // leaves it where other functions may find it
	identifies                    // depends on which pointer it is
	unseen                        // hands it to code out of sight
	storesStatus                  // sends it by a request that stores its status
	storesRest                    // sends it by one that stores its spec

	sent = sends | storesStatus | storesRest
)

// A use is a place where a declaration evaluates one of its variables.
type use struct {
	variable *ir.Var
	// at is the variable in the source, or else the instruction.
	at    ast.Node
	in    *ir.Func
	instr ir.Instr
	does  role
	// into are the variables that may come to share memory with this one.
	into []*ir.Var
	// callees are the package's functions to which it is given, and fromEnd says as which operand.
	callees []callgraph.Target
	fromEnd int
	// item says that only one of its elements is used.
	item bool
}

// A declaration is a function with its literals. Unlike the alias model, which
// needs evidence, it takes for shared whatever may be, in any order.
type declaration struct {
	*fixer
	*ir.Func
	funcs []*ir.Func
	uses  map[*ir.Var][]*use
}

func (x *fixer) declarationOf(f *callgraph.Func) *declaration {
	f = f.Outermost()
	if x.declarations[f] == nil {
		d := &declaration{fixer: x, Func: x.pkg.Lower(f), uses: map[*ir.Var][]*use{}}
		d.index(f)
		x.declarations[f] = d
	}
	return x.declarations[f]
}

func (d *declaration) index(source *callgraph.Func) {
	f := d.pkg.Lower(source)
	d.funcs = append(d.funcs, f)
	for instr := range f.Instrs() {
		u := use{in: f, instr: instr}
		switch instr := instr.(type) {
		case *ir.Assign:
			d.assign(u, instr)
		case *ir.Call:
			d.call(u, instr)
		case *ir.Send:
			d.note(u.doing(reads|escapes), instr.Value)
		case *ir.Branch:
			if _, computed := instr.Cond.(*ir.Op); !computed && !d.guardsChange(u) {
				u.does = reads
			}
			d.note(u, instr.Cond)
		case *ir.Return:
			for _, result := range instr.Results {
				d.note(u.doing(reads|returns), result)
			}
		}
	}
	for _, literal := range source.Literals {
		d.index(literal)
	}
}

func (u use) doing(does role) use { return use{in: u.in, instr: u.instr, does: does} }

// param returns the operand of a callee that u is, or nil. Counted from the
// end, the operands are the same with and without a receiver.
func (u *use) param(callee callgraph.Target) *types.Var {
	if operands := callee.Func.Operands; u.fromEnd <= len(operands) {
		return operands[len(operands)-u.fromEnd]
	}
	return nil
}

// isPutOff reports whether u is in a call that is deferred, or runs in a goroutine.
func (u *use) isPutOff() bool {
	call, isCall := u.instr.(*ir.Call)
	return isCall && call.Mode != ir.Direct
}

// note records the variables in v, which is used as u says.
func (d *declaration) note(u use, v ir.Value) {
	if v == nil {
		return
	}
	switch v := v.(type) {
	case *ir.Local:
		if u.variable, u.at = v.Var, ast.Node(v.Syntax()); v.Syntax() == nil {
			u.at = u.instr.Syntax()
		}
		if refers(v.Type()) {
			d.uses[v.Var] = append(d.uses[v.Var], &u)
		}
	case *ir.Field:
		if kube.IsIdentity(v.Field) {
			u = u.doing(0)
		} else {
			u = u.ofPart(v)
		}
		d.note(u, v.X)
	case *ir.Element:
		d.note(u.doing(identifies|escapes), v.Key)
		if u.item = true; !refers(v.Type()) {
			u = u.ofPart(v)
		}
		d.note(u, v.X)
	case *ir.Deref:
		d.note(u.ofPart(v), v.X)
	case *ir.Addr:
		d.note(u, v.X)
	case *ir.FuncValue:
		d.note(u, v.Recv)
	case *ir.Composite:
		for _, entry := range v.Entries {
			d.note(u.doing(identifies|escapes), entry.Key)
			d.note(u, entry.Value)
		}
	case *ir.Op:
		d.operation(u, v)
	}
}

// ofPart returns the use of what part lies in. What is done with a plain value only reads that.
func (u use) ofPart(part ir.Value) use {
	if u.does &^= identifies; !refers(part.Type()) && (u.does != 0 || u.into != nil || u.callees != nil) {
		return use{in: u.in, instr: u.instr, does: reads | u.does&compares, item: u.item}
	}
	return u
}

func (d *declaration) operation(u use, v *ir.Op) {
	for i, arg := range v.Args {
		switch _, isVariable := arg.(*ir.Local); {
		case arg == nil:
		case v.Kind == ir.Append, i == 0 && slices.Contains([]ir.OpKind{ir.Convert, ir.Assert, ir.Narrow, ir.Slice}, v.Kind):
			d.note(u, arg)
		case v.Kind == ir.Has && i == 1, v.Kind == ir.Equal && !ir.IsNil(v.Args[1]) && refers(arg.Type()):
			d.note(u.doing(identifies), arg)
		case isVariable && v.Kind != ir.Has, v.Kind == ir.More, v.Kind == ir.Key:
			d.note(u.doing(0), arg) // its length, its type, or whether it is nil
		case d.guardsChange(u):
			d.note(u.doing(0), arg)
		case v.Kind == ir.Equal:
			d.note(u.doing(reads|compares), arg)
		default:
			d.note(u.doing(reads), arg)
		}
	}
}

// guardsChange reports whether u is in the test of an if statement that only assigns to a part of something.
func (d *declaration) guardsChange(u use) bool {
	branch, ok := u.instr.(*ir.Branch)
	if !ok {
		return false
	}
	guard, ok := branch.Stmt.(*ast.IfStmt)
	if !ok || len(guard.Body.List) != 1 || guard.Else != nil {
		return false
	}
	assign, ok := guard.Body.List[0].(*ast.AssignStmt)
	return ok && stmt.Var(d.pkg.Info, assign.Lhs[0]) == nil
}

func (d *declaration) assign(u use, instr *ir.Assign) {
	root, _ := ir.PathOf(instr.To)
	to, isLocal := root.(*ir.Local)
	_, whole := instr.To.(*ir.Local)
	if whole {
		to, isLocal = instr.To.(*ir.Local), true
	} else {
		d.note(u, instr.To)
	}
	if isLocal {
		u.into = []*ir.Var{to.Var}
	}
	if !whole && (!isLocal || !isMadeHere(to)) {
		u.does = escapes
	}
	d.note(u, instr.From)
}

// isMadeHere reports whether a store through the variable stays in the function.
func isMadeHere(v *ir.Local) bool { return isLiteral(v.Var) || gotype.IsStruct(v.Type()) }

// isLiteral reports whether v is defined as a composite literal, or the address of one.
func isLiteral(v *ir.Var) bool {
	def, ok := v.Def().(*ir.Assign)
	if !ok {
		return false
	}
	made := ir.Origin(def.From)
	if address, ok := made.(*ir.Addr); ok {
		made = address.X
	}
	_, composite := made.(*ir.Composite)
	return composite
}

func (d *declaration) call(u use, c *ir.Call) {
	entry := kube.Lookup(c.Callee)
	if entry.Copy != kube.Deep && !entry.IsRequest() {
		u.into = slices.DeleteFunc(slices.Clone(c.Results), func(v *ir.Var) bool { return !refers(v.Type) })
	}
	if c.Func != nil && len(c.Operands) == len(c.Args) {
		d.note(u, c.Func)
	}
	inSight := c.Complete && !entry.IsRequest() && entry.Copy != kube.Deep &&
		!slices.ContainsFunc(c.List, func(t callgraph.Target) bool { return t.Func == nil })
	for i, operand := range c.Operands {
		u := u
		if !inSight {
			u.does = d.roleInCall(c, entry, i)
		}
		if holder := holderIn(c, entry, i); holder != nil {
			u.into = append(slices.Clip(u.into), holder)
		}
		// Of old, new := As(oldObj, newObj), each result has only its own operand.
		if len(u.into) > 1 && slices.ContainsFunc(entry.Aliases, func(a kube.Alias) bool { return a.Operand == i }) {
			u.into = slices.DeleteFunc(slices.Clone(u.into), func(v *ir.Var) bool {
				return !slices.ContainsFunc(entry.Aliases, func(a kube.Alias) bool { return a.Operand == i && c.Results[a.Result] == v })
			})
		}
		for _, t := range c.List {
			if u.fromEnd = len(c.Operands) - i; inSight && u.param(t) != nil {
				if u.callees = c.List; t.Func.Outermost() == d.Source {
					u.into = append(slices.Clip(u.into), d.Var(u.param(t)))
				}
			}
		}
		d.note(u, operand)
	}
}

// holderIn returns the variable in which a library's function stores operand i, or nil:
//
//	other.SetLabels(pod.Labels)    copy(list, pods)
func holderIn(c *ir.Call, e *kube.Entry, i int) *ir.Var {
	element := gotype.Elem(c.Operands[i].Type())
	if len(e.Mutates) == 0 || e.Changes(i) || e.Mutates[0].Operand >= len(c.Operands) || !e.Accessor.Sets && (element == nil || !refers(element)) {
		return nil
	}
	root, _ := ir.PathOf(c.Operands[e.Mutates[0].Operand])
	return variable(root)
}

// roleInCall returns what a function that is not in sight does with an operand.
func (d *declaration) roleInCall(c *ir.Call, e *kube.Entry, i int) role {
	_, builtin := c.Callee.(*types.Builtin)
	switch t := c.Operands[i].Type(); {
	case e.IsRequest() && e.Request.Verb.Writes() && e.Request.Verb != kube.Delete && kube.IsObject(t) && !kube.IsDryRun(d.pkg.Info, c.Syntax()):
		return reads | sends | stored(c, t)
	case e.IsRequest(), e.Copy == kube.Deep, e.Reports():
		return reads
	case e.Queue == kube.Enqueues:
		return reads | escapes
	case builtin && i == 1 && gotype.Elem(t) == nil, isComparable(c, i):
		return identifies // delete(m, pod), slices.Index(pods, pod)
	case e.Changes(i), kube.IsIdentity(c.Callee), e.Object == kube.ReturnsKey, e.Tombstones != 0:
		return 0
	case len(e.Aliases) > 0 && len(e.Calls) == 0 && refers(c.Results[0].Type):
		return 0 // it depends on what becomes of the result
	case e.Data == kube.Compares, e.Object == kube.PatchesFrom:
		return reads | compares
	case e.Keeps && i > 0:
		return reads | escapes
	case builtin, e.Computes(), e.Accessor.Field != "", len(e.Calls) > 0, e.Retries():
		return reads
	}
	return reads | unseen
}

// stored returns which parts of its object a write may store. Whether the
// main endpoint takes a status is known only for the built-in kinds.
func stored(c *ir.Call, object types.Type) role {
	var from types.Object
	if client, _ := ir.Result(c.Operands[0]); client != nil {
		from = client.Callee
	}
	switch endpoint := kube.EndpointOf(c.Callee, from, ""); {
	case endpoint == kube.StatusEndpoint:
		return storesStatus
	case endpoint == kube.MainEndpoint && kube.IsBuiltIn(object) && kube.Lookup(c.Callee).Request.Verb == kube.Update:
		return storesRest
	}
	return storesStatus | storesRest
}

// isComparable reports whether operand i is a pointer that a generic function may compare.
func isComparable(c *ir.Call, i int) bool {
	fn, ok := c.Callee.(*types.Func)
	if i -= len(c.Operands) - len(c.Args); !ok || i < 0 || len(c.Args) != fn.Signature().Params().Len() || !refers(c.Args[i].Type()) {
		return false
	}
	t := fn.Origin().Signature().Params().At(i).Type()
	if list, variadic := t.(*types.Slice); variadic {
		t = list.Elem()
	}
	param, ok := t.(*types.TypeParam)
	return ok && param.Underlying().(*types.Interface).IsComparable()
}

// refers reports whether a value of type t may point into an API object.
func refers(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Struct:
		for field := range u.Fields() {
			if refers(field.Type()) {
				return true
			}
		}
		return false
	}
	return !kube.IsError(t) && !kube.IsContext(t)
}

// reach returns start and the variables that may get memory from those, nearest
// first. It does not go on from the uses that stop accepts, if that is not nil.
func (d *declaration) reach(start []*ir.Var, stop func(*use) bool) []*ir.Var {
	seen := map[*ir.Var]bool{nil: true}
	reached := slices.DeleteFunc(slices.Clone(start), func(v *ir.Var) bool {
		again := seen[v]
		seen[v] = true
		return again
	})
	for i := 0; i < len(reached); i++ {
		for _, u := range d.uses[reached[i]] {
			for _, v := range u.into {
				if !seen[v] && u.does&escapes == 0 && (stop == nil || !stop(u)) {
					seen[v], reached = true, append(reached, v)
				}
			}
		}
	}
	return reached
}

// roleOf returns what a use does, also in the functions that it calls.
func (d *declaration) roleOf(u *use) role {
	does := u.does
	if _, ok := u.instr.(*ir.Assign); ok && slices.Contains(u.into, u.variable) {
		return 0 // one part is made from another
	}
	for _, t := range u.callees {
		if param := u.param(t); param != nil {
			does |= d.roleOfParam(param)
		}
	}
	return does
}

func (x *fixer) roleOfParam(param *types.Var) role {
	does, known := x.roles[param]
	if known {
		return does
	}
	x.roles[param] = 0 // for a recursion
	at, _ := x.pkg.Root.FindByPos(param.Pos(), param.Pos())
	d := x.declarationOf(x.pkg.Enclosing(at))
	if v := d.Var(param); v != nil {
		does = d.roleFrom(v, func(*use) bool { return true })
	}
	does &^= returns // the caller follows the result itself
	x.roles[param] = does
	return does
}

// roleFrom returns what the chosen uses do with v and its aliases. To send an
// object of another kind, or one that is made from its parts, is not to send this one.
func (d *declaration) roleFrom(v *ir.Var, chosen func(*use) bool) (all role) {
	concrete := func(t types.Type) bool { return kube.IsObject(t) && !types.IsInterface(t) }
	for _, alias := range d.reach([]*ir.Var{v}, nil) {
		for _, u := range d.uses[alias] {
			if !chosen(u) {
				continue
			}
			does := d.roleOf(u)
			if _, ok := u.instr.(*ir.Assign); ok && slices.Contains(u.into, v) {
				does &^= escapes // a part goes back into the object
			}
			if concrete(v.Type) && concrete(alias.Type) && (kube.TypeName(v.Type) != kube.TypeName(alias.Type) || alias != v && isLiteral(alias)) {
				does &^= sent
			}
			all |= does
		}
	}
	return all
}
