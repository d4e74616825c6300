package cache

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

type reconciler struct {
	live   client.Reader
	cached client.Client
	cs     kubernetes.Interface
}

func setUp(mgr ctrl.Manager, cs kubernetes.Interface) (predicate.Predicate, handler.EventHandler) {
	r := &reconciler{live: mgr.GetAPIReader(), cached: mgr.GetClient(), cs: cs}
	return predicate.NewPredicateFuncs(r.usesAPIReader), handler.EnqueueRequestsFromMapFunc(r.usesClientset)
}

func (r *reconciler) passesAPIReader() predicate.Predicate {
	return predicate.NewPredicateFuncs(func(obj client.Object) bool {
		return HasPods(r.live, obj.GetName()) // want `predicate reads .*HasPods → Reader.List`
	})
}

func HasPods(reader client.Reader, namespace string) bool {
	var pods corev1.PodList
	return reader.List(context.TODO(), &pods, client.InNamespace(namespace)) == nil && len(pods.Items) > 0
}

func (r *reconciler) usesAPIReader(obj client.Object) bool {
	var namespace corev1.Namespace
	err := r.live.Get(context.TODO(), client.ObjectKey{Name: obj.GetNamespace()}, &namespace) // want `usesAPIReader. reads .*Reader.Get`
	return err == nil && namespace.Labels["managed"] == "true"
}

func (r *reconciler) usesClientset(ctx context.Context, obj client.Object) (requests []ctrl.Request) {
	pods, err := r.cs.CoreV1().Pods(obj.GetNamespace()).List(ctx, metav1.ListOptions{}) // want `usesClientset. reads .*PodInterface.List`
	if err != nil {
		return nil
	}
	for _, pod := range pods.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&pod)})
	}
	return requests
}
