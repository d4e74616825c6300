// Package operator leaves its clients and its notifier to its importers.
package operator

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type Reconciler struct {
	client.Client
	Reader client.Reader
	// Uncached is for Reconcile alone.
	Uncached client.Reader
}

func (r *Reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	return reconcile.Result{}, r.Uncached.Get(ctx, req.NamespacedName, &corev1.Secret{})
}

func (r *Reconciler) Handler() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(r.users)
}

func (r *Reconciler) users(ctx context.Context, secret client.Object) []reconcile.Request {
	if err := r.Get(ctx, client.ObjectKey{Name: secret.GetNamespace()}, &corev1.Namespace{}); err != nil {
		return nil
	}
	return podsIn(ctx, r.Reader, secret.GetNamespace())
}

func podsIn(ctx context.Context, reader client.Reader, namespace string) (requests []reconcile.Request) {
	var pods corev1.PodList
	_ = reader.List(ctx, &pods, client.InNamespace(namespace))
	for _, pod := range pods.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&pod)})
	}
	return requests
}

type Notifier interface{ Notify(text string) }

func Announce(informer cache.SharedInformer, notifier Notifier) {
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { notifier.Notify(obj.(*corev1.Pod).Name) },
	})
}

func AnnounceLater(informer cache.SharedInformer, notifier Notifier) {
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { go notifier.Notify(obj.(*corev1.Pod).Name) },
	})
}
