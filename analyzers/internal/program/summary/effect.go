package summary

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// An Effect says how to summarise functions as values of type T.
//
// A *T is the fact that importers see, so T must be complete in itself, in a
// fixed order and free of positions. Its zero value means "no effect".
type Effect[T any] struct {
	// Of summarises f, asking the table about other functions. It runs again
	// whenever one of those answers changes, so it must converge on recursion:
	// keep the first of two call chains, say, not the longer.
	Of func(f *callgraph.Func, table *Table[T]) T
	// Merge gives the summary of an exported interface method, field or
	// variable, from those of its targets. A target's operands include its
	// receiver if it is Bound; the result's do only for an interface method.
	Merge func(obj types.Object, targets callgraph.Targets, table *Table[T]) T
}

// A Table holds the summaries of a package's functions and of those it imports.
// It is safe for concurrent use once [Solve] has returned.
type Table[T any] struct {
	pkg      *callgraph.Package
	own      []T
	imported map[types.Object]*T

	current *callgraph.Func
	readers []map[*callgraph.Func]bool
	waiting [][]*callgraph.Func // the keys of readers, in a fixed order
}

// Of returns the summary of t. It returns false if the code of t is not read.
func (t *Table[T]) Of(target callgraph.Target) (T, bool) {
	if target.Func != nil {
		return t.Func(target.Func), true
	}
	if fact := t.imported[target.Obj]; fact != nil {
		return *fact, true
	}
	var none T
	return none, t.pkg.Reads(target.Obj)
}

// Func returns the summary of a function of this package.
func (t *Table[T]) Func(f *callgraph.Func) T {
	if t.current != nil && !t.readers[f.Index][t.current] {
		if t.readers[f.Index] == nil {
			t.readers[f.Index] = map[*callgraph.Func]bool{}
		}
		t.readers[f.Index][t.current] = true
		t.waiting[f.Index] = append(t.waiting[f.Index], t.current)
	}
	return t.own[f.Index]
}

// maxChanges is how often one summary may change. A sound effect stays far
// below it; one that does not converge is a bug, and must not hang the run.
const maxChanges = 10000

// Solve summarises the functions of p, callees first and up to a fixed point,
// and exports the summaries. The pass's analyzer must declare *T as a fact.
func Solve[T any, F interface {
	*T
	analysis.Fact
}](pass *analysis.Pass, p *callgraph.Package, effect Effect[T]) *Table[T] {
	facts := pass.AllObjectFacts()
	t := &Table[T]{
		pkg:      p,
		own:      make([]T, len(p.Funcs)),
		imported: make(map[types.Object]*T, len(facts)),
		readers:  make([]map[*callgraph.Func]bool, len(p.Funcs)),
		waiting:  make([][]*callgraph.Func, len(p.Funcs)),
	}
	for _, f := range facts {
		if fact, ok := f.Fact.(F); ok {
			t.imported[f.Object] = fact
		}
	}
	t.iterate(effect)

	export := func(obj types.Object, summary T) {
		if !reflect.ValueOf(summary).IsZero() {
			pass.ExportObjectFact(obj, F(&summary))
		}
	}
	for _, f := range p.Funcs {
		if f.Obj != nil && f.Obj.Exported() {
			export(f.Obj, t.own[f.Index])
		}
	}
	for _, obj := range p.Declared() {
		if targets := p.Wiring(obj); len(targets.List) > 0 {
			export(obj, effect.Merge(obj, targets, t))
		}
	}
	return t
}

func (t *Table[T]) iterate(effect Effect[T]) {
	work := append([]*callgraph.Func(nil), t.pkg.CalleesFirst()...)
	idle := make([]bool, len(work))
	changes := make([]int, len(work))
	for ; len(work) > 0; work = work[1:] {
		f := work[0]
		t.current, idle[f.Index] = f, true
		f.Do(func() {
			summary := effect.Of(f, t)
			if reflect.DeepEqual(summary, t.own[f.Index]) {
				return
			}
			if changes[f.Index]++; changes[f.Index] > maxChanges {
				panic("its summary does not converge")
			}
			t.own[f.Index] = summary
			for _, reader := range t.waiting[f.Index] {
				if idle[reader.Index] {
					idle[reader.Index] = false
					work = append(work, reader)
				}
			}
		})
	}
	t.current, t.readers, t.waiting = nil, nil, nil
}
