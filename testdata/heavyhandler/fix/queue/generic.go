package queue

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

// shadow is generic, has typed handlers, and ignores its errors in a helper.
type shadow[T any] struct {
	secrets typedcore.SecretInterface
	options T
}

func newShadow[T any](secrets typedcore.SecretInterface, pods coreinformers.TypedPodInformer) (*shadow[T], error) {
	s := &shadow[T]{secrets: secrets}
	_, err := pods.TypedInformer().AddTypedEventHandler(coreinformers.PodHandlerFuncs{AddFunc: s.added, DeleteFunc: s.deleted})
	return s, err
}

func (s *shadow[T]) Run(ctx context.Context) {
	<-ctx.Done()
}

func (s *shadow[T]) added(pod *corev1.Pod) {
	if pod.Spec.NodeName == "" {
		return
	}
	s.create(pod.Name) // want `writes to the API server`
}

func (s *shadow[T]) deleted(gone cache.DeletedObject[*corev1.Pod]) {
	_ = s.secrets.Delete(context.TODO(), gone.GetName(), metav1.DeleteOptions{}) // want `writes to the API server`
}

func (s *shadow[T]) create(name string) {
	_, _ = s.secrets.Create(context.TODO(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
}
