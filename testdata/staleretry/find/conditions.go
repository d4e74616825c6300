package find

import (
	"context"
	"errors"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func ConflictKnownByItsCode(ctx context.Context, c client.Client, pod *corev1.Pod) (err error) {
	for range 3 {
		err = c.Update(ctx, pod) // want `.pod. is sent again`
		var refusal *apierrors.StatusError
		if !errors.As(err, &refusal) || refusal.Status().Code != http.StatusConflict {
			break
		}
	}
	return err
}

func ConflictKnownByItsReason(ctx context.Context, c client.Client, pod *corev1.Pod) (err error) {
	for range 3 {
		err = c.Update(ctx, pod) // want `.pod. is sent again`
		if refusal, ok := err.(*apierrors.StatusError); !ok || refusal.ErrStatus.Reason != metav1.StatusReasonConflict {
			break
		}
	}
	return err
}

func OnlyServerErrorsByCode(ctx context.Context, c client.Client, pod *corev1.Pod) (err error) {
	for range 3 {
		err = c.Update(ctx, pod)
		if refusal, ok := errors.AsType[*apierrors.StatusError](err); !ok || refusal.Status().Code < http.StatusInternalServerError {
			break
		}
	}
	return err
}

type policy struct {
	attempts  int
	retriable func(error) bool
}

var onConflict = policy{attempts: 3, retriable: apierrors.IsConflict}

func (p policy) run(attempt func() error) (err error) {
	for range p.attempts {
		if err = attempt(); !p.retriable(err) {
			break
		}
	}
	return err
}

func PredicateInAField(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return onConflict.run(func() error { return c.Update(ctx, pod) }) // want `.pod. is sent again`
}

func ReadOnTheFirstAttemptOnly(ctx context.Context, c client.Client, key client.ObjectKey) (err error) {
	var pod corev1.Pod
	for n := range 3 {
		if n == 0 {
			if err := c.Get(ctx, key, &pod); err != nil {
				return err
			}
		}
		pod.Spec.Hostname = "a"
		if err = c.Update(ctx, &pod); !apierrors.IsConflict(err) { // want `.pod. is sent again`
			break
		}
	}
	return err
}

func ReadOnEveryLaterAttempt(ctx context.Context, c client.Client, pod *corev1.Pod) (err error) {
	for n := range 3 {
		if n != 0 {
			if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
				return err
			}
		}
		pod.Spec.Hostname = "a"
		if err = c.Update(ctx, pod); !apierrors.IsConflict(err) {
			break
		}
	}
	return err
}

func CallbackGetsOnlyTheStatus(ctx context.Context, c client.Client, pod *corev1.Pod, change func(*corev1.PodStatus)) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		change(&pod.Status)
		return c.Status().Update(ctx, pod) // want `.pod. is sent again`
	})
}

func fetch(ctx context.Context, api typedcore.PodInterface, name string) (*corev1.Pod, error) {
	return api.Get(ctx, name, get)
}

func HelpersReadIsDropped(ctx context.Context, api typedcore.PodInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if _, err := fetch(ctx, api, name); err != nil {
			return err
		}
		_, err := api.Update(ctx, build(name), update) // want `without a resourceVersion while the retry drops what it reads`
		return err
	})
}
