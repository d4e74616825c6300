// Package crowded has one finding more than a run looks at.
package crowded

import (
	"time"

	"k8s.io/client-go/tools/cache"
)

var handlers = []cache.ResourceEventHandlerFuncs{
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
	{AddFunc: func(any) { time.Sleep(time.Second) }}, // want `sleeps`
}
