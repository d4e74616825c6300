//go:build e2e

package e2e

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/testdata/e2e/fixtures/heavyhandler"
	"example.com/testdata/e2e/harness"
)

// startMarker runs a Marker on the ConfigMap that the outage hits, and returns the
// fixtures' filters. The flag says that a reconcile has seen its mark.
func startMarker(t *testing.T) (*outage, []predicate.Predicate, *atomic.Bool) {
	o, seen := newOutage(t), new(atomic.Bool)
	o.put(unlucky, "plain")
	mgr, err := ctrl.NewManager(o.Config, ctrl.Options{
		Cache:      cache.Options{DefaultNamespaces: map[string]cache.Config{o.Namespace: {}}},
		Controller: config.Controller{SkipNameValidation: ptr.To(true)},
		Metrics:    server.Options{BindAddress: "0"},
	})
	require.NoError(t, err)
	marker := heavyhandler.NewMarker(mgr, o.Clientset)
	require.NoError(t, marker.Watch(mgr, reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		var cm corev1.ConfigMap
		err := mgr.GetClient().Get(ctx, req.NamespacedName, &cm)
		seen.Store(cm.Data["text"] == "marked")
		return ctrl.Result{}, client.IgnoreNotFound(err)
	})))
	go func() { _ = mgr.Start(t.Context()) }() // it ends with the test
	require.True(t, mgr.GetCache().WaitForCacheSync(t.Context()))
	return o, append(marker.Filters(), heavyhandler.OwnFilter(mgr)), seen
}

func TestHeavyHandlerRetriesWriteOfMapFuncAndReconciles(t *testing.T) {
	o, _, seen := startMarker(t)
	require.NoError(t, o.Direct.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: o.Namespace, Name: unlucky}}))
	o.await(func() bool { return o.failures.Load() > 0 })

	o.over.Store(true)
	o.onlyWhenFixed(seen.Load)
}

func TestHeavyHandlerReadsFromManagersCacheDuringOutage(t *testing.T) {
	o, filters, _ := startMarker(t)
	for i, filter := range filters {
		passes := func(name string) bool {
			return filter.Create(event.CreateEvent{Object: &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: o.Namespace, Name: name}}})
		}
		assert.Equal(t, harness.Fixed(), passes(unlucky), "filter %d", i)
		assert.False(t, passes("absent"), "filter %d", i)
	}
}
