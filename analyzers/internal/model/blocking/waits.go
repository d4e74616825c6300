package blocking

import (
	"go/ast"
	"go/constant"
	"math"
	"slices"
	"time"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/chain"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/ir"
)

// A Wait is a sleep or a poll that is known to be long.
type Wait struct {
	Work
	// Length is that of a sleep, or the limit of a poll.
	Length time.Duration
	// Once says that it is a sleep in no loop, and so no pause between tries.
	Once bool
}

// Endless is the length of a poll that has no limit.
const Endless time.Duration = math.MaxInt64

// A sleep always lasts its length. A poll seldom does, and one with a short
// limit waits for something quick, such as a cache.
const (
	longSleep = time.Second
	shortPoll = time.Minute
)

// Place returns where the wait happens.
func (w Wait) Place() chain.Place { return w.Chain[len(w.Chain)-1].Place }

// Waits returns the long waits of f, whatever its operands.
func (r *Result) Waits(f *callgraph.Func) []Wait { return r.summaries.Func(f).Waits }

// timed adds to the summary of a library's call the wait that it is, if that is long.
// A sleep for no time only yields.
func (s *scan) timed(work Summary, call *ir.Call) Summary {
	if len(call.Args) == 1 && kube.IsDuration(call.Args[0].Type()) && len(work.Works) == 1 && work.Works[0].Kind == kube.Sleep {
		if c := s.f.Constant(call.Args[0]); c != nil && constant.Sign(c) <= 0 {
			return Summary{}
		}
	}
	for _, w := range work.Works {
		if w.Kind != kube.Sleep && w.Kind != kube.Polling {
			continue
		}
		if length := s.length(call); w.Kind == kube.Sleep && length >= longSleep || length > shortPoll {
			work.Waits = []Wait{{w, length, w.Kind == kube.Sleep && call.Block().Loop == nil}}
		}
	}
	return work
}

// length returns how long a sleep, a timer or a poll may last, or 0 if that is not known.
func (s *scan) length(call *ir.Call) time.Duration {
	entry := kube.Lookup(call.Callee)
	durations := slices.DeleteFunc(slices.Clone(call.Args), func(v ir.Value) bool { return !kube.IsDuration(v.Type()) })
	switch {
	case entry.Retry.Kind != kube.Poll && len(durations) == 1:
		return s.shortest(s.f.Origins(durations[0]), s.constant)
	case entry.Retry.Kind != kube.Poll:
		return 0
	case len(durations) == 2: // the interval and the timeout
		return s.shortest(s.f.Origins(durations[1]), s.constant)
	case entry.Retry.Bounded:
		return 0
	case len(entry.Retry.Limits) == 0:
		return Endless
	}
	limit := call.Args[entry.Retry.Limits[0]]
	if !kube.IsContext(limit.Type()) {
		return 0
	}
	if from := s.f.Origins(limit); len(from.Exprs) > 0 {
		return s.shortest(from, s.timeout)
	}
	return Endless
}

// shortest returns the least length that the origins have, or 0 if there is none.
func (s *scan) shortest(from callgraph.Origins, length func(ast.Expr) time.Duration) time.Duration {
	if len(from.Exprs) == 0 || len(from.Foreign) > 0 {
		return 0
	}
	least := Endless
	for _, e := range from.Exprs {
		least = min(least, length(e))
	}
	return least
}

func (s *scan) constant(e ast.Expr) time.Duration {
	if c := s.pkg.Info.Types[e].Value; c != nil && constant.ToInt(c).Kind() == constant.Int {
		n, _ := constant.Int64Val(constant.ToInt(c))
		return time.Duration(n)
	}
	return 0
}

// timeout returns how long the context that e makes lasts.
func (s *scan) timeout(e ast.Expr) time.Duration {
	call := s.callAt(e)
	if call == nil {
		return 0
	}
	switch kube.Lookup(call.Callee).Lifetime {
	case kube.NeverEnds:
		return Endless
	case kube.HasDeadline:
		return s.shortest(s.pkg.OriginsOf(call.Expr.Args[1], 0), s.constant)
	}
	return 0
}
