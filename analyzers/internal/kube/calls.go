package kube

import "github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"

// The ways in which the rows say that operand f is called, and with what.

func once(f int) []callgraph.Callback {
	return []callgraph.Callback{{Func: f, When: callgraph.Once}}
}

func repeatedly(f int, args ...callgraph.Argument) []callgraph.Callback {
	return []callgraph.Callback{{Func: f, Args: args, When: callgraph.Repeatedly}}
}

// untilError stops at f's first error, and returns it.
func untilError(f int, args ...callgraph.Argument) []callgraph.Callback {
	return []callgraph.Callback{{Func: f, Args: args, When: callgraph.Repeatedly, Error: callgraph.Returned}}
}

func later(f int) []callgraph.Callback {
	return []callgraph.Callback{{Func: f, When: callgraph.Later}}
}

func joined(f int, args ...callgraph.Argument) []callgraph.Callback {
	return []callgraph.Callback{{Func: f, Args: args, When: callgraph.Joined}}
}

// inParallel waits for the goroutines that call f. So f holds up the caller,
// which yet cannot recover its panic.
func inParallel(f int) []callgraph.Callback { return append(repeatedly(f), later(f)...) }

func whole(operand int) callgraph.Argument {
	return callgraph.Argument{Operand: operand, Part: callgraph.Whole}
}

func elementOf(operand int) callgraph.Argument {
	return callgraph.Argument{Operand: operand, Part: callgraph.Element}
}

var keyOfFirst = callgraph.Argument{Operand: 0, Part: callgraph.Key}
