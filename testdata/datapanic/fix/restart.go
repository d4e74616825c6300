package fix

import (
	"context"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type Archiver struct {
	client.Client
	mu      sync.Mutex
	done    map[string]bool
	Begin   func(name string) error
	Missed  func(obj any)
	Verbose bool
}

func MarksParameter(done map[string]bool, pod *corev1.Pod) error {
	done[pod.Name] = true
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (a *Archiver) AfterUnknownCode(pod *corev1.Pod) error {
	_ = a.Begin(pod.Name)
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (a *Archiver) DefersTooLate(pod *corev1.Pod) error {
	a.mu.Lock()
	size := resource.MustParse(pod.Labels["size"]) // want `is given cluster data`
	defer a.mu.Unlock()
	klog.Info(size)
	return nil
}

func (a *Archiver) CutsOffDelete(ctx context.Context, pod *corev1.Pod) error {
	defer a.Delete(ctx, pod)
	if _, err := strconv.Atoi(pod.Labels["slot"]); err != nil {
		klog.Fatal(err) // want `klog\.Fatal`
	}
	return nil
}

func (a *Archiver) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	err := a.Delete(ctx, &corev1.Pod{})
	if apierrors.IsUnauthorized(err) {
		klog.Fatalf("restarting to load a new token: %v", err) // want `klog\.Fatalf`
	}
	return reconcile.Result{}, err
}

func neverFailedUnderLock(pod *corev1.Pod) error {
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (a *Archiver) Locks(pod *corev1.Pod) error {
	a.mu.Lock()
	if err := neverFailedUnderLock(pod); err != nil {
		return err
	}
	a.mu.Unlock()
	return nil
}

func neverFailedAfterMark(pod *corev1.Pod) error {
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (a *Archiver) Marks(pod *corev1.Pod) error {
	a.done[pod.Name] = true
	return neverFailedAfterMark(pod)
}

func (a *Archiver) TombstoneHasOtherUse() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) {
		a.Missed(obj)
		if a.Verbose {
			klog.Info(obj.(*corev1.Pod).Name) // want `can be a tombstone`
		}
	}}
}
