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

// seeder's handlers use Start's context, and its filter is a literal.
type seeder struct {
	cs    kubernetes.Interface
	label string
}

func (s *seeder) Start(ctx context.Context, namespaces cache.SharedInformer) error {
	_, err := namespaces.AddEventHandler(cache.FilteringResourceEventHandler{
		FilterFunc: func(obj any) bool {
			namespace, ok := obj.(*corev1.Namespace)
			return ok && namespace.Labels[s.label] != ""
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { s.seed(ctx, obj.(*corev1.Namespace)) },    // want `reads from the API server`
			UpdateFunc: func(_, obj any) { s.seed(ctx, obj.(*corev1.Namespace)) }, // want `reads from the API server`
		},
	})
	return err
}

func (s *seeder) seed(ctx context.Context, namespace *corev1.Namespace) {
	accounts := s.cs.CoreV1().ServiceAccounts(namespace.Name)
	_, err := accounts.Get(ctx, "builder", metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		_, err = accounts.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "builder"}}, metav1.CreateOptions{})
	}
	if err != nil {
		klog.ErrorS(err, "Seeding a namespace")
	}
}
