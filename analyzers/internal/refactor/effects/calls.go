package effects

import (
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A behaviour is what one call does.
type behaviour struct {
	classes Class
	stores  []location
	// results say what each result may point into.
	results []link
}

func (b *behaviour) store(v ir.Value, steps access.Steps) {
	if steps != access.Beyond || HasPointers(v.Type()) {
		b.stores = append(b.stores, locate(v, steps)...)
	}
}

func (b *behaviour) share(at access.Steps, v ir.Value, steps access.Steps) {
	if HasPointers(v.Type()) {
		for _, l := range locate(v, steps) {
			b.results = append(b.results, link{at, l})
		}
	}
}

// unknown is the behaviour of code out of sight.
func (b *behaviour) unknown(operands []ir.Value) {
	b.classes |= Unknown
	b.results = append(b.results, link{access.Beyond, shared})
	for _, v := range operands {
		b.store(v, access.Beyond)
		b.share(access.Beyond, v, access.Beyond)
	}
}

func (r reader) behaviourOf(call *ir.Call) (b behaviour) {
	if classes, ok := classesOf(r.f.Pkg.Package, call.Callee); ok {
		b = r.libraryBehaviour(call)
		b.classes |= classes
	} else if !isPlainIterator(call) {
		r.run(&b, call.Targets, call.Operands, func(t callgraph.Target) []ir.Value { return r.f.OperandsOf(call, t) })
	}
	if call.Mode == ir.Go || call.Mode == ir.Joined {
		b.classes |= Unknown
	}
	return b
}

// isPlainIterator reports whether a range statement runs an iterator that only goes through a collection, as maps.Keys(m) does.
func isPlainIterator(call *ir.Call) bool {
	if call.Func == nil || len(call.Args) != 1 || call.Args[0].Syntax() != nil {
		return false
	}
	maker, _ := ir.Result(call.Func)
	return maker != nil && kube.Lookup(maker.Callee).Effect == kube.Pure &&
		!slices.ContainsFunc(maker.Operands, func(v ir.Value) bool { return gotype.IsFunc(v.Type()) })
}

// run adds what the user's functions do with their operands.
func (r reader) run(b *behaviour, targets callgraph.Targets, given []ir.Value, operandsOf func(callgraph.Target) []ir.Value) {
	if !targets.Complete || len(targets.List) == 0 {
		b.unknown(given)
	}
	for _, t := range targets.List {
		operands := operandsOf(t)
		s, _ := r.summary(t, operands)
		if !s.Known {
			b.unknown(operands)
			continue
		}
		b.classes |= s.Classes
		for _, part := range s.Stores {
			if part.Operand < 0 || part.Operand >= len(operands) {
				b.stores = append(b.stores, shared)
			} else {
				b.store(operands[part.Operand], part.Steps)
			}
		}
		for _, i := range s.Returns {
			if i < 0 || i >= len(operands) {
				b.results = append(b.results, link{access.Beyond, shared})
			} else {
				b.share(access.Beyond, operands[i], access.Beyond)
			}
		}
	}
}

func (r reader) libraryBehaviour(call *ir.Call) (b behaviour) {
	entry := kube.Lookup(call.Callee)
	for _, m := range entry.Mutates {
		if m.Operand < len(call.Operands) {
			b.store(call.Operands[m.Operand], access.Steps(strings.ReplaceAll(m.Part, ".[]", "[]")).Then(access.Beyond))
		}
	}
	switch request := entry.Request; {
	case request.Client == kube.Lister:
		b.results = []link{{access.Beyond, shared}}
	case entry.IsRequest():
		if request.Client == kube.Runtime && request.Object >= 0 && request.Verb != kube.Delete {
			b.store(call.Args[request.Object], access.Pointee)
		}
	case entry.Accessor.Field != "" && !entry.Accessor.Sets:
		if entry.Accessor.Part != "" {
			b.share("", call.Operands[0], access.Steps(entry.Accessor.Part))
		}
	case entry.Copy == kube.Shallow:
		b.share(access.Element, call.Operands[0], access.Element)
	case entry.Copy != kube.Deep && !entry.Reports():
		for _, v := range call.Operands {
			if len(entry.Mutates) > 0 && len(entry.Aliases) == 0 && isPlainList(call, v) {
				continue
			}
			b.share(access.Beyond, v, access.Beyond)
			if entry.Effect == kube.Confined && len(entry.Mutates) == 0 {
				b.store(v, access.Beyond)
			}
		}
	}
	// The IR spells out the calls that the table lists, but not those of a retry.
	for _, arg := range call.Args {
		if sig, ok := gotype.Core(arg.Type()).(*types.Signature); ok && len(entry.Calls) == 0 && !ir.IsNil(arg) && !isLibraryFunc(r.f, arg) {
			r.run(&b, r.f.Targets(arg), nil, func(t callgraph.Target) []ir.Value {
				args := slices.Repeat([]ir.Value{arg}, sig.Params().Len())
				return ir.Operands(r.f, arg, t, args, func(v ir.Value) ir.Value { return v })
			})
		}
	}
	return b
}

// isPlainList reports whether v is a call's variadic arguments, and those lead nowhere, as in set.Insert(names...).
func isPlainList(call *ir.Call, v ir.Value) bool {
	fn, ok := call.Callee.(*types.Func)
	return ok && fn.Signature().Variadic() && v == call.Args[len(call.Args)-1] && gotype.Elem(v.Type()) != nil && !HasPointers(gotype.Elem(v.Type()))
}

func isLibraryFunc(f *ir.Func, v ir.Value) bool {
	fn, ok := v.(*ir.FuncValue)
	return ok && fn.Obj != nil && !f.Pkg.Reads(fn.Obj) && kube.Lookup(fn.Obj).Effect == kube.Pure
}

// classesOf returns the classes of a call that the table describes.
func classesOf(pkg *callgraph.Package, callee types.Object) (Class, bool) {
	switch entry := kube.Lookup(callee); {
	case entry.Queue == kube.Finishes:
		return Release, true
	case entry.Queue == kube.Enqueues, entry.Queue == kube.Forgets, entry.Queue == kube.InspectsQueue:
		return Enqueue, true
	case entry.Request.Client == kube.Lister:
		return 0, true
	case entry.Request.Verb.Writes():
		return Write, true
	case entry.IsRequest():
		return Read, true
	case entry.Copy == kube.Deep, entry.Effect == kube.Pure && entry.Work == 0 && !entry.Must && entry.Ends == 0 && !entry.Retries():
		return 0, true
	case pkg.Reads(callee):
		return 0, false
	case entry.Ends != 0, entry.Effect == kube.Asserts:
		return Exit, true
	case entry.Work == kube.Sleep, entry.Retries():
		return Wait, true
	case entry.Work.Blocks(), entry.Object.Upserts():
		return 0, false
	case entry.Logs():
		return Print, true
	case entry.Effect == kube.Records:
		return Record, true
	case entry.Effect == kube.Locks, entry.Effect == kube.CountsUp:
		return Acquire, true
	case entry.Effect == kube.Unlocks, entry.Effect == kube.CountsDown:
		return Release, true
	case entry.Must:
		return Exit, entry.Computes()
	default:
		return 0, entry.Computes() || entry.Lifetime != 0 || entry.NewError || entry.Errors == kube.PassesOn || callee == errorMethod
	}
}

var errorMethod = types.Universe.Lookup("error").Type().Underlying().(*types.Interface).Method(0)
