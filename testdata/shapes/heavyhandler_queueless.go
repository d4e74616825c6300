package shapes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

type sweeper struct {
	api      typedcore.ConfigMapInterface
	informer cache.SharedIndexInformer
}

func newSweeper(api typedcore.ConfigMapInterface, informer cache.SharedIndexInformer) (*sweeper, error) {
	s := &sweeper{api: api, informer: informer}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: s.added})
	return s, err
}

func (s *sweeper) Run(ctx context.Context) {
	s.informer.RunWithContext(ctx)
}

func (s *sweeper) added(obj any) {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		return
	}
	if err := s.api.Delete(context.TODO(), pod.Name, metav1.DeleteOptions{}); err != nil {
		utilruntime.HandleError(err)
	}
}
