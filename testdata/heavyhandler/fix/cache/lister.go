// Package cache has handlers that ask the server for what their owner has in a cache.
package cache

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	appslisters "k8s.io/client-go/listers/apps/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

type reloader struct {
	cs          kubernetes.Interface
	deployments appslisters.DeploymentLister
	nodes       coreinformers.NodeInformer
	queue       workqueue.TypedInterface[cache.ObjectName]
}

func (r *reloader) getsOne(obj any) {
	ctx := context.Background()
	secret := obj.(*corev1.Secret)
	user, err := r.cs.AppsV1().Deployments(secret.Namespace).Get(ctx, secret.Name, metav1.GetOptions{}) // want `getsOne. reads .*DeploymentInterface.Get`
	if err == nil && !user.Spec.Paused {
		r.queue.Add(cache.MetaObjectToName(user))
	}
}

func (r *reloader) listsBySelector(obj any) {
	config := obj.(*corev1.ConfigMap)
	set := labels.Set{"example.com/config": config.Name}
	users, err := r.cs.AppsV1().Deployments(config.Namespace).List(context.TODO(), metav1.ListOptions{LabelSelector: set.String()}) // want `listsBySelector. reads .*DeploymentInterface.List`
	if err != nil || len(users.Items) == 0 {
		return
	}
	klog.InfoS("Reloading", "first", klog.KObj(&users.Items[0]))
	for _, user := range users.Items {
		if !isPaused(user) {
			r.queue.Add(cache.NewObjectName(user.Namespace, user.Name))
		}
	}
}

func (r *reloader) listsByText(obj any) {
	config := obj.(*corev1.ConfigMap)
	api := r.cs.AppsV1().Deployments(config.Namespace)
	users, _ := api.List(context.TODO(), metav1.ListOptions{LabelSelector: "example.com/config=" + config.Name}) // want `listsByText. reads .*DeploymentInterface.List`
	klog.InfoS("Reloading", "count", len(users.Items))
}

func (r *reloader) listsByFormat(obj any) {
	const label = "example.com/zone"
	nodes, _ := r.cs.CoreV1().Nodes().List(context.TODO(), metav1.ListOptions{LabelSelector: fmt.Sprintf("%s=%s", label, obj.(*corev1.Pod).Labels[label])}) // want `listsByFormat. reads .*NodeInterface.List`
	klog.InfoS("Placing", "choices", len(nodes.Items))
}

func isPaused(d appsv1.Deployment) bool { return d.Spec.Paused }

func (r *reloader) filtersByHelper(obj any) bool {
	pod, ok := obj.(*corev1.Pod)
	return ok && r.isOnEdge(pod) // want `reads .*\(.reloader.isOnEdge → NodeInterface.Get.\)`
}

func (r *reloader) isOnEdge(pod *corev1.Pod) bool {
	node, err := r.cs.CoreV1().Nodes().Get(context.TODO(), pod.Spec.NodeName, metav1.GetOptions{})
	return err == nil && node.Labels["edge"] != ""
}

func (r *reloader) changesWhatItGets(obj any) {
	node, err := r.cs.CoreV1().Nodes().Get(context.TODO(), obj.(*corev1.Pod).Spec.NodeName, metav1.GetOptions{}) // want `changesWhatItGets. reads .*NodeInterface.Get`
	if err != nil {
		return
	}
	node.ManagedFields = nil
	klog.InfoS("Scheduled", "node", node)
}

func (r *reloader) handlers() []cache.ResourceEventHandler {
	return []cache.ResourceEventHandler{
		cache.ResourceEventHandlerFuncs{AddFunc: r.getsOne},
		cache.ResourceEventHandlerFuncs{AddFunc: r.listsBySelector},
		cache.ResourceEventHandlerFuncs{AddFunc: r.changesWhatItGets},
		cache.ResourceEventHandlerFuncs{AddFunc: r.listsByText, DeleteFunc: r.listsByFormat},
		cache.FilteringResourceEventHandler{FilterFunc: r.filtersByHelper},
	}
}
