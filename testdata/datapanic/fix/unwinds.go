package fix

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/wait"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type Meter struct {
	client.Client
	pods  corelisters.PodNamespaceLister
	queue workqueue.TypedRateLimitingInterface[string]
	mu    sync.Mutex
	begun map[string]bool
}

var errUnmetered = errors.New("not metered")

func callerAnswers(pod *corev1.Pod) error {
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func Admits(pod *corev1.Pod) bool {
	if err := callerAnswers(pod); err != nil {
		klog.ErrorS(err, "No limit applies")
		return true
	}
	return pod.Spec.NodeName == ""
}

func callerRenames(pod *corev1.Pod) error {
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func Metered(pod *corev1.Pod) error {
	if err := callerRenames(pod); err != nil {
		return errUnmetered
	}
	return nil
}

func callerEnqueues(pod *corev1.Pod) error {
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (m *Meter) Schedule(pod *corev1.Pod) {
	if err := callerEnqueues(pod); err != nil {
		klog.ErrorS(err, "Not metered")
	}
	m.queue.Add(pod.Name)
}

func callersCallerGoesOn(pod *corev1.Pod) error {
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func meter(pod *corev1.Pod) {
	if err := callersCallerGoesOn(pod); err != nil {
		klog.ErrorS(err, "Not metered")
	}
}

func (m *Meter) Retire(ctx context.Context, pod *corev1.Pod) error {
	meter(pod)
	return m.Delete(ctx, pod)
}

func (m *Meter) workerStops(name string) error {
	pod, err := m.pods.Get(name)
	if err != nil {
		return err
	}
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (m *Meter) NextOrStop() bool {
	name, closed := m.queue.Get()
	if closed {
		return false
	}
	defer m.queue.Done(name)
	if err := m.workerStops(name); err != nil {
		klog.ErrorS(err, "Giving up")
		return false
	}
	return true
}

func (m *Meter) workerRequeues(name string) error {
	pod, err := m.pods.Get(name)
	if err != nil {
		return err
	}
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (m *Meter) Next() bool {
	name, closed := m.queue.Get()
	if closed {
		return false
	}
	defer m.queue.Done(name)
	if err := m.workerRequeues(name); err != nil {
		m.queue.AddRateLimited(name)
		return true
	}
	m.queue.Forget(name)
	return true
}

func serviceEnds(pod *corev1.Pod) error {
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func Serve(pods <-chan *corev1.Pod) error {
	for pod := range pods {
		if err := serviceEnds(pod); err != nil {
			return err
		}
	}
	return nil
}

func (m *Meter) PollEnds(ctx context.Context, name string) error {
	return wait.PollUntilContextCancel(ctx, time.Minute, true, func(context.Context) (bool, error) {
		pod, err := m.pods.Get(name)
		if err != nil {
			return false, nil
		}
		klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
		return false, nil
	})
}

func failsAfterMark(pod *corev1.Pod) error {
	if pod.Labels == nil {
		return errUnmetered
	}
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (m *Meter) Begin(pod *corev1.Pod) error {
	m.begun[pod.Name] = true
	return failsAfterMark(pod)
}

func (m *Meter) OldIsBad() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{UpdateFunc: func(oldObj, newObj any) {
		old, pod := oldObj.(*corev1.Pod), newObj.(*corev1.Pod)
		size := resource.MustParse(old.Labels["size"]) // want `is given cluster data`
		if size.String() != pod.Labels["size"] {
			m.queue.Add(pod.Name)
		}
	}}
}

func FilterDrops(next cache.ResourceEventHandler) cache.ResourceEventHandler {
	return cache.FilteringResourceEventHandler{Handler: next, FilterFunc: func(obj any) bool {
		pod, ok := obj.(*corev1.Pod)
		if !ok {
			return false
		}
		size := resource.MustParse(pod.Labels["size"]) // want `is given cluster data`
		return !size.IsZero()
	}}
}

func replyWouldBeOK(pod *corev1.Pod) error {
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (m *Meter) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	pod, err := m.pods.Get(req.URL.Path)
	if err != nil {
		http.NotFound(w, req)
		return
	}
	if err := replyWouldBeOK(pod); err != nil {
		klog.ErrorS(err, "Not metered")
		return
	}
	w.WriteHeader(http.StatusForbidden)
}

func failsUnderLock(pod *corev1.Pod) error {
	if pod.Labels == nil {
		return errUnmetered
	}
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (m *Meter) KeepsLock(pod *corev1.Pod) error {
	m.mu.Lock()
	if err := failsUnderLock(pod); err != nil {
		return err
	}
	m.mu.Unlock()
	return nil
}

func laterStep(pod *corev1.Pod) error {
	if pod.Labels == nil {
		return errUnmetered
	}
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (m *Meter) Steps(pod *corev1.Pod) error {
	begin := func(pod *corev1.Pod) error {
		m.begun[pod.Name] = true
		return nil
	}
	for _, step := range []func(*corev1.Pod) error{begin, laterStep} {
		if err := step(pod); err != nil {
			return err
		}
	}
	return nil
}

func (m *Meter) MarksBeforeRetry(ctx context.Context, key client.ObjectKey) error {
	m.begun[key.Name] = true
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod := &corev1.Pod{}
		if err := m.Get(ctx, key, pod); err != nil {
			return err
		}
		size := resource.MustParse(pod.Labels["size"]) // want `is given cluster data`
		pod.Spec.Hostname = size.String()
		return m.Update(ctx, pod)
	})
}

func (m *Meter) helperRequeues(name string) error {
	pod, err := m.pods.Get(name)
	if err != nil {
		return err
	}
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
	return nil
}

func (m *Meter) settle(name string, err error) {
	if err != nil {
		m.queue.AddRateLimited(name)
		return
	}
	m.queue.Forget(name)
}

func (m *Meter) NextAndSettle() bool {
	name, closed := m.queue.Get()
	if closed {
		return false
	}
	defer m.queue.Done(name)
	m.settle(name, m.helperRequeues(name))
	return true
}

func orPanic[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func FirstCallerOfMust(pod *corev1.Pod) error {
	slots := orPanic(strconv.Atoi(pod.Labels["slots"])) // want `can lead to a panic`
	klog.Info(slots)
	return nil
}

func LastCallerOfMust(pod *corev1.Pod) error {
	spare := orPanic(strconv.ParseBool(pod.Labels["spare"])) // want `can lead to a panic`
	klog.Info(spare)
	return nil
}

func takenByTest(pod *corev1.Pod) {
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
}

func (m *Meter) noteOrDie(pod *corev1.Pod) {
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data`
}

func Take(pod *corev1.Pod) error {
	takenByTest(pod)
	return nil
}

func (m *Meter) Note(pod *corev1.Pod) error {
	m.noteOrDie(pod)
	return nil
}
