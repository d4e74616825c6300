package queue

import (
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// saveSecrets has no type, but a context at the registration.
func saveSecrets(ctx context.Context, secrets coreinformers.TypedSecretInformer, path string) error {
	_, err := secrets.TypedInformer().AddTypedEventHandler(cache.TypedResourceEventHandlerFuncs[*corev1.Secret]{
		UpdateFunc: func(_, secret *corev1.Secret) {
			if err := os.WriteFile(path, secret.Data["token"], 0o600); err != nil { // want `does file I/O`
				klog.ErrorS(err, "saving")
			}
		},
	})
	return err
}

// binder makes and runs an informer of its own, and is its handler.
type binder struct{ cs kubernetes.Interface }

func (b *binder) Run(ctx context.Context, lw cache.ListerWatcher) {
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: lw,
		ObjectType:    &corev1.PersistentVolume{},
		Handler:       b,
	})
	informer.RunWithContext(ctx)
}

func (b *binder) OnAdd(obj any, _ bool) {
	volume := obj.(*corev1.PersistentVolume).DeepCopy()
	volume.Status.Phase = corev1.VolumeAvailable
	if _, err := b.cs.CoreV1().PersistentVolumes().UpdateStatus(context.TODO(), volume, metav1.UpdateOptions{}); err != nil { // want `writes to the API server`
		klog.ErrorS(err, "offering")
	}
}

func (b *binder) OnUpdate(_, _ any) {}

func (b *binder) OnDelete(obj any) { klog.InfoS("gone", "object", obj) }
