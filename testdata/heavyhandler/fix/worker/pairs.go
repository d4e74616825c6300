package worker

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// A sealer's keys are pairs of a namespace and a name.
type sealer struct {
	core  typedcore.CoreV1Interface
	pods  corelisters.PodLister
	queue workqueue.TypedRateLimitingInterface[types.NamespacedName]
}

func (s *sealer) work(ctx context.Context) {
	key, _ := s.queue.Get()
	defer s.queue.Done(key)
	if s.unseal(ctx, key.Namespace, key.Name) != nil || s.expire(ctx, key) != nil {
		return
	}
	if pod, err := s.pods.Pods(key.Namespace).Get(key.Name); err == nil {
		_ = s.seal(ctx, pod)
	}
}

func (s *sealer) unseal(ctx context.Context, namespace, name string) error {
	return s.core.Secrets(namespace).Delete(ctx, name, metav1.DeleteOptions{})
}

func (s *sealer) expire(ctx context.Context, key types.NamespacedName) error {
	return s.core.ConfigMaps(key.Namespace).Delete(ctx, key.Name, metav1.DeleteOptions{})
}

func (s *sealer) seal(ctx context.Context, pod *corev1.Pod) error {
	_, err := s.core.Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (s *sealer) givesBothParts(obj any) {
	pod := obj.(*corev1.Pod)
	_ = s.unseal(context.TODO(), pod.Namespace, pod.Name) // want `sealer.unseal → SecretInterface.Delete`
}

func (s *sealer) assertsInPlace(obj any) {
	_ = s.seal(context.TODO(), obj.(*corev1.Pod)) // want `sealer.seal → PodInterface.UpdateStatus`
}

func (s *sealer) setsDeadline(obj any) {
	pod := obj.(*corev1.Pod)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_ = s.expire(ctx, types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}) // want `sealer.expire → ConfigMapInterface.Delete`
}

func (s *sealer) watch(informer cache.SharedInformer) {
	_, _ = informer.AddEventHandler(funcs{AddFunc: s.givesBothParts})
	_, _ = informer.AddEventHandler(funcs{AddFunc: s.assertsInPlace})
	_, _ = informer.AddEventHandler(funcs{AddFunc: s.setsDeadline})
}
