// Package odd has handlers that are written in ways which an edit must not trip over.
package odd

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

type funcs = cache.ResourceEventHandlerFuncs

func registersAnother(ctx context.Context, spaces, pods cache.SharedInformer, core typedcore.CoreV1Interface) {
	_, _ = spaces.AddEventHandler(funcs{AddFunc: func(obj any) {
		space := obj.(*corev1.Namespace).Name
		if err := core.Secrets(space).Delete(ctx, "setup", metav1.DeleteOptions{}); err != nil { // want `writes .*SecretInterface.Delete`
			return
		}
		_, _ = pods.AddEventHandler(funcs{AddFunc: func(obj any) {
			if err := core.Services(space).Delete(ctx, obj.(*corev1.Pod).Name, metav1.DeleteOptions{}); err != nil { // want `writes .*ServiceInterface.Delete`
				klog.ErrorS(err, "Deleting the service")
			}
		}})
	}})
}

func jumpsBack(ctx context.Context, nodes typedcore.NodeInterface, again func() bool) funcs {
	return funcs{AddFunc: func(obj any) {
	start:
		if err := nodes.Delete(ctx, obj.(*corev1.Node).Name, metav1.DeleteOptions{}); err != nil { // want `writes .*NodeInterface.Delete`
			klog.ErrorS(err, "Deleting the node")
		}
		if again() {
			goto start
		}
	}}
}

func inParentheses(ctx context.Context, mgr ctrl.Manager) predicate.Predicate {
	reader := (mgr.GetAPIReader)()
	return predicate.NewPredicateFuncs(func(obj client.Object) bool {
		return reader.Get(ctx, client.ObjectKeyFromObject(obj), &corev1.ConfigMap{}) == nil // want `predicate reads`
	})
}

func registersFirst(ctx context.Context, spaces, pods cache.SharedInformer, core typedcore.CoreV1Interface) {
	_, _ = spaces.AddEventHandler(funcs{AddFunc: func(space any) {
		_, _ = pods.AddEventHandler(funcs{AddFunc: func(obj any) {
			_ = core.Services("").Delete(ctx, obj.(*corev1.Pod).Name, metav1.DeleteOptions{}) // want `writes .*ServiceInterface.Delete`
		}})
		_ = core.Secrets(space.(*corev1.Namespace).Name).Delete(ctx, "setup", metav1.DeleteOptions{}) // want `writes .*SecretInterface.Delete`
	}})
}

func declaresContext(core typedcore.CoreV1Interface) handler.Funcs {
	return handler.Funcs{CreateFunc: func(ctx context.Context, e event.CreateEvent, _ workqueue.TypedRateLimitingInterface[ctrl.Request]) {
		if e.Object.GetNamespace() != "" {
			pod, err := core.Pods(e.Object.GetNamespace()).Get(ctx, "agent", metav1.GetOptions{}) // want `reads .*PodInterface.Get`
			if err != nil {
				return
			}
			var ctx = klog.NewContext(ctx, klog.Background())
			klog.FromContext(ctx).Info("Found the agent", "pod", pod.Name)
		}
	}}
}
