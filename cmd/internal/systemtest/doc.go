// Package systemtest tests ctrlvet from the outside, as its users run it.
//
// Loading the Kubernetes libraries takes seconds and analysing a package takes
// milliseconds, so each test puts all its variants into one module.
//
// The tests behind the e2e build tag need other programs; "make e2e" runs them.
package systemtest
