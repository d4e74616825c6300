// Package effects says what a statement may do, so that a fix can prove that it
// is safe to move, repeat or skip it.
//
// An [Effect] is a set of classes, with the places that are loaded and stored.
// Effects join by union. A function's summary is its classes and the parts of
// its operands that it stores to. Whatever cannot be proved is [Unknown]: code
// out of sight, a recursion, a goroutine, a channel. So a summary is final after
// one run, and what the model gives up only ever makes a fix unsafe.
//
// The order of statements plays no part in what a variable may point into. Two
// parameters are taken not to point into each other.
//
// The questions that fixes share:
//
//	What does this statement do?              [Package.Of]
//	What would a new return skip?             [Package.After], [Package.Skipped]
//	What may have run before this?            [Package.Leading], [Package.Before], [Package.PutOff]
//	Is a release pending?                     [Package.Pending]
//	Which code does this error reach?         [Follow]
//	Who uses this error, or branches on it?   [Package.Handling], [Package.Callers]
package effects
