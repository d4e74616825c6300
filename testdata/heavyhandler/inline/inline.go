// Package inline tells work that the handler waits for from work that it hands on.
package inline

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// save is for the handlers that do not wait for it.
func save() { _ = os.WriteFile("state", nil, 0o600) }

func locked(mu *sync.Mutex, f func()) {
	mu.Lock()
	defer mu.Unlock()
	f()
}

func lockedTwice(work func()) { locked(new(sync.Mutex), func() { work() }) }

func later(f func()) { go f() }

func each[T any](items []T, visit func(T)) {
	for _, item := range items {
		visit(item)
	}
}

func ping(n int) {
	if n > 0 {
		pong(n - 1)
	}
}

func pong(n int) {
	ping(n)
	_ = os.Remove("state")
}

func waitsForGroup(any) {
	var wg sync.WaitGroup
	wg.Go(func() { _ = os.Remove("state") }) // want `waitsForGroup. does file I/O`
	wg.Wait()
}

func waitsForErrGroup(any) {
	g, _ := errgroup.WithContext(context.Background())
	g.Go(func() error { return os.Remove("state") }) // want `waitsForErrGroup. does file I/O`
	_ = g.Wait()
}

func waitsForGoStatement(any) {
	var wg sync.WaitGroup
	wg.Add(1)
	go func() {
		defer wg.Done()
		_ = os.Remove("state") // want `waitsForGoStatement. does file I/O`
	}()
	wg.Wait()
}

func waitsForChannel(any) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = os.Remove("state") // want `waitsForChannel. does file I/O`
	}()
	select {
	case <-done:
	case <-time.After(time.Minute):
	}
}

func produce(results chan<- error) {
	defer close(results)
	results <- os.Remove("state")
}

func collectsResults(any) {
	results := make(chan error)
	go produce(results) // want `collectsResults. does file I/O \(.produce → os.Remove.\)`
	for range results {
	}
}

func serve(started chan struct{}) {
	close(started)
	save()
}

func waitsForStartOfFunction(any) {
	started := make(chan struct{})
	go serve(started)
	<-started
}

func waitsForStartOfLiteral(any) {
	started := make(chan struct{})
	go func() {
		close(started)
		save()
	}()
	select {
	case <-started:
	case <-time.After(time.Second):
	}
}

func waitsForStartOrFailure(any) {
	started, failed := make(chan struct{}), make(chan error)
	go func() {
		close(started)
		failed <- os.Remove("state")
	}()
	select {
	case <-failed:
	case <-started:
	}
}

func restartsWorker(any) {
	running.Wait()
	running.Go(save)
}

func removed(yield func(error) bool) { yield(os.Remove("state")) }

func rangesOverFunc(any) {
	for range removed { // want `\(.removed → os.Remove.\)`
	}
}

func callsLocal(any) {
	flush := func() { _ = os.Remove("state") }
	flush() // want `\(.flush → os.Remove.\)`
}

func hasItsOwnOnce(any) {
	var once sync.Once
	once.Do(func() { _ = os.Remove("state") }) // want `hasItsOwnOnce. does file I/O`
}

func timed(next func()) func() { return func() { next() } }

func wrapsItself(any) {
	run := func() { _ = os.Remove("state") }
	run = timed(run)
	run() // want `run → next → os.Remove`
}

type journal struct{}

func (journal) Append() { _ = os.Remove("state") }

var (
	always  interface{ Append() } = journal{}
	unknown interface{ Write() }
	hook    = func() { _ = os.Remove("state") }
	once    sync.Once
	running sync.WaitGroup
	jobs    workqueue.TypedInterface[*func()]
)

var waits = []cache.ResourceEventHandlerFuncs{
	{AddFunc: waitsForGroup},
	{AddFunc: waitsForErrGroup},
	{AddFunc: waitsForGoStatement},
	{AddFunc: waitsForChannel},
	{AddFunc: collectsResults},
	{AddFunc: rangesOverFunc},
	{AddFunc: callsLocal},
	{AddFunc: hasItsOwnOnce},
	{AddFunc: wrapsItself},
	{AddFunc: func(any) { defer os.Remove("state") }},            // want `file I/O \(.os.Remove.\)`
	{AddFunc: func(any) { func() { _ = os.Remove("state") }() }}, // want `file I/O \(.os.Remove.\)`
	{AddFunc: func(any) { locked(new(sync.Mutex), func() { _ = os.Remove("state") }) }},         // want `\(.locked → f → os.Remove.\)`
	{AddFunc: func(any) { lockedTwice(func() { _ = os.Remove("state") }) }},                     // want `\(.lockedTwice → locked → f → work → os.Remove.\)`
	{AddFunc: func(any) { each([]string{"state"}, func(name string) { _ = os.Remove(name) }) }}, // want `\(.each → visit → os.Remove.\)`
	{AddFunc: func(any) {
		slices.ContainsFunc([]string{"state"}, func(name string) bool { return os.Remove(name) == nil }) // want `\(.func literal → os.Remove.\)`
	}},
	{AddFunc: func(any) { ping(2) }},         // want `\(.ping → pong → os.Remove.\)`
	{AddFunc: func(any) { always.Append() }}, // want `\(.journal.Append → os.Remove.\)`
	{AddFunc: func(any) { hook() }},          // want `\(.hook → os.Remove.\)`
}

var handsOn = []cache.ResourceEventHandlerFuncs{
	{AddFunc: restartsWorker},
	{AddFunc: waitsForStartOrFailure},
	{AddFunc: waitsForStartOfFunction},
	{AddFunc: waitsForStartOfLiteral},
	{AddFunc: func(any) { go save() }},
	{AddFunc: func(any) { go func() { save() }() }},
	{AddFunc: func(any) { running.Go(save) }},
	{AddFunc: func(any) { later(save) }},
	{AddFunc: func(any) { locked(new(sync.Mutex), func() {}) }},
	{AddFunc: func(any) { time.AfterFunc(time.Second, save) }},
	{AddFunc: func(any) { once.Do(save) }},
	{AddFunc: func(any) { job := func() { save() }; jobs.Add(&job) }},
	{AddFunc: func(any) { unknown.Write() }},
}
