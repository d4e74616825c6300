package queue

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// janitor needs the last state, and one failed delete must not keep it from the others.
type janitor struct {
	cs kubernetes.Interface
}

func newJanitor(cs kubernetes.Interface, accounts cache.SharedInformer) (*janitor, error) {
	j := &janitor{
		cs: cs,
	}
	_, err := accounts.AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: j.gone})
	return j, err
}

func (j *janitor) Run(stopCh <-chan struct{}) { <-stopCh }

func (j *janitor) gone(obj interface{}) {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		obj = tombstone.Obj
	}
	account, ok := obj.(*corev1.ServiceAccount)
	if !ok {
		return
	}
	secrets := j.cs.CoreV1().Secrets(account.Namespace)
	for _, secret := range account.Secrets {
		if err := secrets.Delete(context.TODO(), secret.Name, metav1.DeleteOptions{}); err != nil { // want `writes to the API server`
			klog.ErrorS(err, "removing a secret")
			continue
		}
		klog.InfoS("removed a secret")
	}
}
