package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/staleretry/find/store"
)

func WrapperElsewhereReadsFirst(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return store.Refreshing(ctx, c, pod, func() error {
		pod.Spec.Hostname = "a"
		return c.Update(ctx, pod)
	})
}

func WrapperElsewhereReadsAnother(ctx context.Context, c client.Client, pod, other *corev1.Pod) error {
	return store.Refreshing(ctx, c, other, func() error {
		return c.Update(ctx, pod) // want `.pod. is sent again`
	})
}

func PollElsewhere(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return store.Await(ctx, func(ctx context.Context) (bool, error) {
		return c.Update(ctx, pod) == nil, nil // want `.pod. is sent again`
	})
}

func CalledOnceElsewhere(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return store.Once(func() error { return c.Update(ctx, pod) })
}

func UnlockIsNoRead(ctx context.Context, c client.Client, pod *corev1.Pod, lock func() (unlock func())) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		defer lock()()
		return c.Update(ctx, pod) // want `.pod. is sent again`
	})
}

func overwrite(ctx context.Context, api typedcore.PodInterface, desired *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, desired, update)
		return err
	})
}

func OnlyEverGivenDesiredState(ctx context.Context, api typedcore.PodInterface, name string) error {
	return overwrite(ctx, api, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

func passOn(next func() error) func() error { return func() error { return next() } }

func CheckIsWrappedInALoop(ctx context.Context, c client.Client, pod *corev1.Pod, check func() error, more func() bool) error {
	for more() {
		check = passOn(check)
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := check(); err != nil {
			return err
		}
		return c.Update(ctx, pod) // want `.pod. is sent again`
	})
}

func TwoRecursiveCalls(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	if c.Update(ctx, pod) == nil { // want `.pod. is sent again`
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	println(TwoRecursiveCalls(ctx, c, pod))
	return TwoRecursiveCalls(ctx, c, pod)
}
