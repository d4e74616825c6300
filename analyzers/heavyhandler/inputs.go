package heavyhandler

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// inputs finds the handlers that an importer makes slow, by the client or the
// implementation that it gives to their package:
//
//	&controller.Reconciler{Reader: mgr.GetAPIReader()}
type inputs struct {
	pass  *analysis.Pass
	pkg   *ir.Package
	model *blocking.Result
	// open holds the demands on the package's own fields and functions, in the order of objects.
	open    map[types.Object][]demand
	objects []types.Object
}

func newInputs(pass *analysis.Pass, pkg *ir.Package) *inputs {
	return &inputs{pass: pass, pkg: pkg, model: blocking.Of(pass), open: map[types.Object][]demand{}}
}

// A handler is one of another package.
type handler struct {
	Kind    kube.CallbackKind
	Subject string
}

// A demand is a handler's use of an input.
type demand struct {
	Handler handler
	Use     blocking.Use
}

// demands is the fact on such a field, or on the function of such a parameter.
type demands struct{ List []demand }

func (*demands) AFact()           {}
func (d *demands) String() string { return fmt.Sprint("demands ", d.List) }

// A supply is a value with which a handler of another package does slow work.
type supply struct {
	value   ast.Expr
	handler handler
	blocking.Work
	// all are the works that the value brings, this one among them.
	all []blocking.Work
}

// demand leaves a handler's uses of inputs to the importers. Package callback
// does that for the funcs that a handler is given.
func (in *inputs) demand(h handler, uses []blocking.Use) {
	for _, u := range uses {
		if u.Method == "" {
			continue
		}
		input := blocking.Input(in.pkg.Types, u)
		on := types.Object(input)
		if !input.IsField() {
			on = in.pkg.Owner(input).Obj
		}
		if in.open[on] == nil {
			in.objects = append(in.objects, on)
		}
		in.open[on] = append(in.open[on], demand{h, u})
	}
}

// export exports the demands, and returns their chains.
func (in *inputs) export() (chains []chain.Chain) {
	for _, on := range in.objects {
		in.pass.ExportObjectFact(on, &demands{in.open[on]})
		for _, d := range in.open[on] {
			chains = append(chains, d.Use.Chain)
		}
	}
	return chains
}

// supplies returns the values that the package gives to other packages' inputs,
// and that make a handler slow. Where such a value is an input in turn, it passes the demand on.
func (in *inputs) supplies() (all []supply) {
	for _, given := range in.given() {
		var works []blocking.Work
		var handlers []handler
		for _, d := range given.demands {
			s := in.model.With(given.Store, d.Use)
			in.demand(d.Handler, s.Uses)
			for _, w := range s.Works {
				works, handlers = append(works, w), append(handlers, d.Handler)
			}
		}
		for _, w := range reported(works) {
			i := slices.IndexFunc(works, func(other blocking.Work) bool { return slices.Equal(other.Chain, w.Chain) })
			all = append(all, supply{given.Value, handlers[i], w, works})
		}
	}
	return all
}

// An argument is a value for an input, with the demands on that.
type argument struct {
	callgraph.Store
	demands []demand
}

// given returns, in source order, what the package's own code gives to the inputs of others.
func (in *inputs) given() (all []argument) {
	wanted := map[*types.Var][]demand{}
	for _, fact := range in.pass.AllObjectFacts() {
		asked, ok := fact.Fact.(*demands)
		if !ok {
			continue
		}
		for _, d := range asked.List {
			if input := blocking.Input(fact.Object.Pkg(), d.Use); input != nil {
				wanted[input] = append(wanted[input], d)
			}
		}
	}
	for input, list := range wanted {
		for _, value := range in.model.Given(input) {
			all = append(all, argument{value, list})
		}
	}
	slices.SortStableFunc(all, func(a, b argument) int {
		x, y := chain.PlaceOf(in.pass.Fset, a.Value), chain.PlaceOf(in.pass.Fset, b.Value)
		return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line, x.Column-y.Column)
	})
	return all
}
