//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"example.com/testdata/e2e/fixtures/datapanic"
	"example.com/testdata/e2e/harness"
)

// A pair is a ConfigMap with a bad value and one with a good value, as the server has them.
type pair struct {
	*harness.Cluster
	api       typedcorev1.ConfigMapInterface
	bad, good *corev1.ConfigMap
}

func newPair(t *testing.T, key, bad, good string) pair {
	c := harness.New(t)
	api := c.Direct.Clientset.CoreV1().ConfigMaps(c.Namespace)
	return pair{c, api, createWithData(t, api, "bad", key, bad), createWithData(t, api, "good", key, good)}
}

// returnsError is the test of a function that crashes on a bad value until it returns an error.
func returnsError[T any](f func(*corev1.ConfigMap) (T, error), key, bad, good, lastWords string, want T) func(*testing.T) {
	return func(t *testing.T) {
		harness.CrashesUntilFixed(t, lastWords, func(t *testing.T) {
			p := newPair(t, key, bad, good)
			_, err := f(p.bad)
			require.Error(t, err)
			got, err := f(p.good)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		})
	}
}

func TestDataPanicBecomesAnError(t *testing.T) {
	t.Run("HelperInAnotherFile", returnsError(datapanic.Tenant, "tenant", "", "team-a", "has no tenant", "team-a"))
	t.Run("HelperThatGoes", returnsError(datapanic.Count, "count", "many", "3", "invalid syntax", 3))
	t.Run("MustOfAnError", returnsError(datapanic.Enabled, "enabled", "maybe", "true", "invalid syntax", true))
	t.Run("AssertionsInACondition", returnsError(datapanic.Owner, "doc", `{"owner":"root"}`, `{"owner":{"name":"root"}}`, "interface conversion", "root"))
	t.Run("HelperOfATest", returnsError(datapanic.Zone, "zone", "", "north", "has no zone", "north"))
	t.Run("BareReturn", returnsError(datapanic.Span, "high", "very", "4", "invalid syntax", 2))
	t.Run("HeadOfAnIf", returnsError(datapanic.IsLarge, "size", "lots", "1Ki", "cannot parse 'lots'", true))
	t.Run("AssertedTwice", returnsError(datapanic.Greeting, "doc", "1", `"hi"`, "interface conversion", "hi, hi"))

	connects := func(cm *corev1.ConfigMap) (bool, error) {
		clientset, err := datapanic.Connect(cm) // which makes no request
		return clientset != nil, err
	}
	t.Run("OrDie", returnsError(connects, "host", "not a host/at all", "https://cluster.invalid", "invalid character", true))

	total := &datapanic.Total{}
	adds := func(cm *corev1.ConfigMap) (int64, error) {
		err := total.Add(cm)
		if !total.Mu.TryLock() {
			panic("the lock is still held")
		}
		defer total.Mu.Unlock()
		return total.Bytes, err
	}
	t.Run("UnderALock", returnsError(adds, "size", "lots", "1Ki", "cannot parse 'lots'", 1024))
}

func TestDataPanicTestOfAHelperFailsOnItsError(t *testing.T) {
	p := newPair(t, "zone", "", "north")
	run := func(cm *corev1.ConfigMap) (string, error) {
		object, err := json.Marshal(cm)
		require.NoError(t, err)
		return harness.RunFixtureTest(t, "datapanic", "TestZone", "CTRLVET_E2E_OBJECT="+string(object))
	}
	output, err := run(p.good)
	require.NoError(t, err, output)
	assert.Contains(t, output, "--- PASS: TestZone")

	output, err = run(p.bad)
	require.Error(t, err, output)
	assert.Contains(t, output, "has no zone")
	assert.Equal(t, !harness.Fixed(), strings.Contains(output, "panic:"), output)
}

func TestDataPanicLoopSkipsLikeTheOthers(t *testing.T) {
	harness.CrashesUntilFixed(t, "interface conversion", func(t *testing.T) {
		p := newPair(t, "doc", `{"weight":"heavy"}`, `{"weight":2}`)
		assert.EqualValues(t, 2, datapanic.Weight([]corev1.ConfigMap{*p.bad, *p.good}))
	})
}

// Each run meets the bad size first, and must still tell the good one.
func TestDataPanicGoesOnWithTheNextObject(t *testing.T) {
	for name, run := range map[string]func(*testing.T, pair, *datapanic.Meter){
		"Watch": func(t *testing.T, p pair, m *datapanic.Meter) {
			w, err := p.api.Watch(t.Context(), metav1.ListOptions{ResourceVersion: p.good.ResourceVersion})
			require.NoError(t, err)
			t.Cleanup(w.Stop)
			createWithData(t, p.api, "worse", "size", "lots")
			createWithData(t, p.api, "better", "size", "1Ki")
			go m.Follow(w)
		},
		"Filter": func(t *testing.T, p pair, m *datapanic.Meter) {
			factory := informers.NewSharedInformerFactoryWithOptions(p.Clientset, 0, informers.WithNamespace(p.Namespace))
			handler, err := factory.Core().V1().ConfigMaps().Informer().AddEventHandler(m.Filter())
			require.NoError(t, err)
			factory.Start(t.Context().Done())
			require.Eventually(t, handler.HasSynced, time.Minute, 10*time.Millisecond)
		},
		"Periodic": func(t *testing.T, p pair, m *datapanic.Meter) {
			tried := make(chan struct{}, 1<<16)
			go m.Sweep(t.Context(), "bad", tried)
			<-tried
			p.bad.Data = p.good.Data
			_, err := p.api.Update(t.Context(), p.bad, metav1.UpdateOptions{})
			require.NoError(t, err)
		},
		"WorkerLoop": func(t *testing.T, p pair, m *datapanic.Meter) {
			go (&datapanic.Sizer{API: p.api, Queue: queueOf(t, "bad", "good")}).Drain(t.Context(), m.Sizes)
		},
		"MapFunc": func(t *testing.T, p pair, m *datapanic.Meter) {
			queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
			t.Cleanup(queue.ShutDown)
			datapanic.Map().Create(t.Context(), event.CreateEvent{Object: p.bad}, queue)
			datapanic.Map().Create(t.Context(), event.CreateEvent{Object: p.good}, queue)
			require.Equal(t, 1, queue.Len())
			req, _ := queue.Get()
			size, err := json.Number(req.Name).Int64()
			require.NoError(t, err)
			m.Sizes <- size
		},
	} {
		t.Run(name, func(t *testing.T) {
			harness.CrashesUntilFixed(t, "cannot parse 'lots'", func(t *testing.T) {
				p := newPair(t, "size", "lots", "1Ki")
				m := &datapanic.Meter{API: p.api, Sizes: make(chan int64, 1)}
				run(t, p, m)
				select {
				case size := <-m.Sizes:
					assert.EqualValues(t, 1024, size)
				case <-time.After(time.Minute):
					t.Fatal("the good size was not told")
				}
			})
		})
	}
}

func TestDataPanicRequestIsAnswered(t *testing.T) {
	harness.CrashesUntilFixed(t, "Cannot delete", func(t *testing.T) {
		m := datapanic.Meter{API: newPair(t, "size", "lots", "1Ki").api}
		for path, want := range map[string]int{"/gone": http.StatusInternalServerError, "/good": http.StatusNoContent} {
			reply := httptest.NewRecorder()
			m.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodDelete, path, nil))
			assert.Equal(t, want, reply.Code, path)
		}
	})
}

func TestDataPanicWebhookAnswers(t *testing.T) {
	harness.CrashesUntilFixed(t, "cannot parse 'lots'", func(t *testing.T) {
		p := newPair(t, "size", "lots", "1Ki")
		review := func(ctx context.Context, cm *corev1.ConfigMap) admission.Response {
			var req admission.Request
			raw, err := json.Marshal(cm)
			require.NoError(t, err)
			req.Object.Raw = raw
			return new(datapanic.Meter).Handle(ctx, req)
		}
		refusal := review(t.Context(), p.bad)
		assert.False(t, refusal.Allowed)
		assert.Contains(t, refusal.Result.Message, "invalid size")
		assert.True(t, review(t.Context(), p.good).Allowed)
	})
}
