package fix

import (
	"context"
	"os"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"example.com/testdata/datapanic/across/manifests"
)

func Textbook(ctx context.Context, c client.Client, claim *corev1.PersistentVolumeClaim) error {
	size := resource.MustParse(claim.Annotations["size"]) // want `is given cluster data in .claim`
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: size}
	return c.Update(ctx, claim)
}

func InLoop(ctx context.Context, c client.Client, pods []*corev1.Pod) error {
	for _, pod := range pods {
		klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data in .pod`
		if err := c.Delete(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}

func callerGoesOn(pod *corev1.Pod) (resource.Quantity, error) {
	return resource.MustParse(pod.Labels["size"]), nil // want `GoesOn → callerGoesOn`
}

func GoesOn(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	if _, err := callerGoesOn(pod); err != nil {
		klog.Error(err)
	}
	return c.Delete(ctx, pod)
}

func callerExits(pod *corev1.Pod) (resource.Quantity, error) {
	return resource.MustParse(pod.Labels["size"]), nil // want `Exits → callerExits`
}

func Exits(pod *corev1.Pod) {
	if _, err := callerExits(pod); err != nil {
		os.Exit(1)
	}
}

type Deleter struct{ client.Client }

func (r *Deleter) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	if err := r.onlyLogged(ctx); err != nil {
		klog.Error(err)
	}
	if err := r.tested(ctx); apierrors.IsNotFound(err) {
		return ctrl.Result{Requeue: true}, err
	} else if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, nil
}

func (r *Deleter) onlyLogged(ctx context.Context) error {
	runtime.Must(r.Delete(ctx, &corev1.Pod{})) // want `API server leads to .runtime.Must`
	return nil
}

func (r *Deleter) tested(ctx context.Context) error {
	runtime.Must(r.Delete(ctx, &corev1.Pod{})) // want `API server leads to .runtime.Must`
	return nil
}

func die(text string) { klog.Fatal(text) }

func OwnFatal(pod *corev1.Pod) error {
	if pod.Labels["zone"] == "" {
		die("no zone") // want `OwnFatal → die`
	}
	return nil
}

func Shard(text string) (int, error) { return strconv.Atoi(text) }

func MustShard(text string) int {
	n, err := Shard(text)
	runtime.Must(err)
	return n
}

func OwnMust(pod *corev1.Pod) (int, error) {
	return MustShard(pod.Labels["shard"]), nil // want `OwnMust → MustShard`
}

func MustSize(text string) resource.Quantity { return resource.MustParse(text) }

func NoVariant(pod *corev1.Pod) (resource.Quantity, error) {
	return MustSize(pod.Labels["size"]), nil // want `NoVariant → MustSize`
}

func NoMessage(pod *corev1.Pod) error {
	if pod.Labels["zone"] == "" {
		os.Exit(1) // want `can lead to .os.Exit`
	}
	return nil
}

func DeadCode(pod *corev1.Pod) error {
	if pod.Labels["zone"] == "" {
		klog.Fatal("no zone") // want `can lead to .klog.Fatal`
		pod.Labels["zone"] = "a"
	}
	return nil
}

func namedResult(pod *corev1.Pod) (size resource.Quantity) {
	size = resource.MustParse(pod.Labels["size"]) // want `Helpers → namedResult`
	return
}

func recursive(pod *corev1.Pod, n int) {
	if klog.Info(resource.MustParse(pod.Labels["size"])); n > 0 { // want `Helpers → recursive`
		recursive(pod, n-1)
	}
}

func usedElsewhere(pod *corev1.Pod) resource.Quantity {
	return resource.MustParse(pod.Labels["size"]) // want `→ usedElsewhere`
}

func Helpers(pod *corev1.Pod) error {
	recursive(pod, 1)
	klog.Info(namedResult(pod))
	return nil
}

func inPredicate(o client.Object) bool {
	size := resource.MustParse(o.GetLabels()["size"]) // want `from a predicate`
	return size.IsZero()
}

var Sized = predicate.NewPredicateFuncs(inPredicate)

var Handlers = []cache.ResourceEventHandler{
	cache.ResourceEventHandlerFuncs{DeleteFunc: ownTombstoneCode},
	cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) { keyInCallee(obj) }},
	cache.FilteringResourceEventHandler{
		FilterFunc: exposingFilter,
		Handler:    cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) { klog.Info(obj.(*corev1.Pod)) }},
	},
}

func ownTombstoneCode(obj any) {
	if _, missed := obj.(cache.DeletedFinalStateUnknown); missed {
		klog.Info("missed a delete")
	}
	klog.Info(obj.(*corev1.Pod)) // want `can be a tombstone`
}

func keyInCallee(obj any) {
	_, err := cache.MetaNamespaceKeyFunc(obj)
	runtime.Must(err) // want `a tombstone leads to .runtime.Must`
}

func exposingFilter(obj any) bool {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		panic("not a pod") // want `a tombstone leads to a panic.* from a filter`
	}
	return pod.Spec.HostNetwork
}

func handlerElsewhere(obj any) {
	klog.Info(obj.(*corev1.Pod)) // want `can be a tombstone`
}

func crashesInImport(pod *corev1.Pod) {
	klog.Info(manifests.Claim(pod.Name, manifests.Options{Size: pod.Labels["size"]})) // want `manifests.Claim → storage`
}

func InGoroutine(pod *corev1.Pod) error {
	go func() {
		klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data in .pod`
	}()
	return nil
}

func AfterGoto(pod *corev1.Pod) error {
	if pod.Name == "" {
		goto done
	}
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data in .pod`
done:
	return nil
}

func DeferOverwrites(ctx context.Context, c client.Client, pod *corev1.Pod) (err error) {
	defer func() { err = c.Status().Update(ctx, pod) }()
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data in .pod`
	return nil
}

func AfterReceive(pod *corev1.Pod, turn chan int) error {
	klog.Info(<-turn, resource.MustParse(pod.Labels["size"])) // want `is given cluster data in .pod`
	return nil
}
