// Package lasting has work that uses what would be out of date, or used up, by the time it runs.
package lasting

import (
	"context"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

type (
	funcs    = cache.ResourceEventHandlerFuncs
	requests = workqueue.TypedRateLimitingInterface[ctrl.Request]
)

func requestKeepsContext() handler.Funcs {
	return handler.Funcs{DeleteFunc: func(ctx context.Context, e event.DeleteEvent, _ requests) {
		req, _ := http.NewRequestWithContext(ctx, http.MethodDelete, "http://inventory.test/"+e.Object.GetName(), nil)
		if _, err := http.DefaultClient.Do(req); err != nil { // want `HTTP request`
			klog.ErrorS(err, "Removing the node")
		}
	}}
}

func bodyIsUsedUp() funcs {
	return funcs{AddFunc: func(obj any) {
		body := strings.NewReader(obj.(*corev1.Node).Name)
		if _, err := http.Post("http://inventory.test", "text/plain", body); err != nil { // want `HTTP request`
			klog.ErrorS(err, "Adding the node")
		}
	}}
}

func redeclaresContext(core typedcore.CoreV1Interface) handler.Funcs {
	return handler.Funcs{CreateFunc: func(ctx context.Context, e event.CreateEvent, _ requests) {
		if e.Object.GetNamespace() != "" {
			pod, err := core.Pods(e.Object.GetNamespace()).Get(ctx, "agent", metav1.GetOptions{}) // want `reads .*PodInterface.Get`
			if err != nil {
				return
			}
			ctx := klog.NewContext(ctx, klog.Background())
			klog.FromContext(ctx).Info("Found the agent", "pod", pod.Name)
		}
	}}
}

func onlyTailUsesContext(core typedcore.CoreV1Interface) handler.Funcs {
	exists := func(name string) bool {
		_, err := core.Namespaces().Get(context.TODO(), name, metav1.GetOptions{})
		return err == nil
	}
	return handler.Funcs{CreateFunc: func(ctx context.Context, e event.CreateEvent, q requests) {
		namespace := e.Object.GetNamespace()
		if namespace != "" && !exists(namespace) { // want `reads .*NamespaceInterface.Get`
			return
		}
		ctrl.LoggerFrom(ctx).Info("Enqueueing")
		q.Add(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(e.Object)})
	}}
}

func answerIsSettled() predicate.Funcs {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		changed := e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration()
		if _, err := http.Get("http://inventory.test/refresh"); err != nil { // want `HTTP request`
			return changed
		}
		return changed
	}}
}

func answerIsNotSettled() predicate.Funcs {
	return predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool {
		reachable := false
		if _, err := http.Get("http://inventory.test/health"); err != nil { // want `HTTP request`
			return reachable
		}
		reachable = true
		return reachable
	}}
}

func cordon(ctx context.Context, nodes typedcore.NodeInterface, name string) error {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	node.Spec.Unschedulable = true
	_, err := nodes.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func testsWhatWorkSets(ctx context.Context, known corelisters.NodeLister, nodes typedcore.NodeInterface) funcs {
	return funcs{AddFunc: func(obj any) {
		pod := obj.(*corev1.Pod)
		node, err := known.Get(pod.Spec.NodeName)
		if err != nil || node.Spec.Unschedulable {
			return
		}
		if err := cordon(ctx, nodes, node.Name); err != nil { // want `cordon → NodeInterface.Update`
			klog.ErrorS(err, "Cordoning the node")
		}
	}}
}
