// Package repeats has one finding for each call that must go, however many ways lead to it.
package repeats

import (
	"net/http"
	"os"
	"time"

	"k8s.io/client-go/tools/cache"
)

func twoCalls(any) {
	_ = os.Remove("state")                // want `file I/O \(.os.Remove.\)`
	_, _ = http.Get("http://example.com") // want `HTTP request \(.http.Get.\)`
}

func syncAll() {
	_ = os.Remove("state")
	_ = os.Remove("index")
	time.Sleep(time.Second)
}

func oneCallWithMuchBehindIt(any) {
	syncAll() // want `\(.syncAll → os.Remove.\), so`
}

func pausesBetweenTries(any) {
	for os.Remove("state") != nil { // want `pausesBetweenTries. does file I/O`
		time.Sleep(time.Second)
	}
}

func forwards(_, obj any) { added(obj) }

func added(any) {
	_ = os.Remove("state") // want "^add handler `added` does file I/O ..os.Remove.., as does update handler `forwards`, so"
}

func reload() { _, _ = os.ReadFile("state") }

var shareHelper = cache.ResourceEventHandlerFuncs{
	AddFunc:    func(any) { reload() }, // want `\(.reload → os.ReadFile.\), as do the update handler and the delete handler, so`
	UpdateFunc: func(_, _ any) { reload() },
	DeleteFunc: func(any) { reload() },
}

func announce() {
	_ = os.WriteFile("/run/last", nil, 0o600) //ctrlvet:ignore heavyhandler this file is in memory
	_ = os.Remove("/mnt/archive/last")
}

func commentInHelperHidesNoOtherWork(any) {
	defer announce() // want `\(.announce → os.Remove.\)`
}

func purge() { _ = os.Remove("state") }

var commentOnOneHandlerHidesNoOther = cache.ResourceEventHandlerFuncs{
	AddFunc:    func(any) { purge() }, //ctrlvet:ignore heavyhandler there is one such object
	DeleteFunc: func(any) { purge() }, // want `^the delete handler does file I/O \(.purge → os.Remove.\), so`
}

var others = []cache.ResourceEventHandlerFuncs{
	{AddFunc: twoCalls},
	{AddFunc: pausesBetweenTries},
	{AddFunc: oneCallWithMuchBehindIt},
	{AddFunc: added, UpdateFunc: forwards},
	{AddFunc: commentInHelperHidesNoOtherWork},
}
