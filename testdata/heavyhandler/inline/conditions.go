package inline

import (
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
	save()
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
	for range time.Tick(time.Second) { // want `polls`
		check()
	}
}

var conditional = []cache.ResourceEventHandlerFuncs{
	{AddFunc: func(any) { flush(false) }},
	{AddFunc: func(any) { flush(true) }},           // want `does file I/O`
	{AddFunc: func(obj any) { flush(obj == nil) }}, // want `does file I/O`
	{AddFunc: dumpsIfSwitchedOn},
	{AddFunc: drainsTimer},
	{AddFunc: func(any) { <-debounce.C }}, // want `sleeps`
	{AddFunc: waitsForTicks},
}
