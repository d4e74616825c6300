//go:build e2e

package e2e

import (
	"errors"
	"net/http"
	"path"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"example.com/testdata/e2e/fixtures/heavyhandler"
	"example.com/testdata/e2e/fixtures/heavyhandler/newest"
	"example.com/testdata/e2e/fixtures/heavyhandler/trailing"
	"example.com/testdata/e2e/harness"
)

// An outage makes the code under test's requests about one name fail.
type outage struct {
	*harness.Cluster
	t        *testing.T
	informer cache.SharedIndexInformer
	failures atomic.Int32
	over     atomic.Bool
}

const unlucky = "unlucky"

func newOutage(t *testing.T) *outage {
	o := &outage{Cluster: harness.New(t), t: t}
	o.informer = coreinformers.NewConfigMapInformer(o.Direct.Clientset, o.Namespace, 0, nil)
	o.Intercept(func(req *http.Request) *apierrors.StatusError {
		if path.Base(req.URL.Path) != unlucky || o.over.Load() {
			return nil
		}
		o.failures.Add(1)
		return apierrors.NewInternalError(errors.New("outage"))
	})
	go o.informer.RunWithContext(t.Context())
	require.True(t, cache.WaitForCacheSync(t.Context().Done(), o.informer.HasSynced))
	return o
}

// put creates or replaces a ConfigMap, and waits until the informer has it.
func (o *outage) put(name, text string) {
	api := o.Direct.Clientset.CoreV1().ConfigMaps(o.Namespace)
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"text": text}}
	_, err := api.Create(o.t.Context(), cm, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		_, err = api.Update(o.t.Context(), cm, metav1.UpdateOptions{})
	}
	require.NoError(o.t, err)
	o.await(func() bool {
		obj, exists, _ := o.informer.GetStore().GetByKey(o.Namespace + "/" + name)
		return exists && obj.(*corev1.ConfigMap).Data["text"] == text
	})
}

// secret returns the text of a Secret, and whether it exists.
func (o *outage) secret(name string) (string, bool) {
	secret, err := o.Direct.Clientset.CoreV1().Secrets(o.Namespace).Get(o.t.Context(), name, metav1.GetOptions{})
	return string(secret.Data["text"]), !apierrors.IsNotFound(err)
}

func (o *outage) mirrors(name, text string) func() bool {
	return func() bool {
		got, _ := o.secret(name)
		return got == text
	}
}

func (o *outage) await(condition func() bool) {
	o.t.Helper()
	require.Eventually(o.t, condition, 30*time.Second, 10*time.Millisecond)
}

// onlyWhenFixed requires that condition comes true after the fixes, and not before.
func (o *outage) onlyWhenFixed(condition func() bool) {
	o.t.Helper()
	if harness.Fixed() {
		o.await(condition)
	} else {
		assert.Never(o.t, condition, 500*time.Millisecond, 50*time.Millisecond)
	}
}

func startMirror(t *testing.T) *outage {
	o := newOutage(t)
	_, err := newest.NewMirror(o.Clientset, o.informer)
	require.NoError(t, err)
	return o
}

func TestHeavyHandlerRetriesNewestStateAndServesOthers(t *testing.T) {
	o := startMirror(t)
	o.put(unlucky, "old")
	o.put(unlucky, "new")
	o.put("filtered", "")
	o.put("other", "text")
	o.await(o.mirrors("other", "text"))
	require.Positive(t, o.failures.Load())

	o.over.Store(true)
	o.onlyWhenFixed(o.mirrors(unlucky, "new"))
	_, exists := o.secret("filtered")
	assert.False(t, exists)
}

func TestHeavyHandlerDropsRetryThatADeleteOvertakes(t *testing.T) {
	o := newOutage(t)
	require.NoError(t, heavyhandler.Shadow(t.Context(), o.Clientset, o.informer))
	exists := func(name string) func() bool {
		return func() bool {
			_, exists := o.secret(name)
			return exists
		}
	}
	o.put(unlucky, "text")
	o.await(func() bool { return o.failures.Load() > 0 })
	require.NoError(t, o.Direct.Clientset.CoreV1().ConfigMaps(o.Namespace).Delete(t.Context(), unlucky, metav1.DeleteOptions{}))
	o.put("other", "text")
	o.await(exists("other"))

	o.over.Store(true)
	assert.Never(t, exists(unlucky), time.Second, 50*time.Millisecond)
}

func TestHeavyHandlerRetriesInOrderedQueue(t *testing.T) {
	o := newOutage(t)
	require.NoError(t, heavyhandler.Shadow(t.Context(), o.Clientset, o.informer))
	o.put(unlucky, "text")
	o.await(func() bool { return o.failures.Load() > 0 })

	o.over.Store(true)
	o.onlyWhenFixed(o.mirrors(unlucky, "text"))
}

func TestHeavyHandlerReadsFromListerDuringOutage(t *testing.T) {
	o := newOutage(t)
	queue := workqueue.NewTyped[string]()
	defer queue.ShutDown()
	require.NoError(t, heavyhandler.FollowLinks(o.Clientset, o.informer, corelisters.NewConfigMapLister(o.informer.GetIndexer()), queue))
	o.put(unlucky, "")
	o.put("link", unlucky)
	o.onlyWhenFixed(func() bool { return queue.Len() == 1 })
}

func TestHeavyHandlerDelaysKeysSideBySide(t *testing.T) {
	o := newOutage(t)
	queue := workqueue.NewTypedDelayingQueue[string]()
	defer queue.ShutDown()
	require.NoError(t, heavyhandler.Settle(o.informer, queue))
	o.put("settling", "")
	o.put("ready", "text")
	o.onlyWhenFixed(func() bool { return queue.Len() == 1 })
}

func TestHeavyHandlerRetriesDeleteWithLastState(t *testing.T) {
	o := newOutage(t)
	require.NoError(t, heavyhandler.CleanUp(t.Context(), o.Clientset, o.informer))
	core := o.Direct.Clientset.CoreV1()
	for _, name := range []string{unlucky, "other"} {
		_, err := core.Secrets(o.Namespace).Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
		require.NoError(t, err)
		o.put("owner-of-"+name, name)
		require.NoError(t, core.ConfigMaps(o.Namespace).Delete(t.Context(), "owner-of-"+name, metav1.DeleteOptions{}))
	}
	gone := func(name string) func() bool {
		return func() bool {
			_, exists := o.secret(name)
			return !exists
		}
	}
	o.await(gone("other"))
	require.Positive(t, o.failures.Load())

	o.over.Store(true)
	o.onlyWhenFixed(gone(unlucky))
}

func TestHeavyHandlerSlowWriteDelaysNoOtherEvent(t *testing.T) {
	o := newOutage(t)
	release := make(chan struct{})
	defer close(release)
	o.Intercept(func(req *http.Request) *apierrors.StatusError {
		if path.Base(req.URL.Path) == unlucky {
			<-release
		}
		return nil
	})
	tagger, err := heavyhandler.NewTagger(o.Clientset, o.informer)
	require.NoError(t, err)
	go tagger.Run(t.Context())

	o.put(unlucky, "text")
	o.put("other", "text")
	o.onlyWhenFixed(func() bool {
		obj, _, _ := o.informer.GetStore().GetByKey(o.Namespace + "/other")
		return obj.(*corev1.ConfigMap).Labels["tagged"] == "true"
	})
}

func TestHeavyHandlerRetriesWholeHandlerWithItsLock(t *testing.T) {
	o := newOutage(t)
	ledger, err := heavyhandler.NewLedger(o.Clientset, o.informer)
	require.NoError(t, err)
	o.put(unlucky, "old")
	o.put(unlucky, "new")
	o.put("other", "text")
	o.await(func() bool { return ledger.HasCopied("other") })

	o.over.Store(true)
	o.onlyWhenFixed(func() bool { return ledger.HasCopied(unlucky) && o.mirrors(unlucky, "new")() })
}

func TestHeavyHandlerLeavesWorkToSharedAndKeylessWorkers(t *testing.T) {
	o := newOutage(t)
	secrets := o.Direct.Clientset.CoreV1().Secrets(o.Namespace)
	_, err := secrets.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: unlucky}}, metav1.CreateOptions{})
	require.NoError(t, err)
	require.NoError(t, heavyhandler.Stamp(t.Context(), o.Clientset.CoreV1().Secrets(o.Namespace), o.informer))
	stamped := func(label string) func() bool {
		return func() bool {
			secret, err := secrets.Get(t.Context(), unlucky, metav1.GetOptions{})
			return err == nil && secret.Labels[label] != ""
		}
	}
	o.put(unlucky, "text")
	o.await(func() bool { return o.failures.Load() >= 2 })

	o.over.Store(true)
	o.onlyWhenFixed(stamped("own"))
	o.onlyWhenFixed(stamped("any"))
}

func TestHeavyHandlerGoesOnWithoutOptionalRequest(t *testing.T) {
	o := newOutage(t)
	defer o.stall()()
	o.put("first", "text")
	var seen sync.Map
	hasSynced, err := trailing.Survey(t.Context(), o.Clientset.CoreV1().Secrets(o.Namespace), o.informer, &seen)
	require.NoError(t, err)
	o.onlyWhenFixed(hasSynced)
	_, isSeen := seen.Load("first")
	assert.Equal(t, harness.Fixed(), isSeen)
}

func TestHeavyHandlerEnqueuesPairOfNames(t *testing.T) {
	o := newOutage(t)
	_, err := o.Direct.Clientset.CoreV1().Secrets(o.Namespace).Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: unlucky}}, metav1.CreateOptions{})
	require.NoError(t, err)
	expirer, err := heavyhandler.NewExpirer(o.Clientset, o.informer)
	require.NoError(t, err)
	go expirer.Run(t.Context())
	o.put(unlucky, "text")
	o.await(func() bool { return o.failures.Load() > 0 })

	o.over.Store(true)
	o.onlyWhenFixed(func() bool {
		_, exists := o.secret(unlucky)
		return !exists
	})
}

func TestHeavyHandlerHelperReadsFromNarrowedLister(t *testing.T) {
	o := newOutage(t)
	resolver := &heavyhandler.Resolver{
		API:    o.Clientset.CoreV1().ConfigMaps(o.Namespace),
		Lister: corelisters.NewConfigMapLister(o.informer.GetIndexer()).ConfigMaps(o.Namespace),
		Queue:  workqueue.NewTyped[string](),
	}
	defer resolver.Queue.ShutDown()
	require.NoError(t, resolver.Watch(o.informer))
	o.put(unlucky, "")
	o.put("link", unlucky)
	o.onlyWhenFixed(func() bool { return resolver.Queue.Len() == 1 })
}
