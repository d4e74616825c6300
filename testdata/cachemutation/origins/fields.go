package origins

import (
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

type tracker struct {
	nodes   corelisters.NodeLister
	current *corev1.Node
	byName  map[string]*corev1.Node
	copies  map[string]*corev1.Node
	either  *corev1.Node
}

func (t *tracker) remember(name string) {
	node, _ := t.nodes.Get(name)
	t.current = node
	t.byName[name] = node
	t.copies[name] = node.DeepCopy()
	t.either = node
}

func (t *tracker) reset() {
	t.current = nil
	t.byName = map[string]*corev1.Node{}
	t.either = t.either.DeepCopy()
}

func (t *tracker) keptInField() {
	t.current.Spec.Unschedulable = true // want `.t.current. shares memory with an informer's cache \(from .NodeLister.Get., kept in .current.\)`
}

func (t *tracker) keptInMap(name string) {
	node := t.byName[name]
	node.Spec.Unschedulable = true // want `kept in .byName.`
}

func (t *tracker) forget(name string) { delete(t.byName, name) }

func (t *tracker) copyKeptInMap(name string) { t.copies[name].Spec.Unschedulable = true }

func (t *tracker) fieldThatAlsoHoldsCopies() { t.either.Spec.Unschedulable = true }

type worker struct {
	queue   workqueue.TypedRateLimitingInterface[*corev1.Pod]
	copies  workqueue.TypedRateLimitingInterface[*corev1.Pod]
	changes chan *corev1.Pod
}

func newWorker(informer cache.SharedIndexInformer) *worker {
	limiter := workqueue.DefaultTypedControllerRateLimiter[*corev1.Pod]()
	w := &worker{
		queue:   workqueue.NewTypedRateLimitingQueue(limiter),
		copies:  workqueue.NewTypedRateLimitingQueue(limiter),
		changes: make(chan *corev1.Pod, 1),
	}
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		pod := obj.(*corev1.Pod)
		w.queue.Add(pod)
		w.copies.Add(pod.DeepCopy())
		w.changes <- pod
	}})
	return w
}

func (w *worker) takenFromQueue() {
	pod, shutdown := w.queue.Get()
	if shutdown {
		return
	}
	defer w.queue.Done(pod)
	pod.Spec.NodeName = "" // want `from the add handler's argument, kept in .queue.`
	w.queue.AddRateLimited(pod)
}

func (w *worker) copyTakenFromQueue() {
	pod, _ := w.copies.Get()
	pod.Spec.NodeName = ""
}

func (w *worker) takenFromChannel() {
	for pod := range w.changes {
		pod.Spec.NodeName = "" // want `kept in .changes.`
	}
}

type change struct {
	kind string
	pod  *corev1.Pod
}

type dispatcher struct {
	queue   workqueue.TypedInterface[any]
	latest  sync.Map
	assumed cache.Store
	pending []*corev1.Pod
	last    atomic.Pointer[corev1.Pod]
}

func newDispatcher(informer cache.SharedIndexInformer) *dispatcher {
	d := &dispatcher{queue: workqueue.NewTyped[any](), assumed: cache.NewStore(cache.MetaNamespaceKeyFunc)}
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { d.enqueue(obj.(*corev1.Pod)) }})
	return d
}

func (d *dispatcher) enqueue(pod *corev1.Pod) {
	d.queue.Add(&change{kind: "add", pod: pod})
	d.latest.Store(pod.Name, pod)
	d.pending = append(d.pending, pod)
	_ = d.assumed.Add(pod)
	d.last.Store(pod)
}

func (d *dispatcher) inQueuedStruct() {
	item, _ := d.queue.Get()
	item.(*change).kind = ""
	item.(*change).pod.Spec.NodeName = "" // want `kept in .queue.`
}

func (d *dispatcher) inSyncMap(name string) {
	if pod, ok := d.latest.Load(name); ok {
		pod.(*corev1.Pod).Spec.NodeName = "" // want `kept in .latest.`
	}
}

func (d *dispatcher) inAtomicPointer() {
	d.last.Load().Spec.NodeName = "" // want `kept in .last.`
}

func (d *dispatcher) inSlice() {
	for _, pod := range d.pending {
		pod.Spec.NodeName = "" // want `kept in .pending.`
	}
}

func (d *dispatcher) inOwnStore(key string) {
	item, _, _ := d.assumed.GetByKey(key)
	item.(*corev1.Pod).Spec.NodeName = "" // want `kept in .assumed.`
}

func (d *dispatcher) replacedByCopyFirst() {
	d.pending[0] = d.pending[0].DeepCopy()
	d.pending[0].Spec.NodeName = ""
}

func unbindAll(pods <-chan *corev1.Pod) {
	for pod := range pods {
		pod.Spec.NodeName = ""
	}
}

func sentAfterWorkerStarts(pods corelisters.PodNamespaceLister) {
	work := make(chan *corev1.Pod)
	go unbindAll(work) // want `kept in .work.`
	pod, _ := pods.Get("a")
	work <- pod
}
