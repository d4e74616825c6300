package alias

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// typeFilter says which types can share memory with a cached object at all.
// Leaving out the rest (clients, loggers, syntax trees) is what makes the model cheap.
type typeFilter struct {
	pkg *callgraph.Package
	// knowsObjects says that the package can name an API object. If it cannot, it is
	// given a part of one only as plain data, or through a type parameter.
	knowsObjects             bool
	refers, data, containers map[types.Type]bool
	repeats                  map[access.Steps]bool
}

func newTypeFilter(pkg *callgraph.Package) typeFilter {
	return typeFilter{pkg, kube.KnowsObjects(pkg.Types), map[types.Type]bool{}, map[types.Type]bool{}, map[types.Type]bool{}, map[access.Steps]bool{}}
}

// mayRepeat reports whether a field may lead to a struct that has that field
// again. Only those that the package declares are known not to.
func (f typeFilter) mayRepeat(step access.Steps) bool {
	return remember(f.repeats, step, func() bool {
		declared := false
		for _, obj := range f.pkg.Info.Defs {
			if field, ok := obj.(*types.Var); ok && field.IsField() && step.Meets(access.Field(field.Name())) {
				if declared = true; holdsNesting(field.Type()) {
					return true
				}
			}
		}
		return !declared
	})
}

func holdsNesting(t types.Type) bool {
	container, ok := t.Underlying().(interface{ Elem() types.Type })
	return gotype.Nests(t) || ok && holdsNesting(container.Elem())
}

// mayRefer reports whether a value of type t can refer to a cache's memory. The type may be nil.
func (f typeFilter) mayRefer(t types.Type) bool {
	if _, basic := t.(*types.Basic); basic || t == nil {
		return false
	}
	return remember(f.refers, t, func() bool {
		if f.isContainer(t) {
			return true
		}
		if isBytes(t) {
			return f.knowsObjects
		}
		switch u := t.Underlying().(type) {
		case *types.Struct:
			return (f.isData(t) || f.mayHold(t)) && slices.ContainsFunc(slices.Collect(u.Fields()), func(v *types.Var) bool {
				return f.mayRefer(v.Type()) && (f.isData(t) || !isBytes(v.Type()))
			})
		case *types.Interface:
			return f.isData(t) || f.mayHold(t)
		case *types.Signature:
			return isIterator(u)
		case *types.Array, *types.Chan:
			return f.mayRefer(gotype.Elem(t))
		case interface{ Elem() types.Type }: // a pointer, a slice or a map
			return f.isData(u.Elem()) || f.mayRefer(u.Elem())
		}
		return false
	})
}

// remember computes an answer once. It is true for a type that needs its own answer.
func remember[K comparable](answers map[K]bool, t K, compute func() bool) bool {
	answer, known := answers[t]
	if !known {
		answers[t] = true
		answer = compute()
		answers[t] = answer
	}
	return answer
}

func (f typeFilter) isContainer(t types.Type) bool {
	return f.knowsObjects && remember(f.containers, t, func() bool { return kube.IsContainer(t) })
}

// isBytes reports whether t is a slice of bytes. A Secret has some, but most are buffers, hashes and addresses.
func isBytes(t types.Type) bool {
	slice, ok := t.Underlying().(*types.Slice)
	return ok && types.Identical(slice.Elem(), types.Typ[types.Byte])
}

// isIterator matches iter.Seq and iter.Seq2. A library's counts as a slice.
func isIterator(sig *types.Signature) bool {
	return sig.Params().Len() == 1 && sig.Results().Len() == 0 && gotype.IsFunc(sig.Params().At(0).Type())
}

// mayHold reports whether a struct or interface type may have an object put into it.
func (f typeFilter) mayHold(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	switch {
	case !ok:
		return f.knowsObjects
	case f.pkg.Owns(named.Obj().Pkg()):
		return f.knowsObjects || named.TypeParams().Len() > 0
	}
	return f.knowsObjects && kube.HoldsObjects(t)
}

// isData reports whether an API object can be, or have in it, a value of type t.
func (f typeFilter) isData(t types.Type) bool {
	return remember(f.data, t, func() bool {
		if _, generic := types.Unalias(t).(*types.TypeParam); generic {
			return true
		}
		switch u := t.Underlying().(type) {
		case *types.Basic:
			return true
		case *types.Struct:
			return kube.IsObjectPart(t)
		case *types.Interface:
			return u.Empty() || kube.IsObject(t)
		case *types.Chan:
			return false
		case interface{ Elem() types.Type }:
			return f.isData(u.Elem())
		}
		return false
	})
}

// isObjectOrHolder reports whether t may be an object, or a struct that was made to carry one.
func (f typeFilter) isObjectOrHolder(t types.Type) bool {
	if types.IsInterface(t) {
		return f.isData(t)
	}
	return f.mayRefer(t) && (kube.IsObject(t) || !f.isData(t))
}

// matters reports whether fn is given anything through which it could reach a cached object.
func (f typeFilter) matters(fn *callgraph.Func) bool {
	given := func(v *types.Var) bool { return f.mayRefer(v.Type()) }
	returns := slices.ContainsFunc(slices.Collect(fn.Sig.Results().Variables()), given)
	calls := slices.ContainsFunc(slices.Concat(fn.Operands, fn.Captured), func(v *types.Var) bool { return gotype.IsFunc(v.Type()) })
	return f.knowsObjects || returns && calls || slices.ContainsFunc(fn.Operands, given) || slices.ContainsFunc(fn.Captured, given)
}
