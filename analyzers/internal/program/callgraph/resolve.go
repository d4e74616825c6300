package callgraph

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/refactor/satisfy"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
)

// Targets are the functions that a call may run. A fault needs a complete
// list on which all agree; one target is enough to excuse.
type Targets struct {
	List     []Target
	Complete bool
	// Param is the parameter that the expression is, if nothing else is ever
	// stored in it. It may belong to an enclosing function. List then holds
	// what this package's callers pass for it.
	Param *types.Var
}

// A Target is one function that a call may run.
type Target struct {
	// Func is set if its body is in this package.
	Func *Func
	// Obj is nil for a literal. Otherwise it is a function, a method, a client's
	// or a library's interface method, or an interface method, field or
	// variable that the package which declares it has wired.
	Obj types.Object
	// Bound says that the target has a receiver that is not among the arguments.
	Bound bool
}

// wired marks an interface method, field or variable for which its own package
// knows targets. Package summary exports their merged summary on it.
type wired struct{ Complete bool }

func (*wired) AFact()         {}
func (*wired) String() string { return "wired" }

// Resolve returns the functions that a func-valued expression may stand for.
// What tests store in fields and convert to interfaces is left out.
func (p *Package) Resolve(e ast.Expr) Targets {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.targets(e)
}

// Wiring is [Package.Resolve] for an interface method, a field or a variable.
func (p *Package) Wiring(obj types.Object) Targets {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.objectTargets(obj)
}

// Implementations is [Package.Wiring] for a method of the user's interface
// that has the shape of a client's, and so is otherwise its own target.
func (p *Package) Implementations(m *types.Func) Targets {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.once(m.Origin(), func(u *union) { p.implementations(m.Origin(), u) })
}

func (p *Package) targets(e ast.Expr) Targets {
	switch e := access.Bare(p.Info, e).(type) {
	case *ast.FuncLit:
		return only(Target{Func: p.byNode[e]})
	case *ast.IndexExpr:
		return p.instantiated(e.X)
	case *ast.IndexListExpr:
		return p.instantiated(e.X)
	case *ast.CallExpr:
		return p.returned(e, 0)
	case *ast.SelectorExpr:
		t := p.objectTargets(p.Info.Uses[e.Sel])
		if sel := p.Info.Selections[e]; sel != nil && sel.Kind() == types.MethodExpr {
			t.List = slices.Clone(t.List)
			for i := range t.List {
				t.List[i].Bound = false
			}
		}
		return t
	case *ast.Ident:
		return p.objectTargets(p.Info.Uses[e])
	}
	return Targets{}
}

func only(t Target) Targets { return Targets{List: []Target{t}, Complete: true} }

func (p *Package) instantiated(e ast.Expr) Targets {
	if fn, ok := p.named(e).(*types.Func); ok {
		return p.objectTargets(fn)
	}
	return Targets{}
}

func (p *Package) objectTargets(obj types.Object) Targets {
	switch obj := obj.(type) {
	case *types.Nil:
		return Targets{Complete: true}
	case *types.Func:
		obj = obj.Origin()
		if p.library.Describes(obj) || !isDynamic(obj) || !p.Owns(obj.Pkg()) {
			return only(Target{Func: p.byObject[obj], Obj: obj, Bound: obj.Signature().Recv() != nil})
		}
		return p.once(obj, func(u *union) { p.implementations(obj, u) })
	case *types.Var:
		obj = obj.Origin()
		if !p.Owns(obj.Pkg()) && !obj.IsField() {
			return only(Target{Obj: obj}) // such as controller-runtime's aliases
		}
		t := p.once(obj, func(u *union) { p.stored(obj, u) })
		if p.operands[obj] != nil && len(p.stores[obj]) == 0 {
			t.Param = obj
		}
		return t
	}
	return Targets{}
}

// once remembers the targets of obj. A cycle adds none.
func (p *Package) once(obj types.Object, collect func(*union)) Targets {
	if t := p.resolved[obj]; t != nil {
		return *t
	}
	t := &Targets{Complete: true}
	p.resolved[obj] = t
	u := union{seen: map[Target]bool{}}
	if fact := p.imported[obj]; fact != nil {
		_, method := obj.(*types.Func)
		u.add(Targets{List: []Target{{Obj: obj, Bound: method}}, Complete: fact.Complete})
	}
	collect(&u)
	*t = Targets{List: u.list, Complete: !u.open && len(u.list) > 0}
	return *t
}

type union struct {
	list []Target
	seen map[Target]bool
	open bool
}

func (u *union) add(t Targets) {
	u.open = u.open || !t.Complete
	for _, target := range t.List {
		if !u.seen[target] {
			u.seen[target] = true
			u.list = append(u.list, target)
		}
	}
}

func (p *Package) stored(v *types.Var, u *union) {
	if f := p.operands[v]; f != nil {
		u.open = f.Obj == nil || f.Obj.Exported() || p.escapes[f.Obj]
		for _, arg := range p.Arguments(v) {
			u.add(p.targets(arg))
		}
	}
	shared := v.IsField() || v.Kind() == types.PackageVar
	for _, s := range p.stores[v] {
		if s.Test && shared {
			continue
		}
		if call, ok := access.Bare(p.Info, s.Value).(*ast.CallExpr); ok {
			u.add(p.returned(call, s.Result))
		} else {
			u.add(p.targets(s.Value))
		}
	}
}

// Arguments returns what the package's calls give to a receiver or parameter,
// as in [Call.Operands]. It leaves out what tests give to other code.
func (p *Package) Arguments(v *types.Var) []ast.Expr {
	f := p.operands[v]
	if f == nil {
		return nil
	}
	var args []ast.Expr
	i := slices.Index(f.Operands, v)
	for _, call := range f.Callers {
		if operands := call.Operands(Target{Bound: call.Receiver() != nil}); i < len(operands) && (f.Test || !call.In.Test) {
			args = append(args, operands[i])
		}
	}
	return args
}

// returned gives the targets of result i of a call to a function of this package.
func (p *Package) returned(e *ast.CallExpr, i int) Targets {
	call := p.calls[e]
	if call == nil {
		return Targets{}
	}
	fn, ok := call.Callee.(*types.Func)
	if !ok || p.FuncOf(fn) == nil || i >= fn.Signature().Results().Len() {
		return Targets{}
	}
	f := p.FuncOf(fn)
	result := f.Sig.Results().At(i)
	return p.once(result, func(u *union) {
		p.stored(result, u)
		for _, ret := range f.Returns {
			if len(ret.Results) == f.Sig.Results().Len() {
				u.add(p.targets(ret.Results[i]))
			} else if len(ret.Results) > 0 {
				u.open = true
			}
		}
	})
}

// implementations adds the methods of the types that this package converts to
// an interface with the method m.
func (p *Package) implementations(m *types.Func, u *union) {
	if p.impls == nil {
		p.findConversions()
	}
	for _, impl := range p.impls[m] {
		u.add(p.objectTargets(impl))
	}
}

func (p *Package) findConversions() {
	p.impls = map[*types.Func][]*types.Func{}
	var finder satisfy.Finder
	finder.Find(p.Info, slices.DeleteFunc(slices.Clone(p.pass.Files), func(f *ast.File) bool {
		return strings.HasSuffix(p.pass.Fset.File(f.FileStart).Name(), "_test.go")
	}))
	for conversion := range finder.Result {
		iface, ok := conversion.LHS.Underlying().(*types.Interface)
		if !ok {
			continue
		}
		for m := range iface.Methods() {
			if !p.Owns(m.Pkg()) {
				continue
			}
			obj, _, _ := types.LookupFieldOrMethod(conversion.RHS, true, m.Pkg(), m.Name())
			if impl, ok := obj.(*types.Func); ok && impl.Origin() != m.Origin() {
				p.impls[m.Origin()] = append(p.impls[m.Origin()], impl.Origin())
			}
		}
	}
	for _, impls := range p.impls {
		slices.SortFunc(impls, func(a, b *types.Func) int { return cmp.Compare(a.FullName(), b.FullName()) })
	}
}

// isDynamic reports whether obj is an interface method, or a func-valued field
// or package variable.
func isDynamic(obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.Func:
		recv := obj.Signature().Recv()
		return recv != nil && types.IsInterface(recv.Type())
	case *types.Var:
		_, isFunc := obj.Type().Underlying().(*types.Signature)
		return isFunc && (obj.IsField() || obj.Kind() == types.PackageVar)
	}
	return false
}
