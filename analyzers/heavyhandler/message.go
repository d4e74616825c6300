package heavyhandler

import (
	"fmt"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
)

func message(kind kube.CallbackKind, subject string, cause blocking.Cause) string {
	way := ""
	if len(cause.Chain) > 0 {
		way = " (" + strings.Join(cause.Chain, " → ") + ")"
	}
	return fmt.Sprintf("%s %s%s, so %s; %s", subject, cause.Work, way, consequence(cause.Work), remedy(kind, cause.Work))
}

// subject names a callback. The name of a literal is empty.
func subject(kind kube.CallbackKind, name string) string {
	if name == "" {
		return "the " + kind.String()
	}
	return kind.String() + " " + name
}

func consequence(work kube.Work) string {
	switch work {
	case kube.Sleep, kube.Polling:
		return "later events wait"
	case kube.Retrying:
		return "later events wait and the work is lost if the tries run out"
	case kube.ChannelSend:
		return "later events wait whenever the receiver does"
	case kube.CacheList, kube.Conversion:
		return "every event pays for that and an error loses the event"
	}
	return "later events wait and a failure is never retried"
}

func remedy(kind kube.CallbackKind, work kube.Work) string {
	switch {
	case kind == kube.Filter:
		return "decide from the object or a cache, and leave the rest to the worker"
	case kind == kube.Predicate:
		return "decide from the object or a cache, and leave the rest to Reconcile"
	case kind == kube.MapFunc && work == kube.APIRead:
		return "read from the manager's cache instead"
	case kind == kube.MapFunc:
		return "return the requests and do the work in Reconcile"
	case kind == kube.EventHandler:
		return "enqueue a request and do the work in Reconcile"
	case work == kube.Sleep:
		return "enqueue a key with a delay instead"
	}
	return "enqueue a key and do the work in a worker"
}
