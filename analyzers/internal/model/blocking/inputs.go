package blocking

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/objectpath"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// inputUses returns the uses of a value that only the importers know.
func (r *Result) inputUses(from callgraph.Origins, action Action) (all Summary) {
	if len(from.Exprs)+len(from.Foreign) > 0 {
		return Summary{}
	}
	for _, input := range from.Inputs {
		if path := r.pathOf(input); path != "" {
			all.Uses = append(all.Uses, Use{Holder{Input: path}, action, here})
		}
	}
	return all
}

func (r *Result) pathOf(input *types.Var) objectpath.Path {
	if path, ok := r.paths.Load(input); ok {
		return path.(objectpath.Path)
	}
	path, _ := objectpath.For(input)
	r.paths.Store(input, path)
	return path
}

// Input returns the field or parameter of pkg that a use is of, or nil.
func Input(pkg *types.Package, u Use) *types.Var {
	obj, _ := objectpath.Object(pkg, u.Input) // the importer may not have all of pkg
	input, _ := obj.(*types.Var)
	return input
}

// Given returns the values that the package gives to another's input.
func (r *Result) Given(input *types.Var) []callgraph.Store {
	return slices.DeleteFunc(slices.Concat(r.pkg.Stores(input), r.given()[input]), func(s callgraph.Store) bool { return s.Test || s.Value == nil })
}

func (r *Result) findArguments() map[*types.Var][]callgraph.Store {
	given := map[*types.Var][]callgraph.Store{}
	for _, f := range r.pkg.Funcs {
		for _, call := range f.Calls {
			fn, ok := call.Callee.(*types.Func)
			if !ok || fn.Pkg() == r.pkg.Types || !r.pkg.Owns(fn.Pkg()) {
				continue
			}
			params := fn.Origin().Signature().Params()
			args := call.Operands(callgraph.Target{})
			for i, arg := range args[len(args)-params.Len():] {
				given[params.At(i)] = append(given[params.At(i)], callgraph.Store{Value: arg, In: f, Test: f.Test})
			}
		}
	}
	return given
}

// With returns what comes of another package's use of an input that is given one value.
func (r *Result) With(value callgraph.Store, u Use) Summary { return r.outermost(nil).with(value, u) }

func (s *scan) with(value callgraph.Store, u Use) Summary {
	if u.Method == "" {
		return s.along(u.Chain, agreed(s.pkg.Resolve(value.Value), func(t callgraph.Target) (Summary, bool) { return s.follow(t, nil) }))
	}
	from := s.pkg.OriginsOf(value.Value, value.Result)
	from.Param = nil // it is not one of the scanned function's
	return s.along(u.Chain, s.act(from, u.Action, s.pkg.Methods(from, u.Method)))
}

// answer returns the work of pkg's use of an input, on which all that this package gives it agree.
func (s *scan) answer(pkg *types.Package, u Use) (least Summary) {
	input := Input(pkg, u)
	if input == nil {
		return Summary{}
	}
	for i, value := range s.Given(input) {
		if one := s.with(value, u); i == 0 || one.speed() < least.speed() {
			least = one
		}
	}
	return least
}
