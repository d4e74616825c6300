package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/staleretry/find/store"
)

func WrapperAndWriteElsewhere(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return store.Persist(func() error {
		return store.Put(ctx, api, store.Labelled(pod, "a")) // want `the object is sent again through .store.Put`
	})
}

func ReadElsewhere(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return store.Persist(func() error {
		if err := store.Reload(ctx, c, pod); err != nil {
			return err
		}
		pod.Spec.Hostname = "a"
		return c.Update(ctx, pod)
	})
}

func CallsAFaultyHelper(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return store.Insist(ctx, api, pod)
}

func InterfaceWiredElsewhere(ctx context.Context, saver store.Saver, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return saver.Save(ctx, pod) // want `.pod. is sent again through .saver.Save → store.Put`
	})
}

type writer interface {
	write(context.Context, *corev1.Pod) error
}

type (
	plainWriter   struct{ c client.Client }
	carefulWriter struct{ c client.Client }
)

var writers = []writer{plainWriter{}, carefulWriter{}}

func (w plainWriter) write(ctx context.Context, pod *corev1.Pod) error { return w.c.Update(ctx, pod) }

func (w carefulWriter) write(ctx context.Context, pod *corev1.Pod) error {
	if err := store.Reload(ctx, w.c, pod); err != nil {
		return err
	}
	pod.Spec.Hostname = "a"
	return w.c.Update(ctx, pod)
}

func OneImplementationReads(ctx context.Context, w writer, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error { return w.write(ctx, pod) })
}

func OneEntryOfATableDoesNotRead(ctx context.Context, i int, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return writers[i].write(ctx, pod) // want `.pod. is sent again through .plainWriter.write`
	})
}

type Syncer struct {
	c    client.Client
	pod  *corev1.Pod
	save func(context.Context, *corev1.Pod) error
}

func NewSyncer(c client.Client) *Syncer {
	s := &Syncer{c: c}
	s.save = s.put
	return s
}

func (s *Syncer) put(ctx context.Context, pod *corev1.Pod) error { return s.c.Update(ctx, pod) }

func (s *Syncer) FuncField(ctx context.Context, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return s.save(ctx, pod) // want `.pod. is sent again through .Syncer.put`
	})
}

func (s *Syncer) flush() error { return s.c.Update(context.TODO(), s.pod) }

func (s *Syncer) MethodValue() error {
	return retry.RetryOnConflict(retry.DefaultRetry, s.flush) // want `the object is sent again through .Syncer.flush`
}

func (s *Syncer) reload() error {
	pod := &corev1.Pod{}
	err := s.c.Get(context.TODO(), client.ObjectKeyFromObject(s.pod), pod)
	s.pod = pod
	return err
}

func (s *Syncer) FieldReloadedByAMethod() error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := s.reload(); err != nil {
			return err
		}
		s.pod.Spec.Hostname = "a"
		return s.flush()
	})
}

func CallbackMayRead(ctx context.Context, c client.Client, pod *corev1.Pod, prepare func() error) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := prepare(); err != nil {
			return err
		}
		return c.Update(ctx, pod)
	})
}

func CallbackOnlyChanges(ctx context.Context, c client.Client, pod *corev1.Pod, change func(*corev1.Pod)) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		change(pod)
		return c.Update(ctx, pod) // want `.pod. is sent again`
	})
}

func ClientMethodAsValue[T runtime.Object](ctx context.Context, obj T, put func(context.Context, T, metav1.UpdateOptions) (T, error)) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := put(ctx, obj, update) // want `.obj. is sent again`
		return err
	})
}

func ReadInADeferredCall(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		defer func() {
			if apierrors.IsConflict(err) {
				_ = store.Reload(ctx, c, pod)
			}
		}()
		pod.Spec.Hostname = "a"
		return c.Update(ctx, pod)
	})
}
