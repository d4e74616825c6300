//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/e2e/fixtures/datapanic"
	"example.com/testdata/e2e/harness"
)

func TestDataPanicBadObjectStopsNoOther(t *testing.T) {
	harness.CrashesUntilFixed(t, "cannot parse 'lots'", func(t *testing.T) {
		c := harness.New(t)
		api := c.Direct.Clientset.CoreV1().ConfigMaps(c.Namespace)
		createWithData(t, api, "bad", "size", "lots")
		createWithData(t, api, "good", "size", "1Ki")
		sizer := datapanic.Sizer{API: c.Clientset.CoreV1().ConfigMaps(c.Namespace), Queue: queueOf(t, "bad", "good")}

		sizer.Next(t.Context())
		sizer.Next(t.Context())

		good, err := api.Get(t.Context(), "good", metav1.GetOptions{})
		require.NoError(t, err)
		assert.Equal(t, "1024", good.Data["bytes"])
		bad, err := api.Get(t.Context(), "bad", metav1.GetOptions{})
		require.NoError(t, err)
		assert.NotContains(t, bad.Data, "bytes", "no zero value stands in for the bad one")
		assert.Positive(t, sizer.Queue.NumRequeues("bad"))
	})
}

func TestDataPanicFailedRequestIsRetried(t *testing.T) {
	harness.CrashesUntilFixed(t, "deleting doomed: overloaded", func(t *testing.T) {
		c := harness.New(t)
		api := c.Direct.Clientset.CoreV1().ConfigMaps(c.Namespace)
		createWithData(t, api, "doomed", "owner", "nobody")
		var requests atomic.Int32
		c.Intercept(func(*http.Request) *apierrors.StatusError {
			if requests.Add(1) == 1 {
				return apierrors.NewServiceUnavailable("overloaded")
			}
			return nil
		})
		reaper := datapanic.Reaper{API: c.Clientset.CoreV1().ConfigMaps(c.Namespace), Queue: queueOf(t, "doomed")}

		reaper.Next(t.Context())
		require.Equal(t, 1, reaper.Queue.NumRequeues("doomed"))
		reaper.Next(t.Context())

		_, err := api.Get(t.Context(), "doomed", metav1.GetOptions{})
		assert.True(t, apierrors.IsNotFound(err), err)
		assert.Zero(t, reaper.Queue.NumRequeues("doomed"), "success resets the backoff")
	})
}

func TestDataPanicMissedDeleteIsHandled(t *testing.T) {
	t.Run("InTheHandler", func(t *testing.T) { missesDelete(t, datapanic.Departures) })
	t.Run("InAHelper", func(t *testing.T) { missesDelete(t, datapanic.Leavers) })
}

func missesDelete(t *testing.T, handler func(owners chan<- string) cache.ResourceEventHandler) {
	harness.CrashesUntilFixed(t, "is cache.DeletedFinalStateUnknown, not *v1.ConfigMap", func(t *testing.T) {
		c := harness.New(t)
		api := c.Direct.Clientset.CoreV1().ConfigMaps(c.Namespace)
		createWithData(t, api, "leaving", "owner", "team-a")

		// The object goes between the informer's list and its first watch, which has expired.
		var outage sync.Once
		source := &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
				return api.List(ctx, metav1.ListOptions{})
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (w watch.Interface, err error) {
				if options.SendInitialEvents != nil {
					return nil, apierrors.NewBadRequest("no streaming lists")
				}
				outage.Do(func() {
					assert.NoError(t, api.Delete(ctx, "leaving", metav1.DeleteOptions{}))
					err = apierrors.NewResourceExpired("too old")
				})
				if err != nil {
					return nil, err
				}
				return api.Watch(ctx, options)
			},
		}
		owners := make(chan string, 1)
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: source, ObjectType: &corev1.ConfigMap{}, Handler: handler(owners),
		})
		go informer.RunWithContext(t.Context())

		select {
		case owner := <-owners:
			assert.Equal(t, "team-a", owner)
		case <-time.After(time.Minute):
			t.Fatal("the delete was not handled")
		}
	})
}

func TestDataPanicMustHelperReturnsItsError(t *testing.T) {
	harness.CrashesUntilFixed(t, "the ConfigMap has no tenant", func(t *testing.T) {
		c := harness.New(t)
		api := c.Direct.Clientset.CoreV1().ConfigMaps(c.Namespace)
		createWithData(t, api, "bad", "owner", "nobody")
		createWithData(t, api, "good", "tenant", "team-a")
		ledger := datapanic.Ledger{API: api, Counts: map[string]int{}}

		require.ErrorContains(t, ledger.Sync(t.Context(), "bad"), "no tenant")
		require.NoError(t, ledger.Sync(t.Context(), "good"))

		assert.Equal(t, map[string]int{"team-a": 1}, ledger.Counts, "no zero value stands in for the bad one")
	})
}

func TestDataPanicErrorIsReportedLikeTheOthers(t *testing.T) {
	harness.CrashesUntilFixed(t, "cannot parse 'lots'", func(t *testing.T) {
		c := harness.New(t)
		cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "bad"}, Data: map[string]string{"count": "1", "size": "lots"}}
		stored, err := c.Direct.Clientset.CoreV1().ConfigMaps(c.Namespace).Create(t.Context(), cm, metav1.CreateOptions{})
		require.NoError(t, err)

		refusal := datapanic.Admit(stored)

		require.NotNil(t, refusal)
		assert.Contains(t, refusal.Reason, "invalid size")
	})
}

func TestDataPanicDeletedObjectEndsReconcile(t *testing.T) {
	harness.CrashesUntilFixed(t, "getting gone", func(t *testing.T) {
		c := harness.New(t)
		reader, req := datapanic.Reader{Client: c.Client}, reconcile.Request{}
		req.Namespace, req.Name = c.Namespace, "gone"

		_, err := reader.Reconcile(t.Context(), req)
		require.NoError(t, err, "a deleted object is not requeued")

		c.Intercept(func(*http.Request) *apierrors.StatusError { return apierrors.NewServiceUnavailable("overloaded") })
		_, err = reader.Reconcile(t.Context(), req)
		assert.True(t, apierrors.IsServiceUnavailable(err), err)
	})
}

func createWithData(t *testing.T, api typedcorev1.ConfigMapInterface, name, key, value string) *corev1.ConfigMap {
	t.Helper()
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{key: value}}
	stored, err := api.Create(t.Context(), cm, metav1.CreateOptions{})
	require.NoError(t, err)
	return stored
}

func queueOf(t *testing.T, names ...string) workqueue.TypedRateLimitingInterface[string] {
	t.Helper()
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]())
	t.Cleanup(queue.ShutDown)
	for _, name := range names {
		queue.Add(name)
	}
	return queue
}
