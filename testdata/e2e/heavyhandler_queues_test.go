//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"example.com/testdata/e2e/fixtures/heavyhandler/closing"
	"example.com/testdata/e2e/fixtures/heavyhandler/mixed"
	"example.com/testdata/e2e/fixtures/heavyhandler/seldom"
	"example.com/testdata/e2e/fixtures/heavyhandler/several"
	"example.com/testdata/e2e/harness"
)

// stall holds up the code under test's requests until release is called.
func (o *outage) stall() (release func()) {
	released := make(chan struct{})
	o.Intercept(func(*http.Request) *apierrors.StatusError {
		<-released
		return nil
	})
	return func() { close(released) }
}

func TestHeavyHandlerMergesWorkThatIgnoresTheObject(t *testing.T) {
	o := newOutage(t)
	var sweeps atomic.Int32
	release := make(chan struct{})
	o.Intercept(func(*http.Request) *apierrors.StatusError {
		sweeps.Add(1)
		<-release
		return nil
	})
	require.NoError(t, mixed.Sweep(t.Context(), o.Clientset, o.Namespace, o.informer))
	o.put("first", "text")
	o.await(func() bool { return sweeps.Load() == 1 })
	later := []string{"a", "b", "c", "d", "e"}
	for _, name := range later {
		o.put(name, "text")
	}

	close(release)
	o.await(func() bool { return sweeps.Load() > 1 })
	oneEach := func() bool { return int(sweeps.Load()) > len(later) }
	if harness.Fixed() {
		assert.Never(t, oneEach, 500*time.Millisecond, 50*time.Millisecond)
	} else {
		o.await(oneEach)
	}
}

func TestHeavyHandlerMergingQueueKeepsWorkThatCounts(t *testing.T) {
	o := newOutage(t)
	release := o.stall()
	var seen atomic.Bool
	require.NoError(t, mixed.KeepHistory(t.Context(), o.Clientset, o.informer, func() { seen.Store(true) }))
	texts := []string{"one", "two", "three"}
	o.put("notes", "")
	for _, text := range texts {
		o.put("notes", text)
	}
	o.put("notes", "")
	o.onlyWhenFixed(seen.Load)

	release()
	for _, text := range texts {
		o.await(o.mirrors(text, text))
	}
}

func TestHeavyHandlerSeldomWorkDelaysNoEventThatSkipsIt(t *testing.T) {
	o := newOutage(t)
	release := o.stall()
	var seen atomic.Bool
	require.NoError(t, seldom.Retire(t.Context(), o.Clientset, o.informer, func(string) { seen.Store(true) }))
	o.put("first", "old")
	o.put("second", "old")
	o.put("other", "text")
	o.onlyWhenFixed(seen.Load)

	release()
	o.await(o.mirrors("first", "old"))
	o.await(o.mirrors("second", "old"))
}

func TestHeavyHandlerEnqueuesOthersWhileOneIsChecked(t *testing.T) {
	o := newOutage(t)
	_, err := o.Direct.Clientset.CoreV1().Secrets(o.Namespace).Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "there"}}, metav1.CreateOptions{})
	require.NoError(t, err)
	release := o.stall()
	queue := workqueue.NewTyped[string]()
	defer queue.ShutDown()
	require.NoError(t, seldom.Admit(t.Context(), o.Clientset, o.informer, queue))
	o.put("refused", "missing")
	o.put("admitted", "there")
	o.put("plain", "")
	o.onlyWhenFixed(func() bool { return queue.Len() == 1 })

	release()
	o.await(func() bool { return queue.Len() == 2 })
	first, _ := queue.Get()
	second, _ := queue.Get()
	assert.ElementsMatch(t, []string{"admitted", "plain"}, []string{first, second})
}

func TestHeavyHandlerRetriesTheFirstOfTwoRequests(t *testing.T) {
	for name, start := range map[string]func(context.Context, typedcore.SecretInterface, cache.SharedInformer) error{
		"one task": several.RemoveBoth, "two tasks": several.RemoveInSteps,
	} {
		t.Run(name, func(t *testing.T) {
			o := newOutage(t)
			for _, name := range []string{unlucky, "second"} {
				_, err := o.Direct.Clientset.CoreV1().Secrets(o.Namespace).Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
				require.NoError(t, err)
			}
			gone := func(name string) func() bool {
				return func() bool {
					_, exists := o.secret(name)
					return !exists
				}
			}
			require.NoError(t, start(t.Context(), o.Clientset.CoreV1().Secrets(o.Namespace), o.informer))
			o.put(unlucky, "second")
			o.await(gone("second"))

			o.over.Store(true)
			o.onlyWhenFixed(gone(unlucky))
		})
	}
}

func TestHeavyHandlerWorkerEndsWhenIdleAndStartsAgain(t *testing.T) {
	works := func() bool {
		var stacks strings.Builder
		_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
		return strings.Contains(stacks.String(), "closing.(*taskQueue).run")
	}
	o := newOutage(t)
	copier, err := closing.NewCopier(o.Clientset, o.informer)
	require.NoError(t, err)
	o.put(unlucky, "text")
	o.await(func() bool { return o.failures.Load() > 0 })
	assert.Equal(t, harness.Fixed(), works(), "a retry keeps the worker")

	o.over.Store(true)
	o.onlyWhenFixed(o.mirrors(unlucky, "text"))
	o.await(func() bool { return !works() })

	o.put("later", "text")
	o.await(o.mirrors("later", "text"))
	require.NoError(t, copier.Close())
	o.await(func() bool { return !works() })
}
