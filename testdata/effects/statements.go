// Package effects holds statements, with the answers that fixes get about them.
package effects

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"example.com/testdata/effects/labels"
)

type Operator struct {
	kube   kubernetes.Interface
	c      client.Client
	lister corelisters.PodLister
	queue  workqueue.TypedRateLimitingInterface[string]
	mu     sync.Mutex
	slots  chan struct{}
	busy   map[string]bool
	free   sets.Set[int]
	Hook   func()
}

func (o *Operator) Libraries(ctx context.Context, pod *corev1.Pod, buf *bytes.Buffer) {
	name := fmt.Sprint(pod.Name, time.Now())                          // want "^pure$"
	klog.V(2).InfoS("Seen", "pod", klog.KObj(pod))                    // want "^log$"
	o.kube.CoreV1().Pods("").Get(ctx, name, metav1.GetOptions{})      // want "^read$"
	o.kube.CoreV1().Pods("").Update(ctx, pod, metav1.UpdateOptions{}) // want "^write$"
	o.c.Status().Update(ctx, pod)                                     // want "^write pod$"
	controllerutil.AddFinalizer(pod, name)                            // want "^pod.Finalizers$"
	o.queue.AddRateLimited(name)                                      // want "^enqueue$"
	_ = context.TODO()                                                // want "^pure$"
	time.Sleep(time.Second)                                           // want "^wait$"
	o.mu.Lock()                                                       // want "^acquire$"
	o.free.PopAny()                                                   // want "^o.free$"
	buf.Reset()                                                       // want "^buf$"
	o.Hook()                                                          // want "^unknown$"
	<-o.slots                                                         // want "^unknown$"
	go klog.Info(name)                                                // want "unknown"
	klog.Fatal(name)                                                  // want "^exit$"
}

func (o *Operator) Aliases(pod *corev1.Pod, grace int64) {
	container := &pod.Spec.Containers[0]
	container.Image = "web" // want "^pod.Spec.Containers$"
	shallow := *pod
	shallow.Name = "web"       // want "^pure$"
	shallow.Labels["a"] = "b"  // want "^pod.Labels$"
	pod.GetLabels()["a"] = "b" // want "^pod.Labels$"
	deep := pod.DeepCopy()
	deep.Labels["a"] = "b" // want "^pure$"
	pod.Spec.ActiveDeadlineSeconds = &grace
	pod.Spec.NodeName = "n1" // want "^pod.Spec.NodeName$"
	cached, _ := o.lister.Pods("").Get("web")
	cached.Labels["a"] = "b" // want "^shared memory$"
}

func (o *Operator) Helpers(ctx context.Context, pod *corev1.Pod) {
	labels.Set(pod, "a")                                                                    // want "^pod.Labels$"
	labels.Set(pod.DeepCopy(), "a")                                                         // want "^pure$"
	labels.Of(pod)["a"] = "b"                                                               // want "^pod$"
	labels.Count()                                                                          // want "^shared memory$"
	labels.Save(pod)                                                                        // want "^unknown pod$"
	o.isBusy("web")                                                                         // want "^pure$"
	o.leave()                                                                               // want "^release$"
	countDown(3)                                                                            // want "^unknown$"
	mark := func(name string) bool { o.busy[name] = true; return true }                     // want "^pure$"
	slices.ContainsFunc(pod.Finalizers, mark)                                               // want "^o.busy$"
	retry.RetryOnConflict(retry.DefaultRetry, func() error { return o.c.Update(ctx, pod) }) // want "^write wait pod$"
}

func (o *Operator) isBusy(name string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.busy[name]
}

func (o *Operator) leave() { o.mu.Unlock() }

func countDown(n int) {
	if n > 0 {
		countDown(n - 1)
	}
}

type Logger interface {
	Infof(format string, args ...any)
}

func Logf(out io.Writer, format string, args ...any) {
	_, _ = out.Write(fmt.Appendf(nil, format, args...))
}

func (o *Operator) NamesProveNothing(log Logger, out io.Writer, pod *corev1.Pod) {
	log.Infof("pod %v", pod) // want "^unknown"
	Logf(out, "pod %v", pod) // want "^unknown"
}

func (o *Operator) UnknownCodeInALiteral(pod, other *corev1.Pod) {
	sets.New[string]().Insert(pod.Finalizers...).Delete("a") // want "^pure$"
	func() {                                                 // want "^unknown other.Name$"
		other.Name = pod.Name
		o.Hook()
	}()
}
