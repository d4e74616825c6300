package queue

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// evictor's handlers leave the work, and its errors, to a typed helper.
type evictor struct {
	cs kubernetes.Interface
}

func newEvictor(cs kubernetes.Interface, pods cache.SharedInformer) (*evictor, error) {
	e := new(evictor)
	e.cs = cs
	handlers := cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) {
			pod := obj.(*corev1.Pod)
			e.evict(pod) // want `writes to the API server`
		},
		UpdateFunc: func(oldObj, newObj any) {
			before, after := oldObj.(*corev1.Pod), newObj.(*corev1.Pod)
			if before.Status.Phase != after.Status.Phase {
				e.evict(after) // want `writes to the API server`
			}
		},
	}
	_, err := pods.AddEventHandler(handlers)
	return e, err
}

func (e *evictor) Run(ctx context.Context) { <-ctx.Done() }

func (e *evictor) evict(pod *corev1.Pod) {
	if pod.Status.Phase != corev1.PodFailed || pod.DeletionTimestamp != nil {
		return
	}
	klog.InfoS("evicting", "pod", klog.KObj(pod))
	err := e.cs.CoreV1().Pods(pod.Namespace).Delete(context.TODO(), pod.Name, metav1.DeleteOptions{})
	if err != nil {
		klog.ErrorS(err, "evicting")
	}
}
