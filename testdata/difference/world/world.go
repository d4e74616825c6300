// Package world runs a controller against a scripted API server, before and after its fix.
package world

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A World is all that a controller can reach.
type World struct {
	Maps     typedcore.ConfigMapInterface
	Client   client.Client
	Lister   corelisters.ConfigMapNamespaceLister
	Informer cache.SharedInformer
	Queue    workqueue.TypedRateLimitingInterface[string]

	Mu, Inner sync.Mutex
	Count     int
	Notes     map[string]string
	// Launch stands for work that is out of sight, and must happen at most once.
	Launch func()
}

// A script says what the server and the other writers do.
type script struct {
	name string
	// data is what the ConfigMap holds at first. If it is nil, there is none.
	data map[string]string
	// rivals is how many updates another writer gets ahead of, and rivalData what it adds.
	rivals    int
	rivalData string
	// failedGets and failedUpdates are the requests that fail, counted from 1.
	failedGets, failedUpdates []int
	// lostReply says that a failed update was stored all the same.
	lostReply bool
}

var resource = corev1.Resource("configmaps")

// A server holds one ConfigMap, and keeps a trace of the requests.
type server struct {
	script
	stored        *corev1.ConfigMap
	gets, updates int
	requests      []string
}

func (s *server) get() (*corev1.ConfigMap, error) {
	s.requests = append(s.requests, "get")
	switch s.gets++; {
	case slices.Contains(s.failedGets, s.gets):
		return &corev1.ConfigMap{}, apierrors.NewServiceUnavailable("read failed")
	case s.stored == nil:
		return &corev1.ConfigMap{}, apierrors.NewNotFound(resource, "map")
	}
	return s.stored.DeepCopy(), nil
}

func (s *server) update(cm *corev1.ConfigMap) (*corev1.ConfigMap, error) {
	s.requests = append(s.requests, fmt.Sprint("update ", cm.Data))
	if s.updates++; s.updates <= s.rivals {
		next := s.stored.DeepCopy()
		next.Data["theirs"], next.Data[s.rivalData] = strconv.Itoa(s.updates), "true"
		s.store(next)
	}
	fails := slices.Contains(s.failedUpdates, s.updates)
	switch {
	case s.stored == nil:
		return &corev1.ConfigMap{}, apierrors.NewNotFound(resource, "map")
	case cm.ResourceVersion != s.stored.ResourceVersion:
		return &corev1.ConfigMap{}, apierrors.NewConflict(resource, "map", errors.New("modified"))
	case !fails || s.lostReply:
		s.store(cm.DeepCopy())
	}
	if fails {
		return &corev1.ConfigMap{}, apierrors.NewTimeoutError("write failed", 0)
	}
	return s.stored.DeepCopy(), nil
}

func (s *server) store(cm *corev1.ConfigMap) {
	cm.ResourceVersion += "+"
	s.stored = cm
}

type typedClient struct {
	typedcore.ConfigMapInterface
	s *server
}

func (c typedClient) Get(context.Context, string, metav1.GetOptions) (*corev1.ConfigMap, error) {
	return c.s.get()
}

func (c typedClient) Update(_ context.Context, cm *corev1.ConfigMap, _ metav1.UpdateOptions) (*corev1.ConfigMap, error) {
	return c.s.update(cm)
}

func (c typedClient) Delete(_ context.Context, name string, _ metav1.DeleteOptions) error {
	c.s.requests = append(c.s.requests, "delete "+name)
	return nil
}

type runtimeClient struct {
	client.Client
	s *server
}

func (c runtimeClient) Get(_ context.Context, _ client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	reply, err := c.s.get()
	return decode(obj, reply, err)
}

func (c runtimeClient) Update(_ context.Context, obj client.Object, _ ...client.UpdateOption) error {
	reply, err := c.s.update(obj.(*corev1.ConfigMap))
	return decode(obj, reply, err)
}

func decode(obj client.Object, reply *corev1.ConfigMap, err error) error {
	if err == nil {
		*obj.(*corev1.ConfigMap) = *reply
	}
	return err
}

// An informer shows each new handler what its store holds.
type informer struct {
	cache.SharedInformer
	store cache.Store
}

func (i informer) AddEventHandler(h cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	for _, obj := range i.store.List() {
		h.OnAdd(obj, true)
	}
	return nil, nil
}
