package callgraph

import "fmt"

// A refusal says why a function cannot be analysed.
type refusal struct{ error }

// A crash is a panic that already names its function.
type crash struct{ error }

// GiveUp ends the analysis of the package, for a reason that follows f's name in a sentence.
func (f *Func) GiveUp(reason string) {
	panic(refusal{fmt.Errorf("%s: %s %s", f.pkg.pass.Fset.Position(f.Cursor.Node().Pos()), f.Name, reason)})
}

// Catch turns [Func.GiveUp] into the error of the analyzer that defers it.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case refusal:
		*err = cause.error
	default:
		panic(cause)
	}
}

// Do runs an analysis of f. If that panics, the panic goes on with f's name.
func (f *Func) Do(analyse func()) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal, crash:
			panic(cause)
		default:
			panic(crash{fmt.Errorf("in %s.%s: %v", f.pkg.Types.Path(), f.Name, cause)})
		}
	}()
	analyse()
}
