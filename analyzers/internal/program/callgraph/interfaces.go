package callgraph

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/refactor/satisfy"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// implementations returns the methods of the types that this package converts
// to an interface with the method m.
func (p *Package) implementations(m *types.Func) Targets {
	return p.answer(question{method: m}, func(add func(Targets)) {
		if fact := p.imported[m]; fact != nil {
			add(Targets{List: []Target{{Obj: m, Bound: true}}, Complete: fact.Complete})
		}
		if p.impls == nil {
			p.findImplementations()
		}
		for _, impl := range p.impls[m] {
			add(p.funcTargets(impl))
		}
	})
}

func (p *Package) findImplementations() {
	p.impls = map[*types.Func][]*types.Func{}
	for conversion := range p.Conversions() {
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

// findConversions counts a type argument as a conversion to its constraint.
func (p *Package) findConversions() map[satisfy.Constraint]bool {
	var finder satisfy.Finder
	finder.Find(p.Info, slices.DeleteFunc(slices.Clone(p.pass.Files), func(f *ast.File) bool { return p.inTest(f.FileStart) }))
	for name, instance := range p.Info.Instances {
		generic, ok := p.Info.Uses[name].Type().(interface{ TypeParams() *types.TypeParamList })
		if !ok || !p.Owns(p.Info.Uses[name].Pkg()) || p.inTest(name.Pos()) {
			continue
		}
		for i := range generic.TypeParams().Len() {
			finder.Result[satisfy.Constraint{LHS: generic.TypeParams().At(i).Constraint(), RHS: instance.TypeArgs.At(i)}] = true
		}
	}
	return finder.Result
}

func (p *Package) inTest(pos token.Pos) bool {
	return strings.HasSuffix(p.pass.Fset.File(pos).Name(), "_test.go")
}

// isDynamic reports whether obj is an interface method, a func-valued field,
// or a package variable that holds a func or a table of them.
func isDynamic(obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.Func:
		recv := obj.Signature().Recv()
		return recv != nil && types.IsInterface(recv.Type())
	case *types.Var:
		_, isFunc := obj.Type().Underlying().(*types.Signature)
		return isFunc && obj.IsField() || (isFunc || gotype.IsFunc(gotype.Elem(obj.Type()))) && obj.Kind() == types.PackageVar
	}
	return false
}

// SignatureOf returns the signature by which one of [Package.Declared] is called, or its elements are.
func SignatureOf(obj types.Object) *types.Signature {
	if elem := gotype.Elem(obj.Type()); elem != nil {
		return gotype.Core(elem).(*types.Signature)
	}
	return gotype.Core(obj.Type()).(*types.Signature)
}
