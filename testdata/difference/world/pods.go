package world

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	corelisters "k8s.io/client-go/listers/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// A Process is all that a controller of pods can reach. A restart makes a new one.
type Process struct {
	Client    client.Client
	Lister    corelisters.PodNamespaceLister
	Mu, Outer sync.Mutex
	Notes     map[string]string
	// Held is noted when the round is over.
	Held   []*corev1.Pod
	Unseen Hooks
}

// Hooks stand for code that is out of sight.
type Hooks struct {
	Look   func()             // notes what the cache has
	Claim  func() bool        // succeeds once in a process
	Keep   func(*corev1.Pod)  // holds a shallow copy
	Redact func(*corev1.Pod)  // changes the object for its own ends
	Create func()             // has the pod made, in time for the next round
	Purge  func()             // deletes another pod
	Try    func(func() error) // drops the error
}

// Current is the running process.
var Current *Process

// Cached tells what the cache has, and is given nothing that leads there.
func Cached() string {
	pod, err := Current.Lister.Get("pod")
	if err != nil {
		return ""
	}
	return pod.Annotations["ours"]
}

// Patient is a decorator that takes a delay beside an error for the wish to wait.
type Patient struct{ Inner reconcile.Reconciler }

// Reconcile also notes a success, which it takes to mean that the object exists.
func (p Patient) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	result, err := p.Inner.Reconcile(ctx, req)
	if err == nil {
		Current.Notes["exists"] = "true"
	} else if result.RequeueAfter > 0 {
		return result, nil
	}
	return result, err
}

// A podServer holds one pod, which has a status subresource.
type podServer struct {
	client.Client
	stored *corev1.Pod
	// failing is the request that fails, counted from 1.
	failing, served int
	// requests has the verb of each, and written what the server holds after each write.
	requests []string
	written  []*corev1.Pod
}

func (s *podServer) serve(verb, name string) error {
	s.requests = append(s.requests, verb+" "+name)
	switch s.served++; {
	case s.served > 50:
		panic("it spins")
	case s.served == s.failing:
		return apierrors.NewServiceUnavailable("away")
	case s.stored == nil || name != s.stored.Name:
		return apierrors.NewNotFound(corev1.Resource("pods"), name)
	}
	return nil
}

func (s *podServer) Get(_ context.Context, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	if err := s.serve("get", key.Name); err != nil {
		return err
	}
	if key.Namespace != s.stored.Namespace {
		return apierrors.NewNotFound(corev1.Resource("pods"), key.Name)
	}
	s.stored.DeepCopyInto(obj.(*corev1.Pod))
	return nil
}

func (s *podServer) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	err := s.serve("list", "pod")
	if err == nil {
		list.(*corev1.PodList).Items = []corev1.Pod{*s.stored.DeepCopy()}
	}
	return err
}

func (s *podServer) Delete(_ context.Context, obj client.Object, _ ...client.DeleteOption) error {
	return s.serve("delete", obj.GetName())
}

func (s *podServer) Update(_ context.Context, obj client.Object, opts ...client.UpdateOption) error {
	return s.write(fmt.Sprint("update", len(opts)), obj, func(next *corev1.Pod) error {
		obj.(*corev1.Pod).DeepCopyInto(next)
		next.Status = s.stored.Status
		return nil
	})
}

func (s *podServer) Patch(_ context.Context, obj client.Object, patch client.Patch, _ ...client.PatchOption) error {
	return s.write("patch", obj, func(next *corev1.Pod) error {
		data, err := patch.Data(obj)
		if err != nil {
			return err
		}
		old, _ := json.Marshal(s.stored) // a pod always can be
		if data, err = strategicpatch.StrategicMergePatch(old, data, next); err != nil {
			return err
		}
		*next = corev1.Pod{}
		return json.Unmarshal(data, next)
	})
}

// write stores what change makes of the pod, and replies with that.
func (s *podServer) write(verb string, obj client.Object, change func(*corev1.Pod) error) error {
	if err := s.serve(verb, obj.GetName()); err != nil {
		return err
	}
	next := s.stored.DeepCopy()
	if err := change(next); err != nil {
		return err
	}
	s.stored, s.written = next, append(s.written, next)
	next.DeepCopyInto(obj.(*corev1.Pod))
	return nil
}

func (s *podServer) Status() client.SubResourceWriter { return statusWriter{s: s} }

type statusWriter struct {
	client.SubResourceWriter
	s *podServer
}

func (w statusWriter) Update(_ context.Context, obj client.Object, _ ...client.SubResourceUpdateOption) error {
	return w.s.write("status", obj, func(next *corev1.Pod) error {
		next.Status = obj.(*corev1.Pod).Status
		return nil
	})
}
