// Package builds has handlers in a file that some builds lack.
package builds

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

type controller struct {
	core typedcore.CoreV1Interface
}

func (c *controller) podDeleted(obj any) {
	if pod, ok := obj.(*corev1.Pod); ok {
		if err := c.core.Secrets(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil { // want `podDeleted. writes`
			klog.ErrorS(err, "Cannot clean up")
		}
	}
}

type funcs = cache.ResourceEventHandlerFuncs

// The handler above holds back no other in its file.
func watchClaims(informer cache.SharedInformer, volumes typedcore.PersistentVolumeInterface) {
	_, _ = informer.AddEventHandler(funcs{AddFunc: func(obj any) {
		if err := volumes.Delete(context.TODO(), obj.(*corev1.PersistentVolumeClaim).Name, metav1.DeleteOptions{}); err != nil { // want `add handler writes`
			klog.ErrorS(err, "Cannot delete the volume")
		}
	}})
}
