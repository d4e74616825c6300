// Package world runs a controller against a scripted API server, before and after its fix.
package world

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

	Outer, Mu, Inner sync.Mutex
	Count            int
	Notes            map[string]string
	Kept             *corev1.ConfigMap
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
	// rivalsFirst says that the other writer is done before the controller starts.
	rivalsFirst bool
	// goneAfter is the number of requests after which the ConfigMap is deleted, if any.
	goneAfter int
	// cancelled says that the controller's context has ended.
	cancelled bool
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

func newServer(s script) *server {
	api := &server{script: s}
	if s.data != nil {
		api.store(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "map"}, Data: maps.Clone(s.data)})
	}
	if s.rivalsFirst {
		api.rivalWrites(s.rivals)
		api.rivals = 0
	}
	return api
}

func (s *server) receive(request string) {
	if s.requests = append(s.requests, request); s.goneAfter > 0 && s.gets+s.updates >= s.goneAfter {
		s.stored = nil
	}
}

func (s *server) rivalWrites(number int) {
	next := s.stored.DeepCopy()
	if next.Data["theirs"] = strconv.Itoa(number); s.rivalData != "" {
		next.Data[s.rivalData] = "true"
	}
	s.store(next)
}

func (s *server) get(ctx context.Context) (*corev1.ConfigMap, error) {
	s.receive("get")
	switch s.gets++; {
	case ctx.Err() != nil:
		return &corev1.ConfigMap{}, ctx.Err()
	case slices.Contains(s.failedGets, s.gets):
		return &corev1.ConfigMap{}, apierrors.NewServiceUnavailable("read failed")
	case s.stored == nil:
		return &corev1.ConfigMap{}, apierrors.NewNotFound(resource, "map")
	}
	return s.stored.DeepCopy(), nil
}

func (s *server) update(ctx context.Context, cm *corev1.ConfigMap) (*corev1.ConfigMap, error) {
	s.receive(fmt.Sprint("update ", cm.Data))
	if s.updates++; s.updates <= s.rivals && s.stored != nil {
		s.rivalWrites(s.updates)
	}
	fails := slices.Contains(s.failedUpdates, s.updates)
	switch {
	case ctx.Err() != nil:
		return &corev1.ConfigMap{}, ctx.Err()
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

func (c typedClient) Get(ctx context.Context, _ string, _ metav1.GetOptions) (*corev1.ConfigMap, error) {
	return c.s.get(ctx)
}

func (c typedClient) Update(ctx context.Context, cm *corev1.ConfigMap, _ metav1.UpdateOptions) (*corev1.ConfigMap, error) {
	return c.s.update(ctx, cm)
}

func (c typedClient) Delete(_ context.Context, name string, _ metav1.DeleteOptions) error {
	c.s.requests = append(c.s.requests, "delete "+name)
	return nil
}

type runtimeClient struct {
	client.Client
	s *server
}

func (c runtimeClient) Get(ctx context.Context, _ client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	reply, err := c.s.get(ctx)
	return decode(obj, reply, err)
}

func (c runtimeClient) Update(ctx context.Context, obj client.Object, _ ...client.UpdateOption) error {
	reply, err := c.s.update(ctx, obj.(*corev1.ConfigMap))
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
