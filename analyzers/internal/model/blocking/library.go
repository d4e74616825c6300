package blocking

import (
	"go/types"
	"slices"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// listed returns the work that the settings or the library table give to callee.
func (r *Result) listed(callee types.Object) kube.Work {
	fn, _ := callee.(*types.Func)
	among := func(names []string) bool {
		return fn != nil && len(names) > 0 && slices.Contains(names, fn.Origin().FullName())
	}
	switch {
	case among(r.pkg.Settings.BlockingCalls):
		return kube.Configured
	case among(r.pkg.Settings.RetryWrappers):
		return kube.Retrying
	}
	return kube.Lookup(callee).Work
}

// presumed returns the work of a target by its name or, if its code is not read, by its signature.
func (r *Result) presumed(t callgraph.Target, read bool) kube.Work {
	switch kind := r.listed(t.Obj); {
	case kind == kube.Configured || kind != 0 && kube.Lookup(t.Obj).WorkIf.Presumed():
		return kind
	case kind == 0 && !read && t.Obj != nil:
		return kube.RemoteWork(t.Obj)
	}
	return 0
}

// counted returns work of one kind, if the settings ask for that kind.
func (r *Result) counted(kind kube.Work, callee string) Summary {
	if !kind.Blocks() && !r.pkg.Settings.Strict[rule] {
		return Summary{}
	}
	return does(kind, callee)
}

// meets reports whether a call's operands meet the condition for its work.
func (s *scan) meets(c kube.Condition, operands []ir.Value) bool {
	var kinds []types.Type
	for _, v := range operands {
		kinds = append(kinds, v.Type())
	}
	return c.Holds(kinds, func(i int) bool {
		// A file that nobody in sight opens may well be os.Stdout.
		from := s.f.Origins(operands[i])
		console := slices.ContainsFunc(from.Foreign, func(v types.Object) bool { return kube.Lookup(v).Logs() })
		return !console && (len(from.Exprs) > 0 || s.pkg.Settings.Strict[rule])
	})
}
