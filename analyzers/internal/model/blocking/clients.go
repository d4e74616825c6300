package blocking

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/analysis"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/gotype"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// read returns the work of a Get or a List by controller-runtime's client.
func (s *scan) read(call *ir.Call, request kube.Request) Summary {
	from, name := s.f.Origins(call.Operands[0]), Name(call.Callee, s.pkg.Types)
	object := len(call.Operands) - call.Callee.(*types.Func).Signature().Params().Len() + request.Object
	if request.Object >= 0 && kube.IsUnstructured(call.Operands[object].Type()) && s.Reader(from) == kube.ManagerClient && !s.cachesUnstructured() {
		return does(kube.APIRead, name)
	}
	all := s.readFrom(from, Action{Method: name, Reads: true})
	if len(all.Works) == 0 && request.Verb == kube.List {
		all.add(s.counted(kube.CacheList, name))
	}
	return all
}

func (s *scan) readFrom(from callgraph.Origins, action Action) Summary {
	if use, ok := s.leave(from.Param, action); ok {
		return use
	}
	if embedded := kube.EmbeddedReader(from.Type); embedded != nil {
		from = s.pkg.OriginsIn(embedded)
	}
	if s.Reader(from) == kube.APIReader {
		return does(kube.APIRead, action.Method)
	}
	if len(from.Exprs) == 1 {
		if inner, ok := s.wrapped(from.Exprs[0]); ok {
			from = inner
		}
	}
	return s.inputUses(from, action)
}

// Reader returns the kind of client that all the origins in sight are, or zero.
func (r *Result) Reader(from callgraph.Origins) kube.ReaderSource {
	kinds, seen := map[kube.ReaderSource]bool{}, map[ast.Expr]bool{}
	for todo := []callgraph.Origins{from}; len(todo) > 0; todo = todo[1:] {
		if len(todo[0].Exprs) == 0 || len(todo[0].Foreign) > 0 {
			return 0
		}
		for _, e := range todo[0].Exprs {
			if inner, ok := r.wrapped(e); !ok {
				kinds[r.made(e)] = true
			} else if !seen[e] {
				seen[e], todo = true, append(todo, inner)
			}
		}
	}
	for kind := range kinds {
		if len(kinds) == 1 {
			return kind
		}
	}
	return 0
}

// wrapped returns the client that e reads through, if e is a library's wrapper
// or a struct that embeds a client.
func (r *Result) wrapped(e ast.Expr) (callgraph.Origins, bool) {
	if call := r.callAt(e); call != nil && kube.Lookup(call.Callee).Reader == kube.WrappedClient {
		return r.pkg.OriginsOf(call.Expr.Args[0], 0), true
	}
	if embedded := kube.EmbeddedReader(gotype.First(r.pkg.Info.TypeOf(e))); embedded != nil {
		return r.pkg.OriginsIn(embedded), true
	}
	return callgraph.Origins{}, false
}

// made returns the kind of client that e makes, or zero.
func (r *Result) made(e ast.Expr) kube.ReaderSource {
	call := r.callAt(e)
	if call == nil {
		return 0
	}
	kind := cmp.Or(r.clients[call.Callee], kube.Lookup(call.Callee).Reader)
	if kube.Lookup(call.Callee).Reader == kube.NewClient && kube.LacksCache(call.Expr.Args[len(call.Expr.Args)-1]) {
		return kube.APIReader
	}
	return kind
}

func (r *Result) callAt(e ast.Expr) *callgraph.Call {
	call, _ := e.(*ast.CallExpr)
	return r.pkg.CallAt(call)
}

// setsUnstructured reports whether the package tells a client to cache unstructured objects too.
func (r *Result) setsUnstructured() bool {
	for _, obj := range r.pkg.Info.Uses {
		if kube.IsCacheUnstructuredOption(obj) {
			return true
		}
	}
	return false
}

// makesClient is the fact that a function returns one kind of controller-runtime client.
type makesClient struct{ Kind kube.ReaderSource }

func (*makesClient) AFact()           {}
func (m *makesClient) String() string { return fmt.Sprint("makes client ", m.Kind) }

// shareClients reads and exports those facts.
func (r *Result) shareClients(pass *analysis.Pass) {
	r.clients = map[types.Object]kube.ReaderSource{}
	for _, f := range pass.AllObjectFacts() {
		if fact, ok := f.Fact.(*makesClient); ok {
			r.clients[f.Object] = fact.Kind
		}
	}
	for _, f := range r.pkg.Funcs {
		if f.Obj == nil || !f.Obj.Exported() || f.Test || f.Sig.Results().Len() == 0 || !types.IsInterface(f.Sig.Results().At(0).Type()) {
			continue
		}
		if from := r.pkg.ReturnedBy(f, 0); !from.Open && r.Reader(from) != 0 {
			pass.ExportObjectFact(f.Obj, &makesClient{r.Reader(from)})
		}
	}
}
