// Package work has each kind of blocking work, beside its harmless neighbour.
package work

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/retry"
)

var (
	ctx        = context.Background()
	cs         kubernetes.Interface
	dyn        dynamic.Interface
	db         *sql.DB
	journal, _ = os.Create("journal")
	printer    = struct{ out, given *os.File }{out: os.Stdout}
	lister     cache.GenericLister
	mu         sync.Mutex
	events     chan any
)

type inventory interface {
	Fetch(ctx context.Context, id string) ([]byte, *http.Response, error)
}

var (
	remote inventory
	tables interface {
		Exec(query string, args ...any) (sql.Result, error)
	}
	known discovery.CachedDiscoveryInterface
)

var blocking = []cache.ResourceEventHandlerFuncs{
	{AddFunc: func(obj any) { fmt.Fprintln(journal, obj) }},                                                     // want `does file I/O \(.fmt.Fprintln.\)`
	{AddFunc: func(any) { _, _ = tables.Exec("DELETE FROM pods") }},                                             // want `queries a database \(.Exec.\)`
	{AddFunc: func(any) { _, _ = dyn.Resource(schema.GroupVersionResource{}).List(ctx, metav1.ListOptions{}) }}, // want `reads from the API server \(.ResourceInterface.List.\)`
	{AddFunc: func(any) { _, _ = cs.AppsV1().Deployments("a").GetScale(ctx, "b", metav1.GetOptions{}) }},        // want `reads from the API server \(.DeploymentInterface.GetScale.\)`
	{AddFunc: func(any) { _, _ = cs.Discovery().ServerVersion() }},                                              // want `reads from the API server \(.*ServerVersion.\)`
	{AddFunc: func(any) { cs.CoreV1().RESTClient().Post().Do(ctx) }},                                            // want `calls the API server \(.Request.Do.\)`
	{AddFunc: func(any) { _, _ = http.Get("http://example.com") }},                                              // want `makes an HTTP request \(.http.Get.\)`
	{AddFunc: func(any) { _, _, _ = remote.Fetch(ctx, "a") }},                                                   // want `makes an HTTP request \(.inventory.Fetch.\)`
	{AddFunc: func(any) { _, _ = net.LookupHost("example.com") }},                                               // want `makes a network call \(.net.LookupHost.\)`
	{AddFunc: func(any) { _, _ = db.ExecContext(ctx, "DELETE FROM pods") }},                                     // want `queries a database \(.DB.ExecContext.\)`
	{AddFunc: func(any) { _ = exec.Command("sync").Run() }},                                                     // want `runs a command \(.Cmd.Run.\)`
	{AddFunc: func(any) { _, _ = os.ReadFile("state") }},                                                        // want `does file I/O \(.os.ReadFile.\)`
	{AddFunc: func(any) { _, _ = journal.WriteString("added") }},                                                // want `does file I/O \(.File.WriteString.\)`
	{AddFunc: func(any) { time.Sleep(time.Second) }},                                                            // want `sleeps \(.time.Sleep.\), so later events wait; enqueue a key with a delay instead`
	{AddFunc: func(any) { <-time.After(time.Second) }},                                                          // want `sleeps \(.time.After.\)`
	{AddFunc: func(any) { pause() }},                                                                            // want `sleeps \(.pause → time.After.\)`
	{AddFunc: func(any) { _ = wait.PollUntilContextCancel(ctx, time.Second, true, nil) }},                       // want `polls \(.wait.PollUntilContextCancel.\)`
	{AddFunc: func(any) { cache.WaitForCacheSync(ctx.Done()) }},                                                 // want `polls \(.cache.WaitForCacheSync.\)`
	{AddFunc: func(any) { _ = retry.RetryOnConflict(retry.DefaultRetry, nil) }},                                 // want `runs a retry \(.retry.RetryOnConflict.\)`
}

var harmless = []cache.ResourceEventHandlerFuncs{
	{AddFunc: func(obj any) { fmt.Fprintln(os.Stdout, obj); fmt.Fprintln(new(strings.Builder), obj) }},
	{AddFunc: func(any) { _, _ = known.ServerGroups() }},
	{AddFunc: func(any) { _ = cs.CoreV1().Pods("a") }},
	{AddFunc: func(any) { _, _ = lister.List(labels.Everything()) }},
	{AddFunc: func(any) { _, _ = http.NewRequest(http.MethodGet, "http://example.com", nil) }},
	{AddFunc: func(any) { _ = exec.Command("sync") }},
	{AddFunc: func(any) { _ = os.Getenv("HOME") }},
	{AddFunc: func(any) { _, _ = os.Stat("state") }},
	{AddFunc: func(obj any) { fmt.Fprintln(printer.out, obj); _, _ = printer.given.WriteString("added") }},
	{AddFunc: func(any) { restart() }},
	{AddFunc: func(any) { countDown() }},
	{AddFunc: func(any) { interrupt() }},
	{AddFunc: func(any) { time.Sleep(0) }},
	{AddFunc: func(any) { loadOnce() }},
	{AddFunc: func(any) { _, _ = os.Stderr.WriteString("added") }},
	{AddFunc: func(obj any) { fmt.Println(obj); log.Print(obj) }},
	{AddFunc: func(any) { mu.Lock(); defer mu.Unlock() }},
	{AddFunc: func(obj any) { events <- obj }},
	{AddFunc: func(obj any) { offer(obj) }},
}

func restart() {
	log.Print("the configuration has changed")
	time.Sleep(time.Second)
	os.Exit(1)
}

func interrupt() {
	time.Sleep(time.Second)
	self, _ := os.FindProcess(os.Getpid())
	_ = self.Signal(os.Interrupt)
}

var loadOnce = sync.OnceFunc(func() { time.Sleep(time.Second) })

var exit = os.Exit

func countDown() {
	for range 3 {
		time.Sleep(time.Second)
	}
	exit(1)
}

func pause() {
	select {
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
}

func offer(obj any) {
	select {
	case events <- obj:
	case <-time.After(time.Millisecond):
	}
}
