//go:build unix

package work

import (
	"os"
	"syscall"
	"time"

	"k8s.io/client-go/tools/cache"
)

var signals = []cache.ResourceEventHandlerFuncs{
	{AddFunc: func(any) { time.Sleep(time.Second); _ = syscall.Kill(os.Getpid(), syscall.SIGTERM) }},
	{AddFunc: func(any) { time.Sleep(time.Second); _ = syscall.Kill(os.Getpid(), syscall.SIGHUP) }},   // want "sleeps"
	{AddFunc: func(any) { time.Sleep(time.Second); _ = syscall.Kill(os.Getppid(), syscall.SIGTERM) }}, // want "sleeps"
}
