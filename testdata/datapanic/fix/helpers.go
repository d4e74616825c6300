package fix

import (
	"context"
	"net/http"
	"os"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func mustShard(pod *corev1.Pod) int {
	shard, err := strconv.Atoi(pod.Labels["shard"])
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return shard
}

func isEven(pod *corev1.Pod) bool {
	return mustShard(pod)%2 == 0
}

func CountEven(pods []*corev1.Pod) (int, error) {
	count := 0
	for _, pod := range pods {
		if isEven(pod) {
			count++
		}
	}
	return count, nil
}

func calledFromExported(pod *corev1.Pod) resource.Quantity {
	return resource.MustParse(pod.Labels["size"]) // want `.resource\.MustParse. is given cluster data in .pod\.Labels\["size"\].`
}

func Size(pod *corev1.Pod) resource.Quantity { return calledFromExported(pod) }

type Reaper struct {
	cs    kubernetes.Interface
	queue workqueue.TypedRateLimitingInterface[string]
}

func (r *Reaper) Work(ctx context.Context) {
	for {
		name, closed := r.queue.Get()
		if closed {
			return
		}
		r.reap(ctx, name)
		r.queue.Done(name)
	}
}

func (r *Reaper) reap(ctx context.Context, name string) {
	if name == "" {
		return
	}
	if err := r.cs.CoreV1().Pods("home").Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		klog.Fatalf("deleting %s: %v", name, err) // want `an error from the API server leads to .klog\.Fatalf.`
	}
}

func (r *Reaper) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if err := r.cs.CoreV1().Pods("home").Delete(req.Context(), req.URL.Path, metav1.DeleteOptions{}); err != nil {
		klog.ErrorS(err, "deleting")
		os.Exit(1) // want `an error from the API server leads to .os\.Exit.`
	}
	w.WriteHeader(http.StatusNoContent)
}

var Requests = handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []reconcile.Request {
	size := resource.MustParse(o.GetLabels()["size"]) // want `.resource\.MustParse. is given cluster data in .o\.GetLabels\(\)\["size"\].`
	return make([]reconcile.Request, size.Value())
})

var indexers = cache.Indexers{"size": func(obj any) ([]string, error) {
	size := resource.MustParse(obj.(*corev1.Pod).Labels["size"]) // want `from an index func`
	return []string{size.String()}, nil
}}
