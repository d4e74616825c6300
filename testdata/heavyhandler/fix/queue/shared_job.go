// Package queue has handlers that get a queue and a worker.
package queue

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// provisioner's updates go through its add handler.
type provisioner struct {
	cs       kubernetes.Interface
	informer cache.SharedIndexInformer
}

func newProvisioner(cs kubernetes.Interface, informer cache.SharedIndexInformer) (*provisioner, error) {
	p := &provisioner{cs: cs, informer: informer}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    p.seen,
		UpdateFunc: func(_, obj any) { p.seen(obj) }, // want `writes to the API server`
	})
	return p, err
}

func (p *provisioner) Start(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

func (p *provisioner) seen(obj any) {
	namespace, ok := obj.(*corev1.Namespace)
	// Only tenants have a quota.
	if !ok || namespace.Labels["tenant"] == "" {
		return
	}
	// One quota is enough.
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "tenant"}}
	_, err := p.cs.CoreV1().ResourceQuotas(namespace.Name).Create(context.TODO(), quota, metav1.CreateOptions{}) // want `writes to the API server`
	if apierrors.IsAlreadyExists(err) {
		return
	}
	if err != nil {
		klog.ErrorS(err, "creating the quota")
	}
}
