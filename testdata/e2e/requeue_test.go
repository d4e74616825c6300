//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"example.com/testdata/e2e/fixtures/requeue"
	"example.com/testdata/e2e/harness"
)

// A reconciling is a controller with one worker, and what it has done so far.
type reconciling struct {
	reads  atomic.Int32
	warned atomic.Bool
}

// startReconciling runs r for the named config maps. Only the one called "present" exists.
func startReconciling(t *testing.T, c *harness.Cluster, r reconcile.Reconciler, names ...string) *reconciling {
	t.Helper()
	require.NoError(t, c.Direct.Client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: "present"}}))
	run := new(reconciling)
	c.Intercept(func(r *http.Request) *apierrors.StatusError {
		if strings.Contains(r.URL.Path, "/configmaps/") {
			run.reads.Add(1)
		}
		return nil
	})
	logger := funcr.New(func(_, line string) {
		if strings.Contains(line, "will always be ignored") {
			run.warned.Store(true)
		}
	}, funcr.Options{})
	ctl, err := controller.NewUnmanaged(t.Name(), controller.Options{Reconciler: r, Logger: logger, SkipNameValidation: new(true)})
	require.NoError(t, err)
	require.NoError(t, ctl.Watch(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		for _, name := range names {
			queue.Add(reconcile.Request{NamespacedName: types.NamespacedName{Namespace: c.Namespace, Name: name}})
		}
		return nil
	})))
	stopped := make(chan error)
	go func() { stopped <- ctl.Start(t.Context()) }()
	t.Cleanup(func() { assert.NoError(t, <-stopped) })
	run.await(t, 1)
	return run
}

func (run *reconciling) await(t *testing.T, reads int32) {
	t.Helper()
	require.Eventually(t, func() bool { return run.reads.Load() >= reads }, 30*time.Second, 10*time.Millisecond)
}

// assertSpinsUntilFixed checks that the one key is reconciled again and again, and after the fix only once.
func (run *reconciling) assertSpinsUntilFixed(t *testing.T) {
	t.Helper()
	if harness.Fixed() {
		assert.Never(t, func() bool { return run.reads.Load() > 1 }, time.Second, 10*time.Millisecond)
	} else {
		run.await(t, 5)
	}
}

// A reconciler makes a fixture.
type reconciler func(client.Client) reconcile.Reconciler

func TestRequeueDelayWithError(t *testing.T) {
	for name, newReconciler := range map[string]reconciler{
		"Literal":  func(c client.Client) reconcile.Reconciler { return requeue.Failing{Client: c} },
		"Priority": func(c client.Client) reconcile.Reconciler { return requeue.Urgent{Client: c} },
		"Assigned": func(c client.Client) reconcile.Reconciler { return requeue.Assigning{Client: c} },
	} {
		t.Run(name, func(t *testing.T) {
			c := harness.New(t)
			run := startReconciling(t, c, newReconciler(c.Client), "present")
			run.await(t, 3) // long before the hour is over
			assert.Equal(t, !harness.Fixed(), run.warned.Load(), "whether controller-runtime warns of an ignored result")
		})
	}
}

func TestRequeueSpins(t *testing.T) {
	for name, test := range map[string]struct {
		newReconciler reconciler
		key           string
	}{
		"Nanoseconds":          {func(c client.Client) reconcile.Reconciler { return requeue.Hasty{Client: c} }, "present"},
		"NamedUnit":            {func(c client.Client) reconcile.Reconciler { return requeue.Periodic{Client: c, PeriodMinutes: 5} }, "present"},
		"OwnNotFound":          {func(c client.Client) reconcile.Reconciler { return requeue.Missing{Client: c} }, "deleted"},
		"NotFoundByBareReturn": {func(c client.Client) reconcile.Reconciler { return requeue.Bare{Client: c} }, "deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			c := harness.New(t)
			startReconciling(t, c, test.newReconciler(c.Client), test.key).assertSpinsUntilFixed(t)
		})
	}
}

func TestRequeueSleep(t *testing.T) {
	c := harness.New(t)
	start := time.Now()
	startReconciling(t, c, requeue.Sleepy{Client: c.Client}, "present", "deleted").await(t, 2)
	assert.Equal(t, harness.Fixed(), time.Since(start) < 3*time.Second, "whether the second key is spared the first one's sleep")
}
