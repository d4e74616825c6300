package inline

import (
	"os"
	"time"

	"k8s.io/client-go/tools/cache"
)

const dumpState = false

var debounce *time.Timer

func flush(now bool) {
	if !now {
		debounce.Reset(time.Second)
		return
	}
	_ = os.Remove("state")
}

type eventKind string

const (
	updated  eventKind = "updated"
	resynced eventKind = "resynced"
	deleted  eventKind = "deleted"
)

func record(kind eventKind) {
	if kind == updated && debounce == nil {
		kind = resynced
	}
	if kind != deleted {
		_ = os.Remove("state")
	}
}

func dumpsIfSwitchedOn(any) {
	if dumpState {
		save()
	}
}

func drainsTimer(any) {
	if !debounce.Stop() {
		<-debounce.C
	}
	debounce.Reset(time.Second)
}

func waitsForTicks(any) {
	for range time.Tick(time.Second) { // want `polls \(.<-time.Tick\(time.Second\).\)`
		check()
	}
}

var conditional = []cache.ResourceEventHandlerFuncs{
	{AddFunc: func(any) { flush(false) }},
	{AddFunc: func(any) { flush(true) }}, // want `\(.flush → os.Remove.\)`
	{AddFunc: func(any) { record(deleted) }},
	{AddFunc: func(any) { record(updated) }}, // want `\(.record → os.Remove.\)`
	{AddFunc: dumpsIfSwitchedOn},
	{AddFunc: drainsTimer},
	{AddFunc: func(any) { <-debounce.C }}, // want `sleeps \(.<-debounce.C.\)`
	{AddFunc: waitsForTicks},
}
