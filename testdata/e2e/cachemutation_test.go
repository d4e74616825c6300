//go:build e2e

package e2e

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	runtimecache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"example.com/testdata/e2e/fixtures/cachemutation"
	"example.com/testdata/e2e/harness"
)

const cachedName = "cached"

// A cachedMap is one config map on the server and in an informer's cache.
// The first update of it fails.
type cachedMap struct {
	cluster     *harness.Cluster
	api, direct typedcore.ConfigMapInterface
	informer    cache.SharedIndexInformer
	lister      corelisters.ConfigMapNamespaceLister
}

func newCachedMap(t *testing.T, meta metav1.ObjectMeta) *cachedMap {
	t.Helper()
	c := harness.New(t)
	factory := informers.NewSharedInformerFactoryWithOptions(c.Direct.Clientset, 0, informers.WithNamespace(c.Namespace))
	maps := factory.Core().V1().ConfigMaps()
	m := &cachedMap{
		cluster:  c,
		api:      c.Clientset.CoreV1().ConfigMaps(c.Namespace),
		direct:   c.Direct.Clientset.CoreV1().ConfigMaps(c.Namespace),
		informer: maps.Informer(),
		lister:   maps.Lister().ConfigMaps(c.Namespace),
	}
	meta.Name = cachedName
	_, err := m.direct.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: meta}, metav1.CreateOptions{})
	require.NoError(t, err)

	factory.Start(t.Context().Done())
	t.Cleanup(factory.Shutdown)
	require.Eventually(t, func() bool {
		_, err := m.lister.Get(cachedName)
		return err == nil
	}, 30*time.Second, 10*time.Millisecond)

	var failed atomic.Bool
	c.Intercept(func(r *http.Request) *apierrors.StatusError {
		if r.Method == http.MethodPut && !failed.Swap(true) {
			return apierrors.NewInternalError(errors.New("etcd is away"))
		}
		return nil
	})
	return m
}

func (m *cachedMap) stored(t *testing.T) *corev1.ConfigMap {
	t.Helper()
	cm, err := m.direct.Get(t.Context(), cachedName, metav1.GetOptions{})
	require.NoError(t, err)
	return cm
}

func TestCacheMutationFinalizer(t *testing.T) {
	m := newCachedMap(t, metav1.ObjectMeta{Finalizers: []string{cachemutation.Finalizer}})
	require.Error(t, cachemutation.Release(t.Context(), m.api, m.lister, cachedName))
	require.NoError(t, cachemutation.Release(t.Context(), m.api, m.lister, cachedName))
	if harness.Fixed() {
		assert.Empty(t, m.stored(t).Finalizers)
	} else {
		assert.NotEmpty(t, m.stored(t).Finalizers, "the second sync finds its work done in the cache")
	}
}

func TestCacheMutationShallowCopy(t *testing.T) {
	m := newCachedMap(t, metav1.ObjectMeta{Labels: map[string]string{"app": "web"}})
	require.Error(t, cachemutation.Claim(t.Context(), m.api, m.lister, cachedName))
	require.NoError(t, cachemutation.Claim(t.Context(), m.api, m.lister, cachedName))
	if harness.Fixed() {
		assert.Equal(t, map[string]string{"app": "web", cachemutation.Claimed: "true"}, m.stored(t).Labels)
	} else {
		assert.Equal(t, map[string]string{"app": "web"}, m.stored(t).Labels, "the second sync finds its work done in the cache")
	}
}

func TestCacheMutationInSharedHelper(t *testing.T) {
	m := newCachedMap(t, metav1.ObjectMeta{})
	require.Error(t, cachemutation.Begin(t.Context(), m.api, m.lister, cachedName))
	require.NoError(t, cachemutation.Begin(t.Context(), m.api, m.lister, cachedName))
	if harness.Fixed() {
		assert.Equal(t, "begun", m.stored(t).Labels[cachemutation.Phase])
	} else {
		assert.Empty(t, m.stored(t).Labels, "the second sync finds its work done in the cache")
	}
}

func TestCacheMutationHandler(t *testing.T) {
	m := newCachedMap(t, metav1.ObjectMeta{Annotations: map[string]string{cachemutation.Token: "secret"}})
	recorded := make(chan *corev1.ConfigMap, 1)
	require.NoError(t, cachemutation.Audit(m.informer, func(cm *corev1.ConfigMap) { recorded <- cm }))
	select {
	case cm := <-recorded:
		assert.NotContains(t, cm.Annotations, cachemutation.Token)
	case <-time.After(30 * time.Second):
		require.Fail(t, "the handler was not called")
	}
	cm, err := m.lister.Get(cachedName)
	require.NoError(t, err)
	if harness.Fixed() {
		assert.Contains(t, cm.Annotations, cachemutation.Token)
	} else {
		assert.NotContains(t, cm.Annotations, cachemutation.Token, "every other reader has lost the token")
	}
}

func TestCacheMutationFormsOfCopy(t *testing.T) {
	for name, claim := range map[string]func(cachemutation.Claimer, context.Context, string) error{
		"ByMap":        cachemutation.Claimer.ByMap,
		"ByArgument":   cachemutation.Claimer.ByArgument,
		"ByStore":      cachemutation.Claimer.ByStore,
		"ByInterface":  cachemutation.Claimer.ByInterface,
		"ByIndex":      cachemutation.Claimer.ByIndex,
		"ByList":       cachemutation.Claimer.ByList,
		"BySecondName": cachemutation.Claimer.BySecondName,
		"ByDefer":      cachemutation.Claimer.ByDefer,
	} {
		t.Run(name, func(t *testing.T) {
			m := newCachedMap(t, metav1.ObjectMeta{Labels: map[string]string{"app": "web"}})
			claimer := cachemutation.Claimer{
				Namespace: m.cluster.Namespace, Client: m.cluster.Client, Informer: m.informer, Lister: m.lister,
				Generic: cache.NewGenericLister(m.informer.GetIndexer(), corev1.Resource("configmaps")).ByNamespace(m.cluster.Namespace),
			}
			require.Error(t, claim(claimer, t.Context(), cachedName))
			cached, err := m.lister.Get(cachedName)
			require.NoError(t, err)
			assert.Equal(t, !harness.Fixed(), cached.Labels[cachemutation.Claimed] != "", "the cache has what the server has refused")

			require.NoError(t, claim(claimer, t.Context(), cachedName))
			assert.Equal(t, map[string]string{"app": "web", cachemutation.Claimed: "true"}, m.stored(t).Labels)
		})
	}
}

func TestCacheMutationItemOfUncopiedList(t *testing.T) {
	m := newCachedMap(t, metav1.ObjectMeta{Labels: map[string]string{"app": "web"}})
	reader, err := runtimecache.New(m.cluster.Direct.Config, runtimecache.Options{DefaultNamespaces: map[string]runtimecache.Config{m.cluster.Namespace: {}}})
	require.NoError(t, err)
	go func() { _ = reader.Start(t.Context()) }()
	key, cached := client.ObjectKey{Namespace: m.cluster.Namespace, Name: cachedName}, &corev1.ConfigMap{}
	require.Eventually(t, func() bool { return reader.Get(t.Context(), key, cached) == nil }, 30*time.Second, 10*time.Millisecond)
	claimer := cachemutation.Claimer{Client: m.cluster.Client, Cache: reader}

	require.Error(t, claimer.ByValue(t.Context(), cachedName))
	require.NoError(t, reader.Get(t.Context(), key, cached))
	assert.Equal(t, !harness.Fixed(), cached.Labels[cachemutation.Claimed] != "", "the cache has what the server has refused")

	require.NoError(t, claimer.ByValue(t.Context(), cachedName))
	assert.Equal(t, map[string]string{"app": "web", cachemutation.Claimed: "true"}, m.stored(t).Labels)
}

func TestCacheMutationSortedSlice(t *testing.T) {
	m := newCachedMap(t, metav1.ObjectMeta{Finalizers: []string{"example.com/b", "example.com/a"}})
	sorted, err := cachemutation.Claimer{Lister: m.lister}.SortedFinalizers(cachedName)
	require.NoError(t, err)
	assert.Equal(t, []string{"example.com/a", "example.com/b"}, sorted)
	cached, err := m.lister.Get(cachedName)
	require.NoError(t, err)
	assert.Equal(t, harness.Fixed(), cached.Finalizers[0] == "example.com/b", "whether the cache keeps the server's order")
}

func TestCacheMutationObjectOfEvent(t *testing.T) {
	m := newCachedMap(t, metav1.ObjectMeta{Annotations: map[string]string{cachemutation.Token: "secret"}})
	cached, err := m.lister.Get(cachedName)
	require.NoError(t, err)
	var recorded client.Object
	cachemutation.Redactor(func(obj client.Object) { recorded = obj }).Create(event.CreateEvent{Object: cached})
	assert.Empty(t, recorded.GetAnnotations())
	assert.Equal(t, harness.Fixed(), len(cached.Annotations) > 0, "whether other readers keep the token")
}
