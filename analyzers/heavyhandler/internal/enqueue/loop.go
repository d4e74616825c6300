package enqueue

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctrlvet/ctrlvet/analyzers/internal/kube"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/model/blocking"
	"github.com/ctrlvet/ctrlvet/analyzers/internal/program/callgraph"
)

const loop = `const $max = 15 // about three minutes of backoff
go func() {
<-$done
$queue.ShutDown()
}()
for {
$item, $shutdown := $queue.Get()
if $shutdown {
return
}
$err := $handle($argument)
$logif $err != nil && $unless$queue.NumRequeues($item) < $max {
$queue.AddRateLimited($item)
} else {
$queue.Forget($item)
}
$queue.Done($item)
}`

func (w *writer) addLoop(it *item, handle string, logged bool) string {
	err, stop := w.local("err", "workErr"), w.local("stop", "done", "stopWorker")
	done, param, until := stop, stop+" <-chan struct{}", stop+" is closed"
	if w.context != nil {
		stop = w.context.Name()
		done, param, until = stop+".Done()", stop+" "+w.lib("context", "Context"), stop+" is done"
	}
	argument, log, unless := it.name, "", ""
	switch {
	case w.batch != nil:
		argument = ""
	case !it.typed && it.typ != "any" && it.typ != "interface{}":
		argument += ".(" + it.typ + ")"
	}
	if !logged {
		log = fmt.Sprintf("%s(%s)\n", w.lib(runtimePath, "HandleError"), err)
	}
	var finals []string
	for _, f := range w.functions() {
		finals = append(finals, w.finalErrors(f)...)
	}
	for _, final := range sortedSet(finals) {
		unless += fmt.Sprintf("!%s(%s) && ", w.lib(errorsPath, final), err)
	}
	body := strings.NewReplacer(
		"$max", w.local("maxRetries", "retryLimit"), "$done", done, "$queue", on(w.self, w.queue), "$item", it.name,
		"$shutdown", w.local("shutdown", "closed"), "$err", err, "$handle", handle, "$argument", w.withContext(argument), "$log", log, "$unless", unless,
	).Replace(loop)
	name := w.member("run" + w.kind + "Worker")
	w.declare(w.self, name, "works through "+w.queue+" until "+until+", and retries what fails.", "("+param+")", body)
	return name
}

// finalErrors returns the tests for the errors that say f's work is already
// done. Repeating such a delete could only hit a new object of the same name.
func (w *writer) finalErrors(f *callgraph.Func) []string {
	tests, known := w.final[f]
	if known {
		return tests
	}
	for _, site := range w.work.Sites(f) {
		if helper := w.voidTarget(site.Call); slices.Contains(w.helpers, helper) {
			tests = append(tests, w.finalErrors(helper)...)
		} else if test := w.finalError(site); test != "" {
			tests = append(tests, test)
		}
	}
	w.final[f] = sortedSet(tests)
	return w.final[f]
}

func (w *writer) finalError(site blocking.Site) string {
	if site.Call == nil {
		return ""
	}
	if !kube.Lookup(site.Call.Callee).IsRequest() && w.deleted != nil && site.Call.In == w.deleted.fn && site.Work <= kube.APIRead {
		return "IsNotFound"
	}
	return w.doneError(site.Call)
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
