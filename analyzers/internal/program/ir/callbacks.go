package ir

import (
	"go/ast"
	"go/types"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
)

// callbacks lowers the calls that a library makes of the funcs that call gives it.
func (b *builder) callbacks(call *Call) {
	if call.Callee == nil {
		return
	}
	for _, how := range b.Pkg.Library.Callbacks(call.Callee) {
		given := b.operand(call, how.Func)
		funcs := []Entry{{Value: given}}
		if variadic, ok := given.(*Composite); ok {
			funcs = variadic.Entries
		}
		for _, fn := range funcs {
			if gotype.IsFunc(fn.Value.Type()) {
				b.timed(call, fn.Value, how)
			}
		}
	}
}

// timed lowers the library's calls of fn, as often as it makes them.
func (b *builder) timed(via *Call, fn Value, how callgraph.Callback) {
	switch how.When {
	case callgraph.Perhaps:
		b.when(via.syntax, unknown(boolType), func() { b.callback(via, fn, how, nil) })
	case callgraph.Repeatedly:
		over := unknown(invalidType)
		if len(how.Args) > 0 && how.Args[len(how.Args)-1].Part > callgraph.Whole {
			over = b.operand(via, how.Args[len(how.Args)-1].Operand)
		}
		body, done := new(Block), new(Block)
		b.beginLoop(via.syntax, new(Block), over)
		b.branch(nil, via.syntax, op(More, boolType, nil, over), body, done)
		b.start(body)
		b.callback(via, fn, how, done)
		b.endLoop(done)
	default:
		b.callback(via, fn, how, nil)
	}
}

func (b *builder) operand(call *Call, i int) Value {
	if i >= len(call.Operands) {
		return unknown(invalidType)
	}
	return call.Operands[i]
}

// callback lowers one such call. An error that the library returns leads to done, if there is one.
func (b *builder) callback(via *Call, fn Value, how callgraph.Callback, done *Block) {
	call := &Call{Func: fn, Targets: b.Targets(fn), Site: via.Site, Via: via, Mode: via.Mode}
	if how.When == callgraph.Later || how.When == callgraph.Joined {
		call.Mode = Go
	}
	for i, t := range paramTypes(fn.Type()) {
		arg := unknown(t)
		if i < len(how.Args) {
			switch from := b.operand(via, how.Args[i].Operand); how.Args[i].Part {
			case callgraph.Whole:
				arg = from
			case callgraph.Element:
				arg = &Element{expr: expr{typ: t}, X: from}
			case callgraph.Key:
				arg = op(Key, t, nil, from)
			}
		}
		call.Args = append(call.Args, arg)
	}
	b.resolve(call)
	results := b.run(call, via.syntax)
	if how.When == callgraph.Joined {
		b.signals(call, objectOf(via.Operands[0]))
	}
	if len(results) == 0 || how.Error == callgraph.Dropped {
		return
	}
	err := results[len(results)-1]
	b.when(via.syntax, not(nil, equal(nil, err, zero(err.Type()))), func() {
		if how.Error == callgraph.Kept {
			b.assign(via.syntax, local(b.keptError(objectOf(via.Operands[0]), err.Type()), nil), err)
		} else if len(via.Results) > 0 {
			b.assign(via.syntax, local(via.Results[len(via.Results)-1], nil), err)
		}
		if done != nil {
			b.jump(done)
		}
	})
}

func paramTypes(fn types.Type) []types.Type {
	if sig, ok := gotype.Core(fn).(*types.Signature); ok && sig.Params() != nil {
		return gotype.All(sig.Params())
	}
	return nil
}

// pull follows iter.Pull with a call of its iterator. To a call of the func that
// it returns, pull gives as results what that has yielded.
func (b *builder) pull(call *Call, e *ast.CallExpr, results []Value) {
	if call.Callee != nil && b.Pkg.Library.Passage(call.Callee) == callgraph.Pulls && gotype.IsFunc(call.Args[0].Type()) {
		firsts, seconds := b.collect(e, e.Args[0], call.Args[0])
		if b.pulled == nil {
			b.pulled = map[*Call][]Value{}
		}
		b.pulled[call] = []Value{firsts, seconds}
	}
	if from, i := Result(call.Func); b.pulled[from] != nil && i == 0 {
		for i, v := range results[:len(results)-1] {
			results[i] = b.save(e, &Element{expr: expr{v.Type(), e}, X: b.pulled[from][i]})
		}
	}
}

// collect calls the iterator x for a range statement or a library, and returns slices of the
// first and second values that it yields. An iterator whose code is out of
// sight is returned for both, as if it were a collection.
func (b *builder) collect(s ast.Node, x ast.Expr, iterator Value) (firsts, seconds Value) {
	call := &Call{Func: iterator, Targets: b.Targets(iterator)}
	yieldType := paramTypes(iterator.Type())[0]
	sig, ok := gotype.Core(yieldType).(*types.Signature)
	if !ok || len(call.List) == 0 || call.Param != nil || call.List[0].Func == nil && !b.Pkg.Reads(call.List[0].Obj) {
		call.Args = []Value{unknown(yieldType)}
		b.resolve(call)
		b.run(call, x)
		return iterator, iterator
	}
	yield := b.Source.Synthesize(s, sig)
	lists := []Value{iterator, iterator}
	for i, t := range paramTypes(sig) {
		list := types.NewVar(s.Pos(), b.Pkg.Types, "yielded", types.NewSlice(t))
		list.SetKind(types.LocalVar)
		yield.Operands = append(yield.Operands, types.NewParam(s.Pos(), b.Pkg.Types, "", t))
		yield.Captured = append(yield.Captured, list)
		b.declare(s, b.variable(list), zero(list.Type()))
		lists[i] = local(b.variable(list), nil)
	}
	collector := newBuilder(b.Pkg, b.decl, yield)
	for i, param := range collector.Operands[:len(yield.Operands)] {
		item := &Composite{expr: expr{typ: lists[i].Type()}, Entries: []Entry{{Value: local(param, nil)}}}
		collector.assign(s, lists[i], op(Append, lists[i].Type(), nil, lists[i], item))
	}
	collector.emit(&Return{Results: []Value{unknown(boolType)}}, s)

	call.Args = []Value{&FuncValue{expr: expr{typ: yieldType}, Literal: yield}}
	b.resolve(call)
	b.run(call, x)
	return lists[0], lists[1]
}
