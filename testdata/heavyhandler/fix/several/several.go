// Package several has handlers that make several requests, or go on after one has failed.
package several

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

type janitor struct {
	core  typedcore.CoreV1Interface
	ready chan string
}

func (j *janitor) goesOnInLoop(obj any) {
	pod := obj.(*corev1.Pod)
	owned, err := j.core.Secrets(pod.Namespace).List(context.TODO(), metav1.ListOptions{}) // want `goesOnInLoop. reads`
	if err != nil {
		klog.ErrorS(err, "Cannot list")
		return
	}
	for _, secret := range owned.Items {
		if err := j.core.Secrets(pod.Namespace).Delete(context.TODO(), secret.Name, metav1.DeleteOptions{}); err != nil { // want `goesOnInLoop. writes`
			klog.ErrorS(err, "Cannot delete")
			continue
		}
		klog.InfoS("Deleted", "secret", secret.Name)
	}
}

func (j *janitor) goesOnInHelper(obj any) {
	j.removeBoth(obj.(*corev1.Pod)) // want `goesOnInHelper. writes`
}

func (j *janitor) removeBoth(pod *corev1.Pod) {
	if err := j.core.Services(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		klog.ErrorS(err, "Cannot delete the service")
	}
	if err := j.core.ServiceAccounts(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil {
		klog.ErrorS(err, "Cannot delete the account")
	}
}

func (j *janitor) hasTwoTasks(obj any) {
	pod := obj.(*corev1.Pod)
	if pod.Labels["token"] != "" {
		if err := j.core.Secrets(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil { // want `hasTwoTasks. writes .*SecretInterface`
			klog.ErrorS(err, "Cannot delete the token")
		}
	}
	if pod.Labels["config"] != "" {
		if err := j.core.ConfigMaps(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil { // want `hasTwoTasks. writes .*ConfigMapInterface`
			klog.ErrorS(err, "Cannot delete the configuration")
		}
	}
}

func (j *janitor) announcesAfterWrite(obj any) {
	node := obj.(*corev1.Node)
	if _, err := j.core.Namespaces().Create(context.TODO(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: node.Name}}, metav1.CreateOptions{}); err != nil { // want `announcesAfterWrite. writes`
		klog.ErrorS(err, "Cannot create")
	}
	j.ready <- node.Name
}

func (j *janitor) watch(informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: j.goesOnInLoop})
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: j.goesOnInHelper})
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: j.hasTwoTasks})
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: j.announcesAfterWrite})
}

// A watcher is compared as a part of a watch, so it cannot hold a queue.
type watcher struct {
	nodes typedcore.NodeInterface
}

type watch struct {
	watcher watcher
	name    string
}

func (w *watch) equals(other *watch) bool { return *w == *other }

func (w *watcher) isCompared(obj any) {
	if _, err := w.nodes.UpdateStatus(context.TODO(), obj.(*corev1.Node), metav1.UpdateOptions{}); err != nil { // want `isCompared. writes`
		klog.ErrorS(err, "Cannot update")
	}
}

func (w *watcher) handlers() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{AddFunc: w.isCompared}
}
