// Package ir is the one lowering of Go. A function becomes blocks of seven
// kinds of [Instr] over ten kinds of [Value], each with its type and its syntax.
//
// Values are trees without effects. Whatever has an effect is an instruction
// that leaves its results in temporary variables:
//
//	if pod, err := c.get(name); err != nil {     t1, t2 = c.get(name)
//		return err                               pod = t1
//	}                                            err = t2
//	                                             if err == nil goto 2 else 1
//
// A model needs no case for these:
//
//   - Embedded fields, and the implied & and * of selectors and receivers, are spelled out.
//   - Variadic arguments are one slice, and x != y, x > y and the like are [Not], [Equal] and [Less].
//   - Switches, selects, && and || are branches. A branch on a constant is a jump.
//   - Deferred calls run before each [Return] that follows their [Defer].
//   - A library function that calls a func, as slices.ContainsFunc does, is followed by that call.
//   - A range over the user's iterator calls it with a func that collects what it yields,
//     and then ranges over that. So does iter.Pull.
//   - The variables that a literal captures are its last operands.
package ir
