// Package store holds helpers that retries in another package go through.
package store

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func Put(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	_, err := api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}

func Reload(ctx context.Context, c client.Client, obj client.Object) error {
	return c.Get(ctx, client.ObjectKeyFromObject(obj), obj)
}

func Labelled(pod *corev1.Pod, key string) *corev1.Pod {
	out := pod.DeepCopy()
	metav1.SetMetaDataLabel(&out.ObjectMeta, key, "true")
	return out
}

func Persist(attempt func() error) error {
	var err error
	for range 5 {
		if err = attempt(); !apierrors.IsConflict(err) {
			break
		}
	}
	return err
}

// Insist is wrong by itself, and its callers are not told so again.
func Insist(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return Persist(func() error {
		return Put(ctx, api, pod) // want `.pod. is sent again through .Put`
	})
}

type Saver interface {
	Save(ctx context.Context, pod *corev1.Pod) error
}

type saver struct{ api typedcore.PodInterface }

func NewSaver(api typedcore.PodInterface) Saver { return saver{api} }

func (s saver) Save(ctx context.Context, pod *corev1.Pod) error { return Put(ctx, s.api, pod) }

func Refreshing(ctx context.Context, c client.Client, obj client.Object, attempt func() error) error {
	return Persist(func() error {
		if err := Reload(ctx, c, obj); err != nil {
			return err
		}
		return attempt()
	})
}

func Await(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, done)
}

func Once(attempt func() error) error { return attempt() }
