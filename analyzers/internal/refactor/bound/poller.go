package bound

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"time"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/retry"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/edit"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/effects"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/refactor/stmt"
)

// endPoll limits a retry that a library runs. It reports false for any other.
func endPoll(b *edit.Builder, p *effects.Package, f retry.Bug) bool {
	entry, ok := f.Entry.Node().(*ast.CallExpr)
	if !ok || p.Call(f.Entry) == nil {
		return false
	}
	if p.Entry(entry).Retries() {
		addTimeout(b, p, f.Entry)
		return true
	}
	if f.Loop.Valid() {
		if loop, ok := f.Loop.Node().(*ast.CallExpr); !ok || !p.Entry(loop).Retries() {
			return false
		}
		// A timeout in the helper serves all its callers, and those that chose a context which outlives their own.
		if stmt.File(f.Loop) == stmt.File(f.Entry) {
			addTimeout(b, p, f.Loop)
			return true
		}
	}
	return passContext(b, p, f.Entry)
}

// addTimeout gives a poller a timeout after its interval.
func addTimeout(b *edit.Builder, p *effects.Package, c inspector.Cursor) {
	call := c.Node().(*ast.CallExpr)
	retrier := p.Entry(call).Retry
	isDuration := func(arg ast.Expr) bool { return kube.TypeName(p.Info.TypeOf(arg)) == "time.Duration" }
	i := slices.IndexFunc(call.Args, isDuration)
	timed, endless := kube.WithTimeout(p.CallAt(call).Callee)
	if i < 0 || retrier.Kind != kube.Poll || !endless && !isDuration(call.Args[i+1]) {
		b.Withhold(unknownPoll)
		return
	}
	timeout := fmt.Sprintf("%d*%s", 2*kube.DefaultTries, b.Text(call.Args[i]))
	if interval := p.Info.Types[call.Args[i]].Value; interval != nil && constant.Compare(interval, token.LSS, constant.MakeInt64(int64(10*time.Second))) {
		timeout = b.Member(c, kube.Minute)
	}
	if !endless { // its timeout is 0
		b.Replace(call.Args[i+1], timeout)
	} else {
		b.Replace(call.Fun, b.Member(c, timed))
		b.Insert(call.Args[i].End(), ", "+timeout)
	}
	if n := len(call.Args); endless && retrier.Func == n-2 { // its stop channel never closes
		b.Replace(edit.Range(call.Args[n-2].End(), call.Args[n-1].End()), "")
	}
	b.Unsafe(fmt.Sprintf(timesOut, timeout))
	checkCallers(b, p.Onward(c))
}

// passContext hands a callee that polls the function's own context, in place of
// one that never ends. So it does at the function's other calls of that callee.
func passContext(b *edit.Builder, p *effects.Package, c inspector.Cursor) bool {
	if endlessContext(p.Call(c)) == nil {
		return false
	}
	for _, call := range p.Enclosing(c).Calls {
		arg := endlessContext(p.Call(call.Cursor))
		if arg == nil || call.Callee != p.Call(c).Site.Callee {
			continue
		}
		own := ownContext(b, call)
		if own == "" {
			b.Withhold(noContext)
		}
		b.Replace(arg, own)
		b.Unsafe(fmt.Sprintf(cancelled, own))
	}
	return true
}

// endlessContext returns the argument of a call that is a context which never ends, or nil. The call may be nil.
func endlessContext(call *ir.Call) ast.Expr {
	for i := 0; call != nil && i < len(call.Args); i++ {
		if maker, _ := ir.Result(call.Args[i]); maker != nil && kube.Lookup(maker.Callee).Lifetime == kube.NeverEnds {
			return call.Args[i].Syntax()
		}
	}
	return nil
}

// ownContext returns the name of the context that the function around a call is given, or "".
func ownContext(b *edit.Builder, call *callgraph.Call) string {
	for fn := call.In; fn != nil; fn = fn.Parent {
		for _, param := range fn.Operands {
			if kube.IsContext(param.Type()) && b.Lookup(call.Cursor, param.Name()) == types.Object(param) {
				return param.Name()
			}
		}
	}
	return ""
}
