package cache

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

func (r *reloader) watchesWithLeftovers(informer cache.SharedInformer) {
	informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: r.listsWithTimeout, DeleteFunc: r.listsByVariable})
	informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: r.listsByOptions})
}

func (r *reloader) listsWithTimeout(any) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	nodes, _ := r.cs.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: "pool=spot,os=linux"}) // want `listsWithTimeout. reads .*NodeInterface.List`
	klog.InfoS("Placing", "choices", len(nodes.Items))
}

func (r *reloader) listsByVariable(obj any) {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		return
	}
	selector := fmt.Sprintf("zone=%s", pod.Labels["zone"])
	nodes, _ := r.cs.CoreV1().Nodes().List(context.TODO(), metav1.ListOptions{LabelSelector: selector}) // want `listsByVariable. reads .*NodeInterface.List`
	klog.InfoS("Placing", "choices", len(nodes.Items))
}

func (r *reloader) listsByOptions(obj any) {
	options := metav1.ListOptions{LabelSelector: "zone=" + obj.(*corev1.Pod).Labels["zone"]}
	nodes, _ := r.cs.CoreV1().Nodes().List(context.TODO(), options) // want `listsByOptions. reads .*NodeInterface.List`
	klog.InfoS("Placing", "choices", len(nodes.Items))
}

func (r *reconciler) holdsAPIReader(mgr ctrl.Manager) predicate.Predicate {
	reader := mgr.GetAPIReader()
	return predicate.NewPredicateFuncs(func(obj client.Object) bool {
		return reader.Get(context.TODO(), client.ObjectKey{Name: obj.GetNamespace()}, &corev1.Namespace{}) == nil // want `predicate reads .*Reader.Get`
	})
}

func (r *reconciler) matchesLabels() predicate.Predicate {
	return predicate.NewPredicateFuncs(func(obj client.Object) bool {
		pods, err := r.cs.CoreV1().Pods(obj.GetNamespace()).List(context.TODO(), metav1.ListOptions{LabelSelector: "app=" + obj.GetName()}) // want `predicate reads .*PodInterface.List`
		return err == nil && len(pods.Items) > 0
	})
}
