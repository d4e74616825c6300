package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type plainError struct{ text string }

func (e plainError) Error() string { return e.text }

func OwnErrorTypeWithoutUnwrap(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := touch(ctx, c, key); err != nil {
			return plainError{err.Error()} // want `this error hides the conflict`
		}
		return nil
	})
}

func ReturnsAnEarlierError(ctx context.Context, c client.Client, key client.ObjectKey) error {
	err := c.Get(ctx, key, &corev1.Service{})
	if err != nil {
		return err
	}
	if retryErr := retry.RetryOnConflict(retry.DefaultRetry, func() error { return touch(ctx, c, key) }); retryErr != nil {
		return err // want `nil is returned when the attempts run out`
	}
	return nil
}

func NextItemOverwritesTheResult(ctx context.Context, c client.Client, keys []client.ObjectKey) (err error) {
	for _, key := range keys {
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error { return touch(ctx, c, key) })
	}
	return err // want `nil is returned when the attempts run out`
}

func NextItemLooksAtTheResult(ctx context.Context, c client.Client, keys []client.ObjectKey) (err error) {
	for _, key := range keys {
		if err != nil {
			break
		}
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error { return touch(ctx, c, key) })
	}
	return err
}

func OneItemHasARetry(ctx context.Context, c client.Client, keys []client.ObjectKey, name string) (err error) {
	for _, key := range keys {
		if key.Name == name {
			err = retry.RetryOnConflict(retry.DefaultRetry, func() error { return touch(ctx, c, key) })
		}
	}
	return err
}

func LastErrorIsShadowed(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var last error
	err := wait.ExponentialBackoff(retry.DefaultBackoff, func() (bool, error) {
		last := touch(ctx, c, key)
		return last == nil, nil
	})
	if wait.Interrupted(err) {
		return last // want `nil is returned when the attempts run out`
	}
	return err
}

func LastErrorIsKept(ctx context.Context, c client.Client, key client.ObjectKey) error {
	var last error
	err := wait.ExponentialBackoff(retry.DefaultBackoff, func() (bool, error) {
		last = touch(ctx, c, key)
		return last == nil, nil
	})
	if wait.Interrupted(err) {
		return last
	}
	return err
}

func OverwrittenByATypedRead(ctx context.Context, api typedcore.PodInterface, name string, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod.Spec.Hostname = "a"
		_, err := api.Update(ctx, pod, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			pod, err = api.Get(ctx, name, metav1.GetOptions{})
		}
		return err // want `the attempt ends without the error of its write`
	})
}

func isTransient(err error) bool { return apierrors.IsConflict(err) || apierrors.IsServerTimeout(err) }

func OwnPredicateOnTheReadsError(ctx context.Context, c client.Client, key client.ObjectKey) error {
	return wait.ExponentialBackoff(retry.DefaultBackoff, func() (bool, error) {
		var pod corev1.Pod
		err := c.Get(ctx, key, &pod)
		if err != nil {
			return false, err
		}
		pod.Spec.Hostname = "a"
		writeErr := c.Update(ctx, &pod)
		if isTransient(err) { // want `.isTransient. is asked about an error that is nil here`
			return false, nil
		}
		return true, writeErr
	})
}
