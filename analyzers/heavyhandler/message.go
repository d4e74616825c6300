package heavyhandler

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/heavyhandler/internal/fix"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube/callback"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
)

// causes are stored in baselines, and never change.
var causes = map[kube.Work]string{
	kube.APIWrite: "api-write", kube.APIRead: "api-read", kube.APIRequest: "api-request",
	kube.HTTP: "http", kube.Network: "network", kube.SQL: "sql", kube.Exec: "exec", kube.FileIO: "file",
	kube.Sleep: "sleep", kube.Polling: "poll", kube.Retrying: "retry", kube.Configured: "blocking-call",
	kube.CacheList: "cache-list", kube.Conversion: "conversion", kube.ChannelSend: "send", kube.FileLookup: "file-lookup",
}

func cause(w blocking.Work) string { return strings.TrimSpace(causes[w.Kind] + " " + w.Callee) }

// routeMessage describes one of a bug's routes, and names the handlers of the first few others.
func routeMessage(r fix.Route, bug []fix.Route, pkg *types.Package) string {
	const most = 5
	own, others := subject(r.Handler, pkg), []string(nil)
	for _, other := range bug[:min(len(bug), most)] {
		if name := subject(other.Handler, pkg); name != own && !slices.Contains(others, name) {
			others = append(others, name)
		}
	}
	if len(bug) > most && len(others) > 0 {
		others = append(others, "more")
	}
	also := ""
	if n := len(others); n == 1 {
		also = ", as does " + others[0]
	} else if n > 1 {
		also = ", as do " + strings.Join(others[:n-1], ", ") + " and " + others[n-1]
	}
	return message(r.Handler.Kind, own, also, r.Work)
}

func message(kind kube.CallbackKind, subject, also string, w blocking.Work) string {
	return fmt.Sprintf("%s %s (%s)%s, so %s; %s", subject, w.Kind, w.Chain, also, consequence(w.Kind), remedy(kind, w.Kind))
}

// subject names a handler for a message about the package from.
func subject(c callback.Callback, from *types.Package) string {
	switch {
	case c.Func == nil:
		return fmt.Sprintf("%s `%s`", c.Kind, blocking.Name(c.Imported, from))
	case c.Func.Obj == nil:
		return "the " + c.Kind.String()
	}
	return fmt.Sprintf("%s `%s`", c.Kind, c.Func.Name)
}

// foreignHandler describes a handler of pkg to its importers.
func foreignHandler(c callback.Callback, pkg *types.Package) handler {
	switch {
	case c.Func == nil:
		return handler{c.Kind, subject(c, pkg)}
	case c.Func.Obj == nil:
		return handler{c.Kind, fmt.Sprintf("the %s in `%s.%s`", c.Kind, pkg.Name(), c.Func.Name)}
	}
	return handler{c.Kind, fmt.Sprintf("%s `%s.%s`", c.Kind, pkg.Name(), c.Func.Name)}
}

func consequence(work kube.Work) string {
	switch work {
	case kube.Sleep, kube.Polling:
		return "later events wait"
	case kube.Retrying:
		return "later events wait and the work is lost if the tries run out"
	case kube.ChannelSend:
		return "later events wait whenever the receiver does"
	case kube.CacheList, kube.Conversion, kube.FileLookup:
		return "every event pays for that and an error loses the event"
	}
	return "later events wait and a failure is never retried"
}

func remedy(kind kube.CallbackKind, work kube.Work) string {
	var move string
	switch kind {
	case kube.Filter:
		move = "decide from the object, and leave the rest to the worker"
	case kube.Predicate:
		move = "decide from the object, and leave the rest to Reconcile"
	case kube.MapFunc:
		move = "return the requests and do the work in Reconcile"
	case kube.EventHandler:
		move = "enqueue a request and do the work in Reconcile"
	default:
		if work == kube.Sleep {
			return "enqueue a key with a delay instead"
		}
		move = "enqueue a key and do the work in a worker"
	}
	if work == kube.APIRead {
		return "read from a cache, which needs list and watch permissions, or " + move
	}
	return move
}
