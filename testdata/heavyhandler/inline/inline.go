// Package inline tells work that the handler waits for from work that it hands on.
package inline

import (
	"os"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

func save() { _ = os.WriteFile("state", nil, 0o600) }

func locked(mu *sync.Mutex, f func()) {
	mu.Lock()
	defer mu.Unlock()
	f()
}

func lockedTwice(f func()) { locked(new(sync.Mutex), func() { f() }) }

func later(f func()) { go f() }

func each[T any](items []T, f func(T)) {
	for _, item := range items {
		f(item)
	}
}

func ping(n int) {
	if n > 0 {
		pong(n - 1)
	}
}

func pong(n int) {
	ping(n)
	save()
}

func waitsForGoroutines(any) {
	var wg sync.WaitGroup
	wg.Go(save) // want `does file I/O`
	wg.Wait()
}

func waitsForGoStatement(any) {
	var wg sync.WaitGroup
	wg.Add(1)
	go func() {
		defer wg.Done()
		save() // want `does file I/O`
	}()
	wg.Wait()
}

func waitsForChannel(any) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		save() // want `does file I/O`
	}()
	<-done
}

func collectsResults(any) {
	results := make(chan int)
	go func() {
		defer close(results)
		save() // want `does file I/O`
	}()
	for range results {
	}
}

func restartsWorker(any) {
	running.Wait()
	running.Go(save)
}

func saved(yield func(int) bool) {
	save()
	yield(1)
}

func rangesOverFunc(any) {
	for range saved { // want `does file I/O \(saved → save → os.WriteFile\)`
	}
}

func callsLocal(any) {
	flush := func() { save() }
	flush() // want `does file I/O \(flush → save → os.WriteFile\)`
}

type disk struct{}

func (disk) Put()   { save() }
func (disk) Store() { save() }

type memory struct{}

func (memory) Store() {}

var (
	always    interface{ Put() }     = disk{}
	sometimes []interface{ Store() } = []interface{ Store() }{disk{}, memory{}}
	unknown   interface{ Write() }
	hook      = save
	once      sync.Once
	running   sync.WaitGroup
	tasks     workqueue.TypedInterface[*func()]
)

var waits = []cache.ResourceEventHandlerFuncs{
	{AddFunc: waitsForGoroutines},
	{AddFunc: waitsForGoStatement},
	{AddFunc: waitsForChannel},
	{AddFunc: collectsResults},
	{AddFunc: rangesOverFunc},
	{AddFunc: callsLocal},
	{AddFunc: func(any) { defer save() }},                         // want `does file I/O`
	{AddFunc: func(any) { func() { save() }() }},                  // want `does file I/O \(save → os.WriteFile\)`
	{AddFunc: func(any) { locked(new(sync.Mutex), save) }},        // want `\(locked → save → os.WriteFile\)`
	{AddFunc: func(any) { lockedTwice(save) }},                    // want `\(lockedTwice → locked → save → os.WriteFile\)`
	{AddFunc: func(any) { each([]int{1}, func(int) { save() }) }}, // want `does file I/O`
	{AddFunc: func(any) { slices.ContainsFunc([]int{1}, func(int) bool { save(); return true }) }}, // want `does file I/O`
	{AddFunc: func(any) { ping(2) }},      // want `\(ping → pong → save → os.WriteFile\)`
	{AddFunc: func(any) { always.Put() }}, // want `\(disk.Put → save → os.WriteFile\)`
	{AddFunc: func(any) { hook() }},       // want `\(save → os.WriteFile\)`
}

var handsOn = []cache.ResourceEventHandlerFuncs{
	{AddFunc: restartsWorker},
	{AddFunc: func(any) { go save() }},
	{AddFunc: func(any) { go func() { save() }() }},
	{AddFunc: func(any) { running.Go(save) }},
	{AddFunc: func(any) { later(save) }},
	{AddFunc: func(any) { locked(new(sync.Mutex), func() {}) }},
	{AddFunc: func(any) { time.AfterFunc(time.Second, save) }},
	{AddFunc: func(any) { once.Do(save) }},
	{AddFunc: func(any) { task := func() { save() }; tasks.Add(&task) }},
	{AddFunc: func(any) { sometimes[0].Store() }},
	{AddFunc: func(any) { unknown.Write() }},
}
