package callback

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/access"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

// findRoots lists the functions that are roots by their signature or by what they do.
func (s *search) findRoots() {
	var workers []*callgraph.Func
	for _, f := range s.pkg.Funcs {
		if !written(f) {
			continue
		}
		if kind := declaredRoot(f); kind != 0 {
			s.root(f, kind)
		}
		if slices.ContainsFunc(f.Calls, s.takes) {
			workers = append(workers, f)
		}
	}
	s.findWorkers(workers)
	for cur := range s.pkg.Root.Preorder((*ast.RangeStmt)(nil), (*ast.UnaryExpr)(nil)) {
		var channel ast.Expr
		switch n := cur.Node().(type) {
		case *ast.RangeStmt:
			channel = n.X
		case *ast.UnaryExpr:
			if n.Op != token.ARROW {
				continue
			}
			channel = n.X
		}
		if t := s.pkg.Info.TypeOf(channel); t != nil && kube.IsWatchChannel(t) {
			for loop := range cur.Enclosing((*ast.RangeStmt)(nil), (*ast.ForStmt)(nil)) {
				if f := s.pkg.Enclosing(loop); written(f) {
					s.root(f, kube.RootWatchLoop)
				}
				break
			}
		}
	}
}

func (s *search) root(f *callgraph.Func, kind kube.RootKind) {
	s.found(callgraph.Target{Func: f, Obj: objectOf(f)}, false, demand{role: role{Root: kind}, site: f.Cursor})
}

// objectOf avoids a non-nil interface that holds a nil function.
func objectOf(f *callgraph.Func) types.Object {
	if f.Obj == nil {
		return nil
	}
	return f.Obj
}

func declaredRoot(f *callgraph.Func) kube.RootKind {
	if f.Obj != nil {
		if kind := kube.MethodRoot(f.Obj); kind != 0 {
			return kind
		}
	}
	return kube.SignatureRoot(f.Sig)
}

// findWorkers marks the functions that take from a queue, and the callers of
// those that only hand the item up.
func (s *search) findWorkers(workers []*callgraph.Func) {
	seen := map[*callgraph.Func]bool{}
	for ; len(workers) > 0; workers = workers[1:] {
		f := workers[0]
		if seen[f] || !written(f) {
			continue
		}
		seen[f] = true
		s.root(f, kube.RootWorker)
		if f.Obj == nil || !s.returnsItem(f) {
			continue
		}
		if f.Obj.Exported() {
			s.fact(f.Obj).Takes = true
		}
		s.imported[f.Obj] = &use{Takes: true}
		for _, call := range f.Callers {
			workers = append(workers, call.In)
		}
	}
}

func (s *search) takes(call *callgraph.Call) bool {
	fn, ok := call.Callee.(*types.Func)
	if !ok {
		return false
	}
	if fact := s.imported[fn.Origin()]; fact != nil {
		return fact.Takes
	}
	return kube.Lookup(fn).Queue == kube.Dequeues
}

func (s *search) returnsItem(f *callgraph.Func) bool {
	for _, call := range f.Calls {
		if !s.takes(call) {
			continue
		}
		if call.Cursor.ParentEdgeKind() == edge.ReturnStmt_Results {
			return true
		}
		assign, ok := call.Cursor.Parent().Node().(*ast.AssignStmt)
		if !ok {
			continue
		}
		item, _ := access.Of(s.pkg.Info, assign.Lhs[0])
		for _, ret := range f.Returns {
			if len(ret.Results) > 0 {
				if result, ok := access.Of(s.pkg.Info, ret.Results[0]); ok && result == item {
					return true
				}
			}
		}
	}
	return false
}

// noteRecovery looks for RecoverPanic: ptr.To(false), in any spelling.
func (s *search) noteRecovery(literal *ast.CompositeLit) {
	for _, elt := range literal.Elts {
		pair, ok := elt.(*ast.KeyValueExpr)
		if !ok {
			return
		}
		key, _ := pair.Key.(*ast.Ident)
		if field, ok := s.pkg.Info.Uses[key].(*types.Var); ok && kube.IsRecoverPanicOption(field) {
			value := pair.Value
			if call, ok := value.(*ast.CallExpr); ok && len(call.Args) == 1 {
				value = call.Args[0]
			}
			s.recovers = s.recovers && s.pkg.Info.Types[value].Value != constant.MakeBool(false)
		}
	}
}
