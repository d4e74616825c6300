package summary

// Escapes reports whether a declared function is used as a value, so that
// [Func.Callers] may not be all that call it.
func (f *Func) Escapes() bool { return f.pkg.escapes[f.Obj] }
